#include "engine/run/Snapshot.h"

#include <algorithm>

namespace warpline {

void Snapshot::setRow(int row, std::span<const float> values, std::span<const float> expected)
{
    for (int x = 0; x < side; ++x) {
        // Poison is a NaN, which fails every comparison.
        const auto shade = static_cast<std::uint8_t>(values[x] > 0 ? std::min(values[x], 127.0F) : 0);
        cells.at(row * side + x) = values[x] == expected[x] ? shade : shade | wrongMark;
    }
}

std::int64_t Snapshot::wrongCells() const
{
    return std::ranges::count_if(cells, [](std::uint8_t cell) { return cell >= wrongMark; });
}

Snapshot snapshotOf(std::span<const float> field, std::span<const float> expected, std::int64_t width)
{
    const std::int64_t tilesDown = std::ssize(field) / std::ssize(expected);
    Snapshot snapshot;
    for (int row = 0; row < Snapshot::side; ++row) {
        const std::int64_t tile = row * tilesDown / Snapshot::side;
        snapshot.setRow(row, field.subspan(tile * expected.size() + row * width),
                        expected.subspan(row * width));
    }
    return snapshot;
}

} // namespace warpline
