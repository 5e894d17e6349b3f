#pragma once

#include "kernels/Constants.h"

#include <array>
#include <cstdint>
#include <span>

namespace warpline {

/// A picture of a field that repeats one square tile. Each row of the picture comes from a tile further down
/// the field, so a copy that the computation overtook shows as a tear.
struct Snapshot {
    static constexpr int side = kernels::tileSide;
    static constexpr std::uint8_t wrongMark = 0x80;

    /// The cells go row by row. Each is the value clamped to 0 to 127, plus `wrongMark` where it is not the
    /// expected one.
    std::array<std::uint8_t, std::size_t{side} * side> cells{};

    void setRow(int row, std::span<const float> values, std::span<const float> expected);
    std::int64_t wrongCells() const;
    bool operator==(const Snapshot&) const = default;
};

/// `expected` is one row of tiles.
Snapshot snapshotOf(std::span<const float> field, std::span<const float> expected, std::int64_t width);

} // namespace warpline
