#include "ui/timeline/LaneGeometry.h"

#include "ui/timeline/Callouts.h"
#include "ui/timeline/LanePlan.h"

#include <QFontMetricsF>

namespace warpline::ui {
namespace {

constexpr double pickTolerance = 4;
/// From a callout's bottom to its lane's top.
constexpr double leaderLength = 7;

Nanoseconds distance(const Item& item, Nanoseconds time)
{
    return std::max<Nanoseconds>({item.start - time, time - item.end, 0});
}

const Item* findItem(const Row& row, ItemRef wanted, Nanoseconds start)
{
    const std::span<const Item> items = itemsIn(row, start, start);
    const auto found = std::ranges::find(items, wanted, &Item::ref);
    return found != items.end() ? &*found : nullptr;
}

/// The height of the strip of callouts above each lane that has any, by the lane's section.
using Strips = std::map<std::pair<std::size_t, const Lane*>, double>;

Strips stripsFor(const std::vector<Callout>& callouts)
{
    Strips strips;
    for (const Callout& each : callouts) {
        double& height = strips[{each.section, each.lane}];
        height = std::max(height, leaderLength + 1 - each.box.top());
    }
    return strips;
}

void addRows(LaneGeometry& geometry, const PlannedLane& planned, const LaneBox& box, Nanoseconds shift)
{
    double weights = 0;
    for (std::size_t row = 0; row < planned.rows; ++row)
        weights += weightOfRow(planned, row);
    double y = box.top;
    for (std::size_t row = 0; row < planned.rows; ++row) {
        const double pitch = (box.height + 1) * weightOfRow(planned, row) / weights;
        geometry.rows.push_back(
            {box.section, &box.lane->rows[row], std::round(y), std::max(std::floor(pitch - 1), 1.0), shift});
        y += pitch;
    }
}

/// Moves each callout into its strip, and points it at its bar.
void placeCallouts(LaneGeometry& geometry, const Scene& scene)
{
    for (Callout& callout : geometry.callouts) {
        const auto lane = std::ranges::find_if(geometry.lanes, [&](const LaneBox& box) {
            return box.section == callout.section && box.lane == callout.lane;
        });
        callout.box.translate(0, std::round(lane->top - geometry.nameHeight - leaderLength));
        callout.tip.setY(locate(geometry, scene, {callout.section, callout.item}).value().box->top);
    }
}

} // namespace

TimeScale LaneGeometry::scaleOf(const RowBox& box) const
{
    const auto shift = static_cast<double>(box.shift);
    return {{scale.range.from - shift, scale.range.to - shift}, scale.left, scale.width};
}

QRectF LaneGeometry::rectOf(const RowBox& box, Nanoseconds start, Nanoseconds end) const
{
    const double left = clampedX(static_cast<double>(start + box.shift), 5);
    const double right = clampedX(static_cast<double>(end + box.shift), 5);
    return {left, box.top, std::max(right - left, 1.0), box.height};
}

LaneGeometry layOut(const Scene& scene, const ViewState& view, const QRectF& area, const QFont& font)
{
    const double line = QFontMetricsF(font).height();
    LaneGeometry geometry{area, {view.range, area.left(), std::max(area.width(), 1.0)}};
    geometry.isNarrow = area.right() < 32 * line;
    geometry.headingHeight = std::round(line * 1.65) + (geometry.isNarrow ? std::round(line * 1.1) : 0);
    geometry.nameHeight = view.hasNamesAbove ? std::round(line * 0.85) : 0;
    geometry.callouts = arrangeCallouts(scene, view.lanes, geometry.scale, font);
    const Strips strips = stripsFor(geometry.callouts);
    double fixed = static_cast<double>(scene.size()) * geometry.headingHeight;
    for (const auto& strip : strips)
        fixed += strip.second;
    const LanePlan plan = planLanes(scene, view, area.height() - fixed, line, geometry.nameHeight);
    geometry.gap = plan.gap;
    geometry.contentHeight = fixed + plan.height;

    const double maxScroll = std::max(0.0, geometry.contentHeight - area.height());
    double y = area.top() - std::clamp<double>(view.scroll, 0, maxScroll);
    geometry.sections.resize(scene.size());
    for (const PlannedSection& section : plan.sections) {
        SectionBox& box = geometry.sections[section.index];
        box.top = y;
        y += geometry.headingHeight;
        for (const PlannedLane& planned : section.lanes) {
            const auto strip = strips.find({section.index, planned.lane});
            y += plan.gap / 2 + geometry.nameHeight + (strip != strips.end() ? strip->second : 0);
            geometry.lanes.push_back(
                {planned.lane, section.index, y, planned.height, planned.lane->rows.size() - planned.rows});
            addRows(geometry, planned, geometry.lanes.back(), scene[section.index].shown->shift);
            y += planned.height + plan.gap / 2;
        }
        box.minorLanes = section.minorLanes;
        if (section.minorLanes > 0) {
            box.minorRow = {0, y, area.right(), plan.minorRowHeight};
            y += plan.minorRowHeight;
        }
        box.bottom = y;
        box.headingTop = std::max(box.top, std::min(area.top(), box.bottom - geometry.headingHeight));
    }
    placeCallouts(geometry, scene);
    return geometry;
}

const Lane* laneHolding(const Shown& shown, LaneMode mode, ItemRef item)
{
    const Nanoseconds start = timeOf(shown.trace(), item).start;
    for (const Lane& lane : shown.lanes(mode)) {
        if (std::ranges::any_of(lane.rows,
                                [&](const Row& row) { return findItem(row, item, start) != nullptr; }))
            return &lane;
    }
    return nullptr;
}

const Item* nearestItem(const Row& row, Nanoseconds time)
{
    if (row.empty())
        return nullptr;
    auto after = std::ranges::lower_bound(row, time, {}, &Item::end);
    if (after == row.end() || (after != row.begin() && distance(after[-1], time) < distance(*after, time)))
        --after;
    return &*after;
}

std::optional<Located> barAt(const LaneGeometry& geometry, QPointF point)
{
    if (!geometry.area.contains(point))
        return std::nullopt;
    for (const RowBox& box : geometry.rows) {
        const double headingBottom = geometry.sections[box.section].headingTop + geometry.headingHeight;
        if (point.y() < std::max(box.top, headingBottom) || point.y() > box.top + box.height)
            continue;
        const Nanoseconds time = std::llround(geometry.scaleOf(box).timeAt(point.x()));
        const Item* item = nearestItem(*box.row, time);
        if (item != nullptr &&
            static_cast<double>(distance(*item, time)) <= pickTolerance * geometry.scale.timePerPixel())
            return Located{&box, item};
    }
    return std::nullopt;
}

std::optional<Located> locate(const LaneGeometry& geometry, const Scene& scene, const Selection& selection)
{
    const Nanoseconds start = timeOf(scene[selection.section].shown->trace(), selection.item).start;
    for (const RowBox& box : geometry.rows) {
        if (box.section != selection.section)
            continue;
        if (const Item* item = findItem(*box.row, selection.item, start))
            return Located{&box, item};
    }
    return std::nullopt;
}

std::optional<QRectF> barRect(const LaneGeometry& geometry, const Scene& scene, const Selection& selection)
{
    const std::optional<Located> bar = locate(geometry, scene, selection);
    if (!bar)
        return std::nullopt;
    return geometry.rectOf(*bar->box, bar->item->start, bar->item->end);
}

} // namespace warpline::ui
