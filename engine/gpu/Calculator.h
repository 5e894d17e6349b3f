#pragma once

#include "engine/gpu/MadeUpSm.h"

namespace warpline {

using BlockSides = std::array<int, 3>;

/// All that the calculator is asked.
struct LaunchQuestion {
    ComputeCapability capability;
    /// Its threads are the product of the sides.
    BlockResources block;
    BlockSides sides{};
    SharedSetup setup = {};
    /// Both are 0 where the grid is not asked about.
    std::int64_t grid = 0;
    int sms = 0;
    /// It replaces the capability's limits. The capability still gives the rules for rounding.
    std::optional<MadeUpSm> madeUp = {};
    /// Without rounding, each limit is a plain division, as in a textbook. Threads then count, and not warps.
    bool rounds = true;

    Architecture architecture() const;
    int threadsPerSm() const;
    int maxThreadsPerBlock() const;
    void setSides(const BlockSides& wanted);
    bool operator==(const LaunchQuestion&) const = default;
};

/// The block is one-dimensional until setSides() is called.
LaunchQuestion questionAbout(ComputeCapability capability, const BlockResources& block, std::int64_t grid = 0,
                             int sms = 0);

/// Reads "256", "16x16" and "8,8,4". Throws an Error for anything else.
BlockSides parseBlockSides(std::string_view text, int maxSide = 1024);

struct OccupancyAnswer : Occupancy {
    /// What one block takes of the SM's threads. With rounding, that is whole warps.
    int threadsPerBlock = 0;
    int threadSlots = 0;
    bool isRounded = true;

    int threadsPerSm() const { return blocksPerSm * threadsPerBlock; }
    double share() const { return ratio(threadsPerSm(), threadSlots); }
    std::optional<int> allowedBy(Limiter limiter) const
    {
        return allowed.at(static_cast<std::size_t>(limiter));
    }
};

/// The occupancy, which is 0 if the block's depth or the grid is over its limit.
OccupancyAnswer answer(const LaunchQuestion& question);

/// "8 fewer registers: 50% to 62%", for each smallest change that raises the occupancy.
std::vector<std::string> gainsOf(const LaunchQuestion& question);

struct SuggestedLaunch {
    int block = 0;
    /// The smallest grid that fills the GPU.
    std::int64_t grid = 0;
};
/// As cudaOccupancyMaxPotentialBlockSize: the largest of the blocks that put the most threads on an SM.
SuggestedLaunch suggestLaunch(const LaunchQuestion& question);

/// Where the GPU's thread slots go over all of a grid's waves, if every block takes equally long. The five
/// shares add to 1.
struct GridUse {
    double waves = 0;
    std::int64_t blocksInLastWave = 0;
    int idleSms = 0;

    double working = 0;
    /// Unused lanes of warps that have fewer than 32 threads.
    double idleLanes = 0;
    /// Block slots that the last wave leaves empty.
    double tail = 0;
    /// Warp slots that the block's resources keep empty.
    double emptySlots = 0;
    /// SMs that get no block at all.
    double unusedSms = 0;
};
/// Returns nothing if there is no grid, or the kernel cannot launch.
std::optional<GridUse> gridUseOf(const LaunchQuestion& question);

std::string describe(const GridUse& use);
/// "3 warps. The last has 4 threads and 28 idle lanes."
std::string describeWarps(const BlockSides& sides);

} // namespace warpline
