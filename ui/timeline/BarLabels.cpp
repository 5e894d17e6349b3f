#include "ui/timeline/BarLabels.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QPainter>

namespace warpline::ui {
namespace {

struct LabelStyle {
    QFont font;
    double margin;
    bool isRotated = false;
};

using FittedLabels = std::vector<std::pair<const BarLabel*, QString>>;

FittedLabels labelsThatFit(std::span<const BarLabel> labels, const LabelStyle& style)
{
    // A long name is cut where a useful part of it fits. Half of "K12" would mislead.
    constexpr std::size_t minLetters = 7;
    const QFontMetricsF metrics(style.font);
    FittedLabels fitted;
    for (const BarLabel& label : labels) {
        const QSizeF room = style.isRotated ? label.room.size().transposed() : label.room.size();
        const auto letters = static_cast<std::size_t>(room.width() / (metrics.averageCharWidth() * 1.15));
        QString text = qt(shortened(label.text, std::max(letters, minLetters)));
        const double height =
            style.isRotated ? metrics.tightBoundingRect(text).height() + style.margin : metrics.height() - 1;
        if (height <= room.height() && metrics.horizontalAdvance(text) + style.margin <= room.width())
            fitted.emplace_back(&label, std::move(text));
    }
    return fitted;
}

/// Centres the text by its tight bounding box, because the bar is narrower than a line of text.
void paintRotated(QPainter& painter, const QRectF& room, const QString& text)
{
    const QTransform before = painter.transform();
    painter.translate(room.center());
    painter.rotate(-90);
    painter.drawText(-QFontMetricsF(painter.font()).tightBoundingRect(text).center(), text);
    painter.setTransform(before);
}

} // namespace

double narrowestLabelled(const QFont& font, Turning turning)
{
    const double line = QFontMetricsF(font).height();
    if (turning == Turning::Allowed)
        return 0.5 * line;
    return (isMagnified() ? 0.7 : 0.9) * line;
}

void paintBarLabels(QPainter& painter, std::span<const BarLabel> labels, Turning turning)
{
    const QFont baseFont = painter.font();
    LabelStyle style{baseFont, 3};
    FittedLabels fitted = labelsThatFit(labels, style);
    const auto tryStyle = [&](double factor, bool isRotated) {
        if (fitted.size() == labels.size())
            return;
        const LabelStyle other{scaledFont(baseFont, factor), 1, isRotated};
        if (FittedLabels more = labelsThatFit(labels, other); more.size() * 10 > fitted.size() * 11) {
            fitted = std::move(more);
            style = other;
        }
    };
    tryStyle(0.88, false);
    // Only the magnified font stays readable at this size.
    if (isMagnified())
        tryStyle(0.7, false);
    if (turning == Turning::Allowed)
        tryStyle(0.88, true);

    painter.setFont(style.font);
    for (const auto& [label, text] : fitted) {
        painter.setPen(label->color);
        if (style.isRotated)
            paintRotated(painter, label->room, text);
        else
            painter.drawText(label->room, Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, text);
    }
    painter.setFont(baseFont);
}

} // namespace warpline::ui
