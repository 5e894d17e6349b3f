#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/BarColors.h"
#include "ui/timeline/BarLabels.h"
#include "ui/timeline/Folding.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

#include <algorithm>

namespace warpline::ui {
namespace {

constexpr double minRoundedWidth = 7;
constexpr double dimmedOpacity = 0.2;

struct RowPainter {
    QPainter& painter;
    const Frame& frame;
    const RowBox& box;
    const LaneGeometry& geometry = frame.geometry;
    const Trace& trace = frame.scene[box.section].shown->trace();
    Turning turning = geometry.isNarrow ? Turning::Allowed : Turning::Never;
    double minLabelWidth = narrowestLabelled(painter.font(), turning);
    std::vector<BarLabel> labels = {};

    void paint()
    {
        forEachPiece(*box.row, geometry.scale, [this](std::span<const Item> piece) {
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
        if (box.top + box.height >= frame.geometry.area.top() && box.top <= frame.geometry.area.bottom())
            RowPainter{painter, frame, box}.paint();
    }
}

} // namespace warpline::ui
