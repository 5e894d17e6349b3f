#include "ui/timeline/TimelineView.h"

#include "ui/timeline/LanePlan.h"

#include <qcustomplot.h>

#include <algorithm>

namespace warpline::ui {
namespace {

constexpr double minRangeLength = 100;
/// The view is at most this many times as long as the scene.
constexpr double maxZoomOut = 4;

Interval rounded(const TimeRange& range)
{
    return {std::llround(range.from), std::llround(range.to)};
}

} // namespace

TimelineView::TimelineView() : m_plot(new QCustomPlot(this)), m_timeline(*m_plot, m_scene, m_view)
{
    m_plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_plot->setFocusPolicy(Qt::NoFocus);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    // A drag with the right button measures, so the menu waits for the button's release.
    setContextMenuPolicy(Qt::PreventContextMenu);
    setMinimumSize(300, 130);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleName("Timeline");
}

void TimelineView::setScene(Scene scene)
{
    const bool sameRun =
        !scene.empty() && !m_scene.empty() && scene.back().shown->result == m_scene.back().shown->result;
    const bool follows = m_scene.empty() || (!m_held && !m_zoomed);
    const std::size_t lanesBefore = lanes().lanes.size();
    const bool isOtherCapture = !scene.empty() && !m_scene.empty() && scene.back().shown->isLikeCapture() &&
                                runOf(scene.back().shown) != runOf(m_scene.back().shown);
    if (isOtherCapture)
        m_view.isUnfolded.clear();
    m_scene = std::move(scene);
    const bool hadSelection = m_view.selection.has_value();
    m_view.selection.reset();
    if (!sameRun) {
        m_view.highlighted.clear();
        m_view.measured.reset();
    }
    if (follows || (!m_held && m_view.range.from >= static_cast<double>(lengthOf(m_scene))))
        fit();
    else
        redraw();
    // Where the lanes no longer all fit, those of the current run come first.
    if (!m_scene.empty() && lanes().lanes.size() != lanesBefore)
        setScroll(m_view.scroll + qRound(lanes().sections.back().top - lanes().area.top()));
    if (hadSelection)
        emit selectionChanged();
}

void TimelineView::holdAxis(bool held)
{
    m_held = held;
    if (!held && !m_zoomed)
        fit();
}

void TimelineView::setLaneMode(LaneMode mode)
{
    m_view.lanes = mode;
    redraw();
}

void TimelineView::setColorMode(ColorMode mode)
{
    m_view.colors = mode;
    redraw();
}

void TimelineView::setMeasuring(bool measuring)
{
    m_measuring = measuring;
    setCursor(measuring ? Qt::SplitHCursor : Qt::ArrowCursor);
}

void TimelineView::setScroll(int pixels)
{
    if (m_view.scroll == pixels)
        return;
    m_view.scroll = pixels;
    redraw();
}

void TimelineView::setAllUnfolded(std::optional<bool> isUnfolded)
{
    m_view.isUnfolded.clear();
    if (isUnfolded)
        m_view.isUnfolded = allFolds(m_scene, m_view.lanes, *isUnfolded);
    redraw();
}

void TimelineView::unfold(const Selection& bar)
{
    const Lane* lane = laneHolding(*m_scene[bar.section].shown, m_view.lanes, bar.item);
    if (lane == nullptr)
        return;
    if (std::ranges::count(lanes().lanes, lane, &LaneBox::lane) == 0)
        m_view.isUnfolded[minorLanesKey] = true;
    m_view.isUnfolded[lane->name] = true;
    m_timeline.update();
}

void TimelineView::showInterval(Interval time)
{
    const TimeRange range{static_cast<double>(time.start), static_cast<double>(time.end)};
    const double margin = std::max(range.length(), minRangeLength);
    m_view.measured = range;
    setRange({range.from - margin, range.to + margin});
}

void TimelineView::setPlayhead(std::optional<double> time)
{
    if (m_view.playhead == time)
        return;
    m_view.playhead = time;
    redraw();
}

void TimelineView::highlight(const Matches& matches)
{
    m_view.highlighted.clear();
    // The extra entry makes a trace without operations dim too.
    if (!matches.items.empty())
        m_view.highlighted.resize(m_scene.back().shown->trace().operations.size() + 1);
    for (const ItemRef item : matches.items) {
        if (isSet(item.operation()))
            m_view.highlighted[item.index] = true;
    }
    m_view.highlightedNames = matches.names;
    redraw();
}

void TimelineView::highlight(const std::vector<OpId>& operations)
{
    Matches matches;
    for (const OpId id : operations)
        matches.items.push_back(ItemRef::of(id));
    highlight(matches);
}

std::optional<Located> TimelineView::selected() const
{
    return m_view.selection ? locate(lanes(), m_scene, *m_view.selection) : std::nullopt;
}

void TimelineView::select(std::optional<Selection> selection)
{
    if (m_view.selection == selection)
        return;
    m_view.selection = selection;
    if (selection && !selected())
        unfold(*selection);
    if (const std::optional<Located> bar = selected()) {
        const QRectF& area = lanes().area;
        const RowBox& box = *bar->box;
        m_view.scroll += qRound(std::min(0.0, box.top - lanes().headingHeight - area.top()) +
                                std::max(0.0, box.top + box.height - area.bottom()));
        const TimeRange time = bar->time();
        const double half = m_view.range.length() / 2;
        if (time.from > m_view.range.to || time.to < m_view.range.from)
            setRange({time.from - half, time.from + half});
    }
    redraw();
    emit selectionChanged();
}

void TimelineView::fit()
{
    m_view.range = fittedRange(m_scene);
    m_zoomed = false;
    redraw();
}

std::optional<Interval> TimelineView::zoomedTo() const
{
    return m_zoomed ? std::optional(rounded(m_view.range)) : std::nullopt;
}

void TimelineView::zoomTo(const std::optional<Interval>& time)
{
    if (!time)
        return fit();
    const auto from = static_cast<double>(time->start);
    setRange({from, from + std::max(static_cast<double>(time->length()), minRangeLength)});
}

std::optional<Focus> TimelineView::markedByHand() const
{
    if (m_view.measured) {
        const Interval time = rounded(*m_view.measured);
        return time.length() > 0 ? std::optional(Focus{time}) : std::nullopt;
    }
    if (!m_view.selection || m_view.selection->section + 1 != m_scene.size())
        return std::nullopt;
    const Trace& trace = m_scene.back().shown->trace();
    const std::optional<std::uint32_t> range = rangeOf(trace, m_view.selection->item);
    return range ? std::optional(focusOnRange(trace, *range)) : std::nullopt;
}

std::optional<Focus> TimelineView::marked() const
{
    if (const std::optional<Focus> byHand = markedByHand())
        return byHand;
    const std::optional<Interval> time = zoomedTo();
    return time ? std::optional(Focus{*time}) : std::nullopt;
}

void TimelineView::zoom(double factor, std::optional<double> aboutX)
{
    const TimeRange& range = m_view.range;
    double anchor = (range.from + range.to) / 2;
    if (aboutX)
        anchor = lanes().scale.timeAt(std::clamp(*aboutX, lanes().area.left(), lanes().area.right()));
    else if (const std::optional<Located> bar = selected())
        anchor = std::clamp((bar->time().from + bar->time().to) / 2, range.from, range.to);
    const double maxLength = std::max(maxZoomOut * static_cast<double>(lengthOf(m_scene)), range.length());
    const double length = std::clamp(range.length() / factor, minRangeLength, maxLength);
    const double from = anchor - (anchor - range.from) / range.length() * length;
    setRange({from, from + length});
}

void TimelineView::pan(double pixels)
{
    const double shift = pixels * lanes().scale.timePerPixel();
    setRange({m_view.range.from + shift, m_view.range.to + shift});
}

void TimelineView::setRange(TimeRange range)
{
    const TimeRange whole = wholeRange(m_scene);
    const double from = std::clamp(range.from, whole.from, std::max(whole.from, whole.to - range.length()));
    m_view.range = {from, from + range.length()};
    // Once everything is in view again, the axis goes back to following the runs.
    m_zoomed = range.length() < whole.length() * 0.999;
    redraw();
}

void TimelineView::redraw()
{
    m_timeline.update();
    m_view.scroll =
        std::clamp(m_view.scroll, 0, std::max(0, qFloor(lanes().contentHeight - lanes().area.height())));
    m_plot->setBufferDevicePixelRatio(devicePixelRatioF());
    m_plot->replot(QCustomPlot::rpQueuedReplot);
    emit geometryChanged();
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/)
{
    m_plot->setViewport(rect());
    m_timeline.update();
    m_plot->setGeometry(rect());
    redraw();
}

void TimelineView::step(int along, int across, bool extend)
{
    const std::vector<RowBox>& rows = lanes().rows;
    const std::optional<Located> from = selected();
    if (!from) {
        // The first key picks the current run's first operation in view.
        for (const RowBox& box : rows) {
            const Item* item = nearestItem(*box.row, std::llround(m_view.range.from) - box.shift);
            if (box.section + 1 == m_scene.size() && item != nullptr && isSet(item->ref.operation()))
                return select(Selection{box.section, item->ref});
        }
        return;
    }

    Located to = *from;
    const Row& row = *from->box->row;
    to.item = &row[std::clamp<std::ptrdiff_t>(from->item - row.data() + along, 0, std::ssize(row) - 1)];
    for (auto i = from->box - rows.data() + across; across != 0 && i >= 0 && i < std::ssize(rows);
         i += across) {
        const Nanoseconds middle = std::llround((from->time().from + from->time().to) / 2);
        if (const Item* item = nearestItem(*rows[i].row, middle - rows[i].shift)) {
            to = {&rows[i], item};
            break;
        }
    }
    if (extend) {
        const TimeRange before = m_view.measured.value_or(from->time());
        const TimeRange added = to.time();
        m_view.measured = {std::min(before.from, added.from), std::max(before.to, added.to)};
    }
    select(to.selection());
}

void TimelineView::measureSelection()
{
    if (const std::optional<Located> bar = selected())
        m_view.measured = bar->time();
    redraw();
}

void TimelineView::zoomToSelection()
{
    std::optional<TimeRange> target = m_view.measured;
    if (const std::optional<Located> bar = selected(); bar && !target)
        target = bar->time();
    if (target) {
        const double margin = std::max(target->length() / 4, minRangeLength);
        setRange({target->from - margin, target->to + margin});
    }
}

void TimelineView::selectCause()
{
    if (!m_view.selection || !isSet(m_view.selection->item.operation()))
        return;
    const Selection waiter = *m_view.selection;
    if (const std::optional<ItemRef> cause = causeOf(*m_scene[waiter.section].shown, waiter.item.operation()))
        select(Selection{waiter.section, *cause});
}

void TimelineView::clearMarks()
{
    m_view.measured.reset();
    highlight(Matches{});
    select(std::nullopt);
    emit highlightEnded();
}

} // namespace warpline::ui
