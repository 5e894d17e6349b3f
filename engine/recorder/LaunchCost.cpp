#include "engine/recorder/LaunchCost.h"

#include "engine/gpu/Coalescing.h"
#include "engine/gpu/Throughput.h"
#include "engine/ptx/timing/InstructionCost.h"

#include <algorithm>

// docs/kernel-times.md describes the model. Its constants come from the kernels in tests/data/kernels.
namespace warpline::recorder {
namespace {

/// The share of its issue slots that an SM fills at best.
constexpr double issueEfficiency = 0.9;
/// Each warp first fetches its indices and the kernel's parameters.
constexpr double warpStartInstructions = 7;
constexpr double warpStartCycles = 30;
constexpr double barrierCyclesPerWarp = 2;
constexpr double constantPassCycles = 1.8;
/// The passes through shared memory, and the instructions, for each lane that an atomic's loop has to repeat.
constexpr double loopPasses = 6.5;
constexpr double loopInstructions = 12;

/// The L2 cache's cycles for a sector and for a request, as if each SM had its own part of it.
constexpr double loadSectorCycles = 0.95;
constexpr double loadRequestCycles = 1.7;
constexpr double storeSectorCycles = 1.7;
constexpr double storeRequestCycles = 3.5;
constexpr double atomicSectorCycles = 2.5;
/// One slice of it takes this long for a sector of atomics.
constexpr double sliceAtomicCycles = 1.4;
/// What a load that misses the L1 cache adds, if the L2 cache has its data.
constexpr double l2LatencyCycles = 280;
/// The L2 cache keeps all data up to the first share of its size, and none beyond the second.
constexpr double keptShare = 0.58;
constexpr double lostShare = 0.82;
/// Reading and changing a partly written sector takes as long as this many further transfers.
constexpr double partialWriteTransfers = 2;

/// From a block's end until the next one runs in its place, in block launches.
constexpr double turnaroundLaunches = 3.5;

/// A time in cycles, and what sets it.
struct Bound {
    double cycles = 0;
    KernelLimit limit = KernelLimit::Launch;
};

Bound longestOf(std::initializer_list<Bound> bounds)
{
    return *std::ranges::max_element(bounds, {}, &Bound::cycles);
}

/// The share of the touched bytes that lie in the host's memory.
double hostShareOf(const std::vector<program::Touch>& touches, const Table<BufferId, Buffer>& buffers)
{
    Bytes onHost = 0;
    Bytes all = 0;
    for (const program::Touch& touch : touches) {
        const MemoryKind memory = buffers[touch.range.buffer].memory;
        all += touch.range.bytes * touch.count;
        if (memory != MemoryKind::Device && memory != MemoryKind::Managed)
            onHost += touch.range.bytes * touch.count;
    }
    return ratio(onHost, all);
}

/// Its functions give figures for the mean block.
class Estimate {
public:
    Estimate(const ptx::LaunchResult& result, std::int64_t blocks, const BlockResources& block,
             const DeviceProfile& device)
        : m_work(result.work), m_counts(result.total), m_device(device),
          m_rates(throughputOf(device.capability)), m_blocks(blocks),
          m_warps(static_cast<double>(divideRoundingUp(block.threads, warpSize)))
    {
        const std::int64_t blocksPerSm =
            std::max(computeOccupancy(device.architecture(), block).blocksPerSm, 1);
        const std::int64_t resident = std::min(blocksPerSm, divideRoundingUp(blocks, device.sms));
        m_residentWarps = static_cast<double>(resident) * m_warps;
        m_waves = static_cast<double>(divideRoundingUp(blocks, blocksPerSm * device.sms));
        m_l1Bytes =
            static_cast<double>(std::max<Bytes>(m_rates.l1CacheKib * kib - resident * block.shared, 0));
    }

    LaunchCost cost(double linkShare) const
    {
        const double turnaround =
            turnaroundLaunches * cyclesOf(m_device.blockLaunchNs) * (m_waves - 1) / m_waves;
        const BlockCost block{.latencyCycles = turnaround + warpStartCycles + longestWarpCycles() +
                                               perBlock(m_work.waitCycles),
                              .arithmeticCycles = arithmetic().cycles,
                              .loadStoreCycles = loadStore().cycles,
                              .cacheCycles = l2Cycles() / m_device.sms,
                              .serialCycles = sliceAtomicCycles * perBlock(m_work.hottestAtomicSectors),
                              .cacheBytes = l2Bytes(),
                              .memoryBytes = memoryBytes(),
                              .tailCycles = tailCycles()};
        return {.cost = {.block = block}, .limit = limitOf(block, linkShare)};
    }

private:
    double perBlock(std::int64_t count) const { return ratio(count, m_blocks); }
    double cyclesOf(double nanoseconds) const { return nanoseconds * m_device.clockMhz / 1000; }

    double instructionsOf(ptx::InstructionClass kind) const
    {
        return perBlock(m_work.instructions.at(static_cast<std::size_t>(kind)));
    }

    double machineInstructions(double ptx::InstructionCost::*field) const
    {
        double sum = 0;
        for (std::size_t index = 0; index < ptx::instructionClassCount; ++index) {
            const auto kind = static_cast<ptx::InstructionClass>(index);
            sum += instructionsOf(kind) * ptx::costOf(kind).*field;
        }
        return sum;
    }

    /// The SM's issue slots, or the busiest of its pipes.
    Bound arithmetic() const
    {
        using Cost = ptx::InstructionCost;
        using enum KernelLimit;
        const auto pipe = [&](double Cost::*field, int rate) {
            return machineInstructions(field) * warpSize / rate;
        };
        const double issued = machineInstructions(&Cost::issued) + m_warps * warpStartInstructions +
                              loopInstructions * perBlock(m_work.sharedLoopPasses);
        const double floats = instructionsOf(ptx::InstructionClass::Float);
        return longestOf({{issued * warpSize / m_rates.issue / issueEfficiency, Instructions},
                          {floats * warpSize / m_device.architecture().arithmeticLanes, Instructions},
                          {pipe(&Cost::integer, m_rates.integer), Instructions},
                          {pipe(&Cost::integerMultiply, m_rates.integerMultiply), Instructions},
                          {pipe(&Cost::doublePrecision, m_rates.doublePrecision), DoublePrecision},
                          {pipe(&Cost::specialFunction, m_rates.specialFunction), SpecialFunctions},
                          {barrierCyclesPerWarp * instructionsOf(ptx::InstructionClass::Barrier), Latency},
                          {constantPassCycles * perBlock(m_work.constantPasses), Cache}});
    }

    /// The L1 cache, shared memory and shuffles all use one path.
    Bound loadStore() const
    {
        const double passCycles = m_device.sharedPassCycles * lineBytes / m_rates.loadStoreBytes;
        const Bound cache{passCycles * (perBlock(m_work.cachePasses) + m_warps), KernelLimit::Cache};
        const Bound shared{passCycles * perBlock(m_work.sharedPasses), KernelLimit::SharedMemory};
        const Bound loops{passCycles * loopPasses * perBlock(m_work.sharedLoopPasses), KernelLimit::Atomics};
        const Bound shuffles{instructionsOf(ptx::InstructionClass::Shuffle) * warpSize / m_rates.shuffle,
                             KernelLimit::Instructions};
        return {cache.cycles + shared.cycles + loops.cycles + shuffles.cycles,
                longestOf({cache, shared, loops, shuffles}).limit};
    }

    /// The loaded sectors that miss the L1 cache.
    double l2LoadSectors() const
    {
        const auto footprint = static_cast<double>(m_work.footprint.readBytes);
        const double distinct = perBlock(m_work.blockLoadSectors);
        if (footprint > 0 && footprint <= m_l1Bytes)
            return std::min(distinct, perBlock(m_work.footprint.readBytes * m_device.sms) / sectorBytes);
        // Where the warps' current lines do not fit together, they push one another out before their next
        // use.
        const double inUse = m_residentWarps * ratio(m_work.loadLines, m_counts.loads.requests) * lineBytes;
        const double lost = inUse > m_l1Bytes ? 1 - m_l1Bytes / inUse : 0;
        return distinct + lost * (perBlock(m_counts.loads.sectors) - distinct);
    }

    /// Every store goes through to the L2 cache.
    double l2StoreSectors() const
    {
        return perBlock(m_counts.stores.sectors + m_work.localStoreLines * (lineBytes / sectorBytes));
    }

    double l2Bytes() const
    {
        return sectorBytes * (l2LoadSectors() + l2StoreSectors() + perBlock(m_work.atomicSectors));
    }

    /// Loads and stores travel in opposite directions, so they overlap.
    double l2Cycles() const
    {
        const double linesPerSector = ratio(m_work.loadLines, m_counts.loads.sectors);
        const double loads = l2LoadSectors() * std::max(loadSectorCycles, loadRequestCycles * linesPerSector);
        const double stores =
            std::max(storeSectorCycles * l2StoreSectors(), storeRequestCycles * perBlock(m_work.storeLines));
        return std::hypot(loads, stores + atomicSectorCycles * perBlock(m_work.atomicSectors));
    }

    /// The share of this much data that is gone from the L2 cache by the time that it is needed again.
    double l2Misses(double bytes) const
    {
        const double fill = bytes / std::max(m_device.l2CacheMib * mib, 1.0);
        return std::clamp((fill - keptShare) / (lostShare - keptShare), 0.0, 1.0);
    }

    /// Data that fits the L2 cache is taken to be there already, as it is after its upload or an earlier
    /// launch.
    double missedBytes(Bytes footprint, double requested) const
    {
        const auto cached = static_cast<double>(m_work.footprint.cachedBytes);
        const double usedByWave = std::min(cached, l2Bytes() * static_cast<double>(m_blocks) / m_waves);
        const double once = perBlock(footprint);
        const double again = std::clamp(requested - once, 0.0, once * (m_waves - 1));
        return once * l2Misses(cached) + again * l2Misses(usedByWave);
    }

    double memoryLoadBytes() const
    {
        return missedBytes(m_work.footprint.readBytes, sectorBytes * l2LoadSectors());
    }

    double memoryBytes() const
    {
        const ptx::Footprint& footprint = m_work.footprint;
        const double transfers =
            1 + partialWriteTransfers * ratio(footprint.partlyWrittenBytes, footprint.writtenBytes);
        return memoryLoadBytes() + transfers * missedBytes(footprint.writtenBytes, 0);
    }

    /// The block's longest warp, if it never has to queue.
    double longestWarpCycles() const
    {
        // The figures of all warps scale to the longest of a block as their instructions do.
        const double share =
            ratio(m_work.longestWarpsOfBlocks, m_work.allWarps) / static_cast<double>(m_blocks);
        const double waits = m_work.loadWaits * share;
        // Warps that share a sector all wait for it, whichever asked first.
        const double sectorsPerRequest =
            std::max(ratio(m_counts.loads.sectors, m_counts.loads.requests), 1.0);
        const double l1Misses =
            std::min(waits, l2LoadSectors() / sectorsPerRequest + perBlock(m_counts.atomics.requests));
        const double memoryWaits = std::min(l1Misses, memoryLoadBytes() / sectorBytes / sectorsPerRequest);
        const double memoryLatency = cyclesOf(m_device.memoryLatencyNs);
        const double l2Latency = std::min(l2LatencyCycles, memoryLatency);

        constexpr double voltaLatency = 4;
        const double slowness = std::max(m_device.arithmeticLatencyCycles / voltaLatency, 1.0);
        return m_work.loneWarpCycles * share * slowness + l1Misses * l2Latency +
               memoryWaits * (memoryLatency - l2Latency);
    }

    /// Where blocks differ, the launch waits for the longest, and for the SM that got the most work.
    double tailCycles() const
    {
        const double longestBlock =
            ratio(m_work.longestWarp, m_work.longestWarpsOfBlocks) * static_cast<double>(m_blocks);
        const double excess = std::max(longestBlock - 1, 0.0);
        const double waveCycles =
            m_residentWarps / m_warps * std::max(arithmetic().cycles, loadStore().cycles);
        return excess * longestWarpCycles() + std::min(excess, 1.0) * waveCycles;
    }

    /// Compares the times that the whole launch would take if each of them were its only limit.
    KernelLimit limitOf(const BlockCost& block, double linkShare) const
    {
        const auto blocks = static_cast<double>(m_blocks);
        const auto blocksOfSm = static_cast<double>(divideRoundingUp(m_blocks, m_device.sms));
        const double launching =
            std::max(m_device.kernelSetup * microsecond, blocksOfSm * m_device.blockLaunchNs);
        const bool isMostlyAtomics = 2 * atomicSectorCycles * perBlock(m_work.atomicSectors) > l2Cycles();
        return longestOf(
                   {{cyclesOf(launching), KernelLimit::Launch},
                    {m_waves * block.latencyCycles + block.tailCycles, KernelLimit::Latency},
                    {blocksOfSm * block.arithmeticCycles, arithmetic().limit},
                    {blocksOfSm * block.loadStoreCycles, loadStore().limit},
                    {blocks * block.cacheCycles, isMostlyAtomics ? KernelLimit::Atomics : KernelLimit::Cache},
                    {cyclesOf(blocks * block.cacheBytes * linkShare / m_device.mappedRate),
                     KernelLimit::Link},
                    {blocks * block.serialCycles, KernelLimit::Atomics},
                    {cyclesOf(blocks * block.memoryBytes / m_device.memoryRate), KernelLimit::DeviceMemory}})
            .limit;
    }

    const ptx::Work& m_work;
    const WarpCounts& m_counts;
    const DeviceProfile& m_device;
    const Throughput& m_rates;
    std::int64_t m_blocks;
    /// These count the warps of one block, and of the fullest SM.
    double m_warps;
    double m_residentWarps = 0;
    double m_waves = 0;
    /// What shared memory leaves for the L1 cache.
    double m_l1Bytes = 0;
};

} // namespace

LaunchCost costOf(const ptx::LaunchResult& result, std::int64_t blocks, const BlockResources& block,
                  const Table<BufferId, Buffer>& buffers, const DeviceProfile& device)
{
    const double linkShare = device.integrated ? 0 : hostShareOf(result.touches, buffers);
    return Estimate(result, blocks, block, device).cost(linkShare);
}

} // namespace warpline::recorder
