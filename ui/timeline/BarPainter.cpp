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

constexpr double roundFrom = 7;
constexpr double dimmed = 0.2;

class RowPainter {
public:
    RowPainter(QPainter& painter, const Frame& frame, const RowBox& box)
        : m_painter(painter), m_frame(frame), m_box(box), m_trace(frame.scene[box.section].shown->trace()),
          m_isCurrent(box.section + 1 == frame.scene.size()),
          m_turning(frame.geometry.isNarrow ? Turning::Allowed : Turning::Never),
          m_narrowestLabel(narrowestLabelled(painter.font(), m_turning))
    {
    }

    void paint()
    {
        forEachPiece(*m_box.row, m_frame.geometry.scale, [this](std::span<const Item> piece) {
            const QColor color = dimmedUnlessHighlighted(colorOfPiece(m_frame, m_box, piece), piece);
            if (piece.size() == 1)
                paintBar(piece.front(), color);
            else
                paintBlock(piece, color);
        });
        paintBarLabels(m_painter, m_labels, m_turning);
    }

private:
    bool isHighlighted(const Item& item) const
    {
        if (isSet(item.ref.operation()))
            return m_frame.view.highlighted[item.ref.index];
        const auto range = rangeOf(m_trace, item.ref);
        const NameId name =
            range ? m_trace.ranges[*range].name : m_trace.hostCalls[idAt<HostCallId>(item.ref.index)].name;
        return indexOf(name) < m_frame.view.highlightedNames.size() &&
               m_frame.view.highlightedNames[indexOf(name)];
    }

    /// Of a block, only the first few are looked at, so that a frame's cost still follows its pixels.
    QColor dimmedUnlessHighlighted(const QColor& color, std::span<const Item> items) const
    {
        constexpr std::size_t maxLookedAt = 64;
        const bool stands = !m_isCurrent || m_frame.view.highlighted.empty() ||
                            std::ranges::any_of(items.first(std::min(items.size(), maxLookedAt)),
                                                [this](const Item& item) { return isHighlighted(item); });
        return stands ? color : blended(color, theme().card, dimmed);
    }

    /// Many bars as one, as strong as they are dense.
    void paintBlock(std::span<const Item> items, const QColor& color)
    {
        const Item& last = items.back();
        const Nanoseconds busy = last.busyBefore + last.end - last.start - items.front().busyBefore;
        const double cell = foldBelow * m_frame.geometry.scale.timePerPixel();
        const double density =
            static_cast<double>(busy) / std::max(cell, static_cast<double>(last.end - items.front().start));
        fill(m_frame.geometry.rectOf(m_box, items.front().start, last.end),
             blended(color, theme().card, 0.35 + 0.65 * density));
    }

    void paintBar(const Item& item, const QColor& color)
    {
        QRectF rect = m_frame.geometry.rectOf(m_box, item.start, item.end);
        paintWait(item, color);
        if (rect.width() < roundFrom) {
            fill(rect.adjusted(0, 0, rect.width() >= foldBelow ? -1 : 0, 0), color);
            return;
        }
        rect.adjust(0, 0, -1, 0);
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(color);
        m_painter.drawRoundedRect(rect, 2.5, 2.5);
        m_painter.setRenderHint(QPainter::Antialiasing, false);

        const QRectF visible = rect.intersected(
            {m_frame.geometry.area.left(), rect.top(), m_frame.geometry.area.width(), rect.height()});
        if (visible.width() >= m_narrowestLabel)
            m_labels.push_back({visible, labelOf(m_trace, item.ref), textColorOn(color)});
    }

    /// The part of an event pair in which the operation only waited: a line, never a bar. In an engine's lane
    /// other work lies there, so it shows only for the selection.
    void paintWait(const Item& item, const QColor& color)
    {
        const OpId id = item.ref.operation();
        if (!isSet(id) || m_trace.operations[id].waited == 0 || m_frame.view.lanes != LaneMode::Streams)
            return;
        const QRectF wait =
            m_frame.geometry.rectOf(m_box, item.start - m_trace.operations[id].waited, item.start);
        m_painter.setPen(QPen(color, 1.5, Qt::DotLine));
        m_painter.drawLine(QPointF(wait.left(), wait.center().y()), QPointF(wait.right(), wait.center().y()));
    }

    void fill(const QRectF& rect, const QColor& color)
    {
        const double left = std::round(rect.left());
        m_painter.fillRect(
            QRectF(left, rect.top(), std::max(std::round(rect.right()) - left, 1.0), rect.height()), color);
    }

    QPainter& m_painter;
    const Frame& m_frame;
    const RowBox& m_box;
    const Trace& m_trace;
    bool m_isCurrent;
    Turning m_turning;
    double m_narrowestLabel;
    std::vector<BarLabel> m_labels;
};

} // namespace

void paintBars(QPainter& painter, const Frame& frame)
{
    painter.setFont(scaledFont(frame.font, 0.85, true));
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const RowBox& box : frame.geometry.rows) {
        if (box.top + box.height >= frame.geometry.area.top() && box.top <= frame.geometry.area.bottom())
            RowPainter(painter, frame, box).paint();
    }
}

} // namespace warpline::ui
