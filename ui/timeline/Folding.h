#pragma once

#include "ui/timeline/LaneGeometry.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace warpline::ui {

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
