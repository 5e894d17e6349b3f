#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/gpu/Occupancy.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace warpline {

/// More blocks than this are sampled.
constexpr std::int64_t maxBlockRecords = 16'384;

/// When one block was resident on an SM. Times count from the first block's start.
struct BlockRecord {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    std::uint16_t sm = 0;
    /// Counts from 1 the parent block whose child it is. 0 for a block with no parent.
    std::uint16_t parent = 0;

    bool operator==(const BlockRecord&) const = default;
};

/// Where and when a launch's blocks ran. Only `records` is ever sampled.
struct BlockTrace {
    /// These are of the instrumented kernel, which can need a few more registers than the plain one.
    BlockResources resources;
    std::int64_t blocks = 0;
    /// One block in this many has a record.
    std::int64_t every = 1;
    int sms = 0;
    /// The time from the first start to the last end.
    Nanoseconds length = 0;
    /// The sum of all blocks' durations.
    Nanoseconds blockTime = 0;
    /// The sum over the SMs of the time from each one's first start to its last end.
    Nanoseconds activeSmTime = 0;
    /// The largest number of blocks on any one SM at once.
    int maxResident = 0;
    std::vector<BlockRecord> records = {};

    /// The mean share of an SM's warp slots that were taken while that SM had work.
    double achievedOccupancy(const Architecture& architecture) const
    {
        return ratio(blockTime, activeSmTime) *
               ratio(divideRoundingUp(resources.threads, warpSize), architecture.warpsPerSm);
    }
    /// The share of all SMs' time in which they had work.
    double activeShare() const { return ratio(activeSmTime, length) / std::max(sms, 1); }

    bool operator==(const BlockTrace&) const = default;
};

/// The step shares no factor with the number of SMs. Blocks go to them round-robin, and all must be sampled.
inline std::int64_t samplingStep(std::int64_t blocks, int sms)
{
    std::int64_t every = std::max<std::int64_t>(divideRoundingUp(blocks, maxBlockRecords), 1);
    while (std::gcd(every, std::max(sms, 1)) > 1)
        ++every;
    return every;
}

/// The time from a block's end until the next block has its slot, as measured on an H200.
constexpr Nanoseconds blockSlotHandover = 300;

/// A block can note the time only once it runs, and a busy SM keeps new warps waiting behind older ones. This
/// moves each start back to when the block got its slot, for one launch that ran alone. It leaves a launch
/// whose blocks end about as fast as the GPU can start them, since its slots do stand empty.
void correctBlockStarts(BlockTrace& trace, const DeviceProfile& device);

} // namespace warpline
