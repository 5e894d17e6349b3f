#include "engine/program/Touches.h"

#include <algorithm>
#include <numeric>

namespace warpline::program {
namespace {

/// Returns the index of the first piece that ends after `offset`, which may be past the last one.
std::int64_t firstPieceAfter(const Touch& strided, Bytes offset)
{
    const Bytes firstEnd = strided.range.offset + strided.range.bytes;
    return offset < firstEnd ? 0 : (offset - firstEnd) / strided.stride + 1;
}

bool overlapsBytes(const Touch& touch, Bytes offset, Bytes bytes)
{
    const Range hull = hullOf(touch);
    if (offset >= hull.offset + hull.bytes || hull.offset >= offset + bytes)
        return false;
    return !hasGaps(touch) || hull.offset + firstPieceAfter(touch, offset) * touch.stride < offset + bytes;
}

} // namespace

Range hullOf(const Touch& touch)
{
    return {touch.range.buffer, touch.range.offset, (touch.count - 1) * touch.stride + touch.range.bytes};
}

bool hasGaps(const Touch& touch)
{
    return touch.count > 1 && touch.stride > touch.range.bytes;
}

bool overlap(const Touch& first, const Touch& other, std::int64_t& comparisons)
{
    ++comparisons;
    if (first.range.buffer != other.range.buffer)
        return false;
    const Range hull = hullOf(other);
    if (!overlapsBytes(first, hull.offset, hull.bytes))
        return false;
    if (!hasGaps(other))
        return true;
    if (!hasGaps(first))
        return overlapsBytes(other, first.range.offset, hullOf(first).bytes);

    const Touch& sparse = first.stride >= other.stride ? first : other;
    const Touch& dense = first.stride >= other.stride ? other : first;
    // After this many pieces, the two patterns lie against each other as they did before.
    const std::int64_t period = dense.stride / std::gcd(sparse.stride, dense.stride);
    const std::int64_t begin = firstPieceAfter(sparse, dense.range.offset);
    const std::int64_t last = firstPieceAfter(sparse, dense.range.offset + hullOf(dense).bytes);
    const std::int64_t end = std::min({sparse.count, last + 1, begin + period + 1});
    for (std::int64_t piece = begin; piece < end; ++piece) {
        ++comparisons;
        if (overlapsBytes(dense, sparse.range.offset + piece * sparse.stride, sparse.range.bytes))
            return true;
    }
    return false;
}

} // namespace warpline::program
