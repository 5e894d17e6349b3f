#include "ui/timeline/BarLabels.h"

#include "engine/core/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QPainter>

namespace warpline::ui {
namespace {

using FittedLabels = std::vector<std::pair<const BarLabel*, QString>>;

FittedLabels labelsThatFit(std::span<const BarLabel> labels, const QFont& font, double margin)
{
    // A long name is cut where a useful part of it fits. Half of "K12" would mislead.
    constexpr std::size_t shortestCut = 7;
    const QFontMetricsF metrics(font);
    FittedLabels fitted;
    for (const BarLabel& label : labels) {
        const auto letters =
            static_cast<std::size_t>(label.room.width() / (metrics.averageCharWidth() * 1.15));
        QString text = qt(shortened(label.text, std::max(letters, shortestCut)));
        if (label.room.height() >= metrics.height() - 1 &&
            metrics.horizontalAdvance(text) + margin <= label.room.width())
            fitted.emplace_back(&label, std::move(text));
    }
    return fitted;
}

} // namespace

void paintBarLabels(QPainter& painter, std::span<const BarLabel> labels)
{
    const QFont usual = painter.font();
    FittedLabels fitted = labelsThatFit(labels, usual, 3);
    // Only the projector's type is large enough to give up more.
    for (const double factor : {0.88, 0.7}) {
        if (fitted.size() == labels.size() || (factor < 0.88 && !isMagnified()))
            break;
        const QFont smaller = scaledFont(usual, factor);
        if (FittedLabels more = labelsThatFit(labels, smaller, 1); more.size() * 10 > fitted.size() * 11) {
            fitted = std::move(more);
            painter.setFont(smaller);
        }
    }
    for (const auto& [label, text] : fitted) {
        painter.setPen(label->color);
        painter.drawText(label->room, Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, text);
    }
    painter.setFont(usual);
}

} // namespace warpline::ui
