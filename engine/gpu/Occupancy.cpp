#include "engine/gpu/Occupancy.h"

#include "engine/base/Text.h"
#include "engine/gpu/MadeUpSm.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace warpline {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<int>::max();

/// What one resource allows.
struct Limit {
    std::int64_t blocks;
    std::string refusal = {};
    /// What one block takes.
    std::int64_t taken = 0;
};

Limit warpLimit(const Architecture& sm, const BlockResources& block, int warps, int maxThreads)
{
    if (block.threads > maxThreads)
        return {0, fmt::format("a block can have at most {} threads", maxThreads)};
    return {sm.warpsPerSm / warps};
}

Limit registerLimit(const Architecture& sm, const BlockResources& block, int warps)
{
    if (block.registersPerThread == 0)
        return {unlimited};
    if (block.registersPerThread > sm.registersPerThread)
        return {0, fmt::format("a thread can have at most {} registers", sm.registersPerThread)};
    const std::int64_t used = std::int64_t{block.registersPerThread} * warpSize;
    const std::int64_t perWarp = roundUp(used, sm.registerUnit());
    const int partitions = sm.registerPartitions();
    // The first generation allocates per block. Elsewhere the launch check assumes a warp in every
    // partition, and 6.0 checks with the four partitions of 6.1.
    const bool perBlockUnits = sm.capability.major == 1;
    const std::int64_t perBlock = perBlockUnits ? roundUp(roundUp(warps, 2) * used, sm.registerUnit())
                                                : perWarp * roundUp(warps, sm.capability.major == 2 ? 2 : 4);
    if (perBlock > sm.registersPerBlock)
        return {0, fmt::format("the block needs {} registers after rounding, and can have {}",
                               withCommas(perBlock), withCommas(sm.registersPerBlock))};
    if (perBlockUnits)
        return {sm.registersPerSm / perBlock, {}, perBlock};
    const std::int64_t warpsPerPartition = sm.registersPerSm / partitions / perWarp;
    return {warpsPerPartition * partitions / warps, {}, perWarp * warps};
}

Bytes allocatedShared(const Architecture& sm, const BlockResources& block)
{
    return roundUp(block.shared + sm.reservedShared(), sm.sharedUnit());
}

Bytes carveOutFor(const Architecture& sm, const BlockResources& block, const SharedSetup& setup)
{
    if (!setup.carveOut)
        return sm.sharedPerSm;
    const std::vector<Bytes> sizes = sm.carveOuts();
    const auto atLeast = [&](Bytes bytes) {
        return *std::ranges::lower_bound(sizes, std::min(bytes, sm.sharedPerSm));
    };
    const Bytes preferred = atLeast(*setup.carveOut);
    if (preferred >= allocatedShared(sm, block))
        return preferred;
    return sm.capability.major >= 7 ? atLeast(allocatedShared(sm, block)) : sm.sharedPerSm;
}

Limit sharedLimit(const Architecture& sm, const BlockResources& block, bool optsIn, Bytes carveOut)
{
    if (block.shared > sm.sharedPerBlock)
        return {0,
                fmt::format("a block can have at most {} of shared memory", formatBytes(sm.sharedPerBlock))};
    if (block.shared > sharedWithoutOptIn && !optsIn)
        return {0, fmt::format("more than {} of shared memory must be dynamic, and opted in to with "
                               "cudaFuncSetAttribute",
                               formatBytes(sharedWithoutOptIn))};
    const Bytes allocated = allocatedShared(sm, block);
    return {allocated == 0 ? unlimited : carveOut / allocated, {}, allocated};
}

Limit barrierLimit(const Architecture& sm, const BlockResources& block)
{
    const auto barriers = sm.barriersPerSm();
    return {barriers && block.barriers > 0 ? *barriers / block.barriers : unlimited};
}

} // namespace

Occupancy computeOccupancy(const Architecture& architecture, const BlockResources& block,
                           const SharedSetup& setup)
{
    return computeOccupancy(architecture, block, setup, architecture.threadsPerBlock());
}

Occupancy computeOccupancy(const Architecture& architecture, const BlockResources& block,
                           const SharedSetup& setup, int maxThreadsPerBlock)
{
    const Bytes carveOut = carveOutFor(architecture, block, setup);
    const auto warps = static_cast<int>(divideRoundingUp(block.threads, warpSize));
    // These are in the order of Limiter.
    const std::array limits{warpLimit(architecture, block, warps, maxThreadsPerBlock),
                            registerLimit(architecture, block, warps),
                            sharedLimit(architecture, block, setup.optsIn, carveOut),
                            Limit{architecture.blocksPerSm}, barrierLimit(architecture, block)};
    const Limit& tightest = *std::ranges::min_element(limits, {}, &Limit::blocks);
    Occupancy result{.blocksPerSm = static_cast<int>(tightest.blocks),
                     .warpsPerBlock = warps,
                     .warpSlots = architecture.warpsPerSm,
                     .refusal = tightest.refusal,
                     .registersPerBlock = static_cast<int>(limits[1].taken),
                     .sharedPerBlock = limits[2].taken,
                     .carveOut = carveOut};
    for (std::size_t i = 0; i < limiterCount; ++i) {
        if (limits[i].blocks != unlimited)
            result.allowed[i] = static_cast<int>(limits[i].blocks);
        if (limits[i].blocks == tightest.blocks)
            result.limiters.push_back(static_cast<Limiter>(i));
    }
    return result;
}

std::string_view nameOf(Limiter limiter)
{
    constexpr std::array names{"warps", "registers", "shared", "blocks", "barriers"};
    return names.at(static_cast<std::size_t>(limiter));
}

std::string describe(const Occupancy& occupancy)
{
    if (occupancy.blocksPerSm == 0)
        return "cannot launch: " + occupancy.refusal;
    std::vector<std::string> names;
    for (const Limiter limiter : occupancy.limiters)
        names.emplace_back(limiter == Limiter::Shared ? "shared memory" : nameOf(limiter));
    return fmt::format("{} × {} = {} of {}, limited by {}", counted(occupancy.blocksPerSm, "block"),
                       counted(occupancy.warpsPerBlock, "warp"), occupancy.warpsPerSm(), occupancy.warpSlots,
                       listed(names, "and"));
}

} // namespace warpline
