#include "ui/timeline/LaneGeometry.h"

#include "ui/Theme.h"

namespace warpline::ui {
namespace {

constexpr double laneGap = 4;
constexpr double pickTolerance = 4;

/// Two rows fit in one lane's height, so lanes keep still when kernels begin to overlap.
double weightOf(const Lane& lane)
{
    const auto rows = static_cast<double>(lane.rows.size());
    if (lane.holdsRanges)
        return 0;
    return lane.isThin ? 0.55 * rows : std::max(1.0, 0.55 * rows - 0.1);
}

/// A lane of ranges has just the room for their names, however crowded the picture is.
double fixedHeightOf(const Lane& lane, double lineHeight)
{
    return lane.holdsRanges ? static_cast<double>(lane.rows.size()) * std::ceil(lineHeight + 2) : 0;
}

Nanoseconds distance(const Item& item, Nanoseconds time)
{
    return std::max<Nanoseconds>({item.start - time, time - item.end, 0});
}

} // namespace

QRectF LaneGeometry::rectOf(const RowBox& box, Nanoseconds start, Nanoseconds end) const
{
    const double left = clampedX(static_cast<double>(start), 5);
    const double right = clampedX(static_cast<double>(end), 5);
    return {left, box.top, std::max(right - left, 1.0), box.height};
}

LaneGeometry layOut(const Scene& scene, const ViewState& view, const QRectF& area, double lineHeight)
{
    LaneGeometry geometry{area, {view.range, area.left(), std::max(area.width(), 1.0)}};
    geometry.isNarrow = area.right() < 32 * lineHeight;
    geometry.headingHeight =
        std::round(lineHeight * 1.75) + (geometry.isNarrow ? std::round(lineHeight * 1.1) : 0);
    double fixed = 0;
    double weights = 0;
    for (const Section& section : scene) {
        fixed += geometry.headingHeight;
        for (const Lane& lane : section.shown->lanes(view.lanes)) {
            fixed += laneGap + fixedHeightOf(lane, lineHeight);
            weights += weightOf(lane);
        }
    }
    // Without knobs, a run's ranges and calls have names of their own. Its lanes keep room for those, and
    // scroll.
    const bool hasOwnNames = scene.size() == 1 && !scene.front().shown->run().hasKnobs();
    const double minUnit = lineHeight * (hasOwnNames ? 1.9 : 1.1);
    const double maxUnit = lineHeight * lineWidth(view.tallestLane);
    const double unit = std::clamp((area.height() - fixed) / std::max(weights, 1.0), minUnit, maxUnit);
    geometry.contentHeight = fixed + weights * unit;

    const double maxScroll = std::max(0.0, geometry.contentHeight - area.height());
    double y = area.top() - std::clamp<double>(view.scroll, 0, maxScroll);
    for (std::size_t section = 0; section < scene.size(); ++section) {
        const double top = y;
        y += geometry.headingHeight;
        for (const Lane& lane : scene[section].shown->lanes(view.lanes)) {
            const double height = fixedHeightOf(lane, lineHeight) + weightOf(lane) * unit;
            const double pitch = (height + 1) / static_cast<double>(lane.rows.size());
            geometry.lanes.push_back({&lane, y, height});
            for (std::size_t row = 0; row < lane.rows.size(); ++row)
                geometry.rows.push_back({section, &lane.rows[row],
                                         std::round(y + static_cast<double>(row) * pitch),
                                         std::floor(pitch - 1)});
            y += height + laneGap;
        }
        geometry.sections.push_back({top, y});
    }
    return geometry;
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
    const Nanoseconds time = std::llround(geometry.scale.timeAt(point.x()));
    for (const RowBox& box : geometry.rows) {
        if (point.y() < box.top || point.y() > box.top + box.height)
            continue;
        const Item* item = nearestItem(*box.row, time);
        if (item != nullptr &&
            static_cast<double>(distance(*item, time)) <= pickTolerance * geometry.scale.timePerPixel())
            return Located{&box, item};
    }
    return std::nullopt;
}

std::optional<Located> locate(const LaneGeometry& geometry, const Scene& scene, const Selection& selection)
{
    const Shown& shown = *scene[selection.section].shown;
    const Nanoseconds start = timeOf(shown.trace(), selection.item).start + shown.shift;
    for (const RowBox& box : geometry.rows) {
        if (box.section != selection.section)
            continue;
        for (const Item& item : itemsIn(*box.row, start, start)) {
            if (item.ref == selection.item)
                return Located{&box, &item};
        }
    }
    return std::nullopt;
}

} // namespace warpline::ui
