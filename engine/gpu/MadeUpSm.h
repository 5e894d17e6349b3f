#pragma once

#include "engine/gpu/Occupancy.h"

namespace warpline {

/// An SM as a textbook's exercise states it. Any figure but `threads` may be 0, for no limit.
struct MadeUpSm {
    static constexpr int maxThreads = 65'536;
    static constexpr int maxRegisters = 1 << 28;
    static constexpr Bytes maxShared = gib;

    int threads = 0;
    int blocks = 0;
    int registers = 0;
    Bytes shared = 0;
    int threadsPerBlock = 0;

    bool operator==(const MadeUpSm&) const = default;
};

/// A real SM's limits, to start from.
inline MadeUpSm limitsOf(const Architecture& sm)
{
    return {sm.warpsPerSm * warpSize, sm.blocksPerSm, sm.registersPerSm, sm.sharedPerSm,
            sm.threadsPerBlock()};
}

/// Theoretical occupancy where a block's threads have another limit than the compute capability's.
Occupancy computeOccupancy(const Architecture& architecture, const BlockResources& block,
                           const SharedSetup& setup, int maxThreadsPerBlock);

} // namespace warpline
