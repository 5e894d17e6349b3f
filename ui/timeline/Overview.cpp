#include "ui/timeline/Overview.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"
#include "ui/timeline/TimelineView.h"

#include <QMouseEvent>
#include <QPainter>

namespace warpline::ui {
namespace {

constexpr double columnWidth = 2;

Nanoseconds busyTimeIn(const Row& row, Nanoseconds from, Nanoseconds to)
{
    const std::span<const Item> items = itemsIn(row, from, to);
    if (items.empty())
        return 0;
    const Item& first = items.front();
    const Item& last = items.back();
    const Nanoseconds untilEnd = last.busyBefore + std::min(last.end, to) - last.start;
    return untilEnd - first.busyBefore - std::max<Nanoseconds>(from - first.start, 0);
}

/// Returns for each column the share of its time in which the busiest engine has work.
std::vector<double> loadsOf(const Shown& shown, const TimeScale& scale)
{
    std::vector<double> loads(static_cast<std::size_t>(scale.width / columnWidth));
    for (std::size_t i = 0; i < loads.size(); ++i) {
        const double left = scale.left + static_cast<double>(i) * columnWidth;
        const Nanoseconds from = std::llround(scale.timeAt(left));
        const Nanoseconds to = std::llround(scale.timeAt(left + columnWidth));
        for (const Lane& lane : shown.lanes(LaneMode::Engines)) {
            if (!lane.isThin)
                loads[i] = std::max(loads[i], ratio(busyTimeIn(lane.rows.front(), from, to), to - from));
        }
    }
    return loads;
}

class Overview final : public QWidget {
public:
    explicit Overview(TimelineView& view) : m_view(view)
    {
        setAccessibleName("Overview");
        setToolTip(
            "How busy the GPU is over the whole capture. Click or drag to move the view, and double-click "
            "to see everything.");
        setCursor(Qt::PointingHandCursor);
        followType(*this, [this] { setFixedHeight(fontMetrics().height() + 6); });
        connect(&view, &TimelineView::geometryChanged, this, [this] { update(); });
    }

private:
    TimeScale scale() const
    {
        const TimeScale& lanes = m_view.lanes().scale;
        return {wholeRange(m_view.scene()), lanes.left, lanes.width};
    }

    void paintEvent(QPaintEvent* /*event*/) override
    {
        if (m_view.scene().empty())
            return;
        const TimeScale whole = scale();
        const Shown& shown = *m_view.scene().back().shown;
        const QRectF strip(whole.left, 2, whole.width, height() - 4);
        if (m_loadsOf.lock() != shown.bars || m_strip != strip || m_range != whole.range) {
            m_loads = loadsOf(shown, whole);
            m_loadsOf = shown.bars;
            m_strip = strip;
            m_range = whole.range;
        }
        const Theme& colors = theme();
        QPainter painter(this);
        painter.setFont(scaledFont(font(), 0.92));
        QRectF name(QPointF(labelInset, 0), strip.bottomLeft() + QPointF(-4, 2));
        paintWords(painter, name, "Whole capture", colors.muted, Qt::AlignLeft);
        painter.fillRect(strip, colors.grid);
        for (std::size_t i = 0; i < m_loads.size(); ++i) {
            const double tall = std::ceil(m_loads[i] * strip.height());
            painter.fillRect(QRectF(strip.left() + static_cast<double>(i) * columnWidth,
                                    strip.bottom() - tall, columnWidth, tall),
                             blended(colors.hostCall, colors.card, 0.6));
        }
        const TimeRange seen = m_view.view().range;
        const double left = std::clamp(whole.xOf(seen.from), strip.left(), strip.right());
        const double right = std::min(whole.xOf(seen.to), strip.right());
        QColor tint = colors.accent;
        tint.setAlphaF(0.18F);
        painter.setBrush(tint);
        painter.setPen(QPen(colors.accent, 1));
        painter.drawRect(QRectF(left, 1, std::max(right - left, 2.0), height() - 3));
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override
    {
        const TimeRange seen = m_view.view().range;
        const double shift = scale().timeAt(event->position().x()) - (seen.from + seen.to) / 2;
        m_view.pan(shift / m_view.lanes().scale.timePerPixel());
    }

    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { m_view.fit(); }

    TimelineView& m_view;
    /// The loads are kept for as long as the next three stay the same.
    std::vector<double> m_loads;
    std::weak_ptr<const Bars> m_loadsOf;
    QRectF m_strip;
    TimeRange m_range;
};

} // namespace

QWidget* makeOverview(TimelineView& view)
{
    return new Overview(view);
}

} // namespace warpline::ui
