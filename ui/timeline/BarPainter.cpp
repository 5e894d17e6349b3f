#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

#include <algorithm>

namespace warpline::ui {
namespace {

constexpr double minRoundedWidth = 7;
constexpr double dimmedOpacity = 0.2;

struct BarLabel {
    /// The bar's visible part.
    QRectF room;
    std::string text;
    QColor color;
};

enum class Turning : std::uint8_t { Never, Allowed };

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
            style.isRotated ? metrics.tightBoundingRect(text).height() + style.margin : metrics.ascent();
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

/// Returns the width of the narrowest bar that can hold a label.
double minLabelledWidth(const QFont& font, Turning turning)
{
    const double line = QFontMetricsF(font).height();
    if (turning == Turning::Allowed)
        return 0.5 * line;
    return (isMagnified() ? 0.7 : 0.9) * line;
}

/// Draws one row's labels in one style: in the painter's font, or smaller or rotated if clearly more of them
/// fit that way. A label that does not fit is left out.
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

struct RowPainter {
    QPainter& painter;
    const Frame& frame;
    const RowBox& box;
    const LaneGeometry& geometry = frame.geometry;
    const Trace& trace = frame.scene[box.section].shown->trace();
    Turning turning = geometry.isNarrow ? Turning::Allowed : Turning::Never;
    double minLabelWidth = minLabelledWidth(painter.font(), turning);
    std::vector<BarLabel> labels = {};

    void paint()
    {
        if (box.row->empty())
            return;
        // Bold type is for the GPU's work.
        painter.setFont(scaledFont(frame.font, 0.85, isSet(box.row->front().ref.operation())));
        forEachPiece(*box.row, geometry.scaleOf(box), [this](std::span<const Item> piece) {
            QColor color = colorOfPiece(frame, box, piece);
            if (isDimmed(piece))
                color = blended(color, theme().card, dimmedOpacity);
            if (piece.size() == 1)
                paintBar(piece.front(), color);
            else
                paintFolded(piece, color);
        });
        paintBarLabels(painter, labels, turning);
    }

    bool isHighlighted(ItemRef item) const
    {
        if (isSet(item.operation()))
            return frame.view.highlighted[item.index];
        const auto range = rangeOf(trace, item);
        const NameId name =
            range ? trace.ranges[*range].name : trace.hostCalls[idAt<HostCallId>(item.index)].name;
        const std::vector<bool>& names = frame.view.highlightedNames;
        return indexOf(name) < names.size() && names[indexOf(name)];
    }

    /// Checks only the first few items, so that a frame's cost still follows its pixels.
    bool isDimmed(std::span<const Item> items) const
    {
        constexpr std::size_t maxChecked = 64;
        const bool isCurrentRun = box.section + 1 == frame.scene.size();
        return isCurrentRun && !frame.view.highlighted.empty() &&
               std::ranges::none_of(items.first(std::min(items.size(), maxChecked)),
                                    [this](const Item& item) { return isHighlighted(item.ref); });
    }

    /// Draws many thin bars as one block. The denser they are, the stronger its colour.
    void paintFolded(std::span<const Item> items, const QColor& color)
    {
        const Item& first = items.front();
        const Item& last = items.back();
        const auto busy = static_cast<double>(last.busyBefore + last.end - last.start - first.busyBefore);
        const double cell = foldBelow * geometry.scale.timePerPixel();
        const double density = busy / std::max(cell, static_cast<double>(last.end - first.start));
        fillPixels(geometry.rectOf(box, first.start, last.end),
                   blended(color, theme().card, 0.35 + 0.65 * density));
    }

    void paintBar(const Item& item, const QColor& color)
    {
        QRectF rect = geometry.rectOf(box, item.start, item.end);
        paintWait(item, color);
        if (rect.width() < minRoundedWidth)
            return fillPixels(rect.adjusted(0, 0, rect.width() >= foldBelow ? -1 : 0, 0), color);
        rect.adjust(0, 0, -1, 0);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(color);
        painter.drawRoundedRect(rect, 2.5, 2.5);
        painter.setRenderHint(QPainter::Antialiasing, false);

        const QRectF visible =
            rect & QRectF(geometry.area.left(), rect.top(), geometry.area.width(), rect.height());
        if (visible.width() >= minLabelWidth)
            labels.push_back({visible, labelOf(trace, item.ref), textColorOn(color)});
    }

    /// Draws a dotted line for the part of an event pair in which the operation only waited. In an engine's
    /// lane other work lies there, so the overlay draws it for the selection only.
    void paintWait(const Item& item, const QColor& color)
    {
        const OpId id = item.ref.operation();
        if (!isSet(id) || trace.operations[id].waited == 0 || frame.view.lanes != LaneMode::Streams)
            return;
        const QRectF wait = geometry.rectOf(box, item.start - trace.operations[id].waited, item.start);
        painter.setPen(QPen(color, 1.5, Qt::DotLine));
        painter.drawLine(QLineF(wait.left(), wait.center().y(), wait.right(), wait.center().y()));
    }

    void fillPixels(const QRectF& rect, const QColor& color)
    {
        const double left = std::round(rect.left());
        const double width = std::max(std::round(rect.right()) - left, 1.0);
        painter.fillRect(QRectF(left, rect.top(), width, rect.height()), color);
    }
};

} // namespace

void paintBars(QPainter& painter, const Frame& frame)
{
    painter.setFont(scaledFont(frame.font, 0.85, true));
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const RowBox& box : frame.geometry.rows) {
        if (frame.geometry.isInView(box.top, box.height))
            RowPainter{painter, frame, box}.paint();
    }
}

} // namespace warpline::ui
