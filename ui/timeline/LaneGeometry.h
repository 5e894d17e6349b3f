#pragma once

#include "ui/state/Scene.h"

#include <QFont>
#include <QRectF>
#include <QStringList>

#include <algorithm>
#include <cmath>
#include <span>

namespace warpline::ui {

/// Maps time to pixels across the bars' area.
struct TimeScale {
    TimeRange range;
    double left = 0;
    double width = 1;

    double xOf(double time) const { return left + (time - range.from) / range.length() * width; }
    double timeAt(double x) const { return range.from + (x - left) / width * range.length(); }
    double timePerPixel() const { return range.length() / width; }
};

struct RowBox {
    std::size_t section;
    const Row* row;
    double top;
    double height;
    /// The bars stand this much later than their items' times.
    Nanoseconds shift;
};

struct LaneBox {
    const Lane* lane;
    std::size_t section;
    double top;
    double height;
    std::size_t foldedRows;

    bool canFold() const { return lane->isThin && lane->rows.size() > 1; }
};

struct SectionBox {
    /// The section begins with its heading, which is `headingHeight` high.
    double top = 0;
    double bottom = 0;
    /// The heading stays in view while its lanes scroll under it.
    double headingTop = 0;
    /// The last row, which folds and unfolds a capture's minor lanes. It is empty without any.
    QRectF minorRow = {};
    std::size_t minorLanes = 0;
};

/// A pinned note.
struct Callout {
    std::size_t section = 0;
    const Lane* lane = nullptr;
    ItemRef item;
    QStringList lines;
    QRectF box = {};
    /// Where its line meets the bar, if that is in view.
    QPointF tip = {};
    bool isInView = true;
};

/// Where a Scene's headings, lanes and rows lie, in pixels. It points into the Scene.
struct LaneGeometry {
    QRectF area;
    TimeScale scale;
    double headingHeight = 0;
    /// The height of a name above its lane. It is 0 where the names stand on the left.
    double nameHeight = 0;
    /// The room between two lanes.
    double gap = 0;
    /// The lanes scroll if this exceeds the area's height.
    double contentHeight = 0;
    /// These follow the Scene's order. Lanes and rows stand from the top down.
    std::vector<SectionBox> sections;
    std::vector<LaneBox> lanes;
    std::vector<RowBox> rows;
    std::vector<Callout> callouts;

    /// A narrow picture gives each heading two lines.
    bool isNarrow = false;

    /// Maps a time to an x that lies at most `overshoot` pixels outside the area.
    double clampedX(double time, double overshoot) const
    {
        return std::clamp(scale.xOf(time), area.left() - overshoot, area.right() + overshoot);
    }
    /// Returns the scale for the times of a row's own items.
    TimeScale scaleOf(const RowBox& box) const;
    /// The rectangle is at least a pixel wide, and is cut off a little outside the area.
    QRectF rectOf(const RowBox& box, Nanoseconds start, Nanoseconds end) const;
    bool isInView(double top, double height) const
    {
        return top + height >= area.top() && top <= area.bottom();
    }
};

/// Lanes share the area's height, down to what a line of text needs.
LaneGeometry layOut(const Scene& scene, const ViewState& view, const QRectF& area, const QFont& font);

/// A bar and the row that it is drawn in.
struct Located {
    const RowBox* box;
    const Item* item;

    Selection selection() const { return {box->section, item->ref}; }
    /// Returns where the bar lies on the axis.
    TimeRange time() const
    {
        return {static_cast<double>(item->start + box->shift), static_cast<double>(item->end + box->shift)};
    }
};

/// Returns null for a range that has been filtered out.
const Lane* laneHolding(const Shown& shown, LaneMode mode, ItemRef item);
/// Finds the bar under the point, or else a thin one within a few pixels.
std::optional<Located> barAt(const LaneGeometry& geometry, QPointF point);
/// Returns nothing for a bar that is folded away.
std::optional<Located> locate(const LaneGeometry& geometry, const Scene& scene, const Selection& selection);
std::optional<QRectF> barRect(const LaneGeometry& geometry, const Scene& scene, const Selection& selection);
/// Returns null for an empty row.
const Item* nearestItem(const Row& row, Nanoseconds time);

/// Bars narrower than this many pixels are folded into blocks.
constexpr double foldBelow = 3;

/// Calls `visit` with each piece of the row that is in view: one bar, or a block of several thin ones.
template <std::invocable<std::span<const Item>> Visit>
void forEachPiece(const Row& row, const TimeScale& scale, const Visit& visit)
{
    const double foldTime = foldBelow * scale.timePerPixel();
    const auto isThin = [&](const Item& item) {
        return static_cast<double>(item.end - item.start) < foldTime;
    };
    const std::span<const Item> items =
        itemsIn(row, std::llround(scale.range.from), std::llround(scale.range.to));
    for (auto first = items.begin(); first != items.end();) {
        auto end = first + 1;
        if (isThin(*first)) {
            // Cells are fixed in time, so blocks do not shimmer during a pan.
            const double cellEnd = (std::floor(static_cast<double>(first->start) / foldTime) + 1) * foldTime;
            end = std::ranges::lower_bound(end, items.end(), static_cast<Nanoseconds>(std::ceil(cellEnd)), {},
                                           &Item::start);
            if (!isThin(end[-1]))
                --end;
        }
        visit(std::span<const Item>(first, end));
        first = end;
    }
}

} // namespace warpline::ui
