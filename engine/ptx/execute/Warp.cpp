#include "engine/ptx/execute/Warp.h"

#include <algorithm>

namespace warpline::ptx {

void WarpClock::sleep(std::int64_t length)
{
    skippedCycles += length;
    waitedCycles += length;
}

void WarpClock::waitOneTurn()
{
    // The jumps grow with the wait, which then takes few turns and still ends less than 1% late. They stay
    // far below the range of a 32-bit clock.
    constexpr std::int64_t turnsToDouble = 128;
    constexpr std::int64_t maxJump = 1 << 24;
    if (!waitBegin) {
        waitBegin = cycles();
        lastTurn = cycles();
    }
    skippedCycles += std::min((cycles() - *waitBegin) / turnsToDouble, maxJump);
    waitedCycles += cycles() - lastTurn;
    lastTurn = cycles();
}

void Warp::growLocalTo(Bytes bytes)
{
    if (bytes <= localStride)
        return;
    const Bytes stride = std::max(bytes, 2 * localStride);
    std::vector<std::byte> larger(stride * warpLanes);
    for (int lane = 0; lane < warpLanes; ++lane)
        std::copy_n(localOf(lane), localStride, larger.begin() + lane * stride);
    local = std::move(larger);
    localStride = stride;
}

void Warp::park(const Group& group)
{
    for (Group& other : groups) {
        if (other.segment == group.segment && other.rank == group.rank && other.state == group.state &&
            other.activation == group.activation) {
            other.lanes |= group.lanes;
            return;
        }
    }
    groups.push_back(group);
}

} // namespace warpline::ptx
