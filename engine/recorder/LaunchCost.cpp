#include "engine/recorder/LaunchCost.h"

#include "engine/gpu/Throughput.h"

#include <algorithm>

namespace warpline::recorder {

LaunchCost costOf(const ptx::LaunchResult& result, std::int64_t blocks, const BlockResources& /*block*/,
                  const DeviceProfile& device)
{
    const WarpCounts& total = result.total;
    const double cyclesPerNs = device.clockMhz / 1000;
    Bytes touched = 0;
    for (const program::Touch& touch : result.touches)
        touched += touch.range.bytes * touch.count;

    BlockCost cost;
    cost.latencyCycles =
        device.blockLatencyNs * cyclesPerNs + 4 * ratio(result.work.longestWarpsOfBlocks, blocks);
    cost.arithmeticCycles =
        ratio(total.warpInstructions, blocks) * warpSize / throughputOf(device.capability).issue;
    cost.loadStoreCycles = ratio(result.work.lines + total.sharedPasses, blocks);
    cost.memoryBytes = ratio(touched, blocks);
    cost.cacheBytes = cost.memoryBytes;

    const double memoryCycles = cost.memoryBytes / device.memoryRate * cyclesPerNs * device.sms;
    LaunchCost launch{.cost = {.block = cost}, .limit = KernelLimit::DeviceMemory};
    if (memoryCycles < std::max(cost.arithmeticCycles, cost.loadStoreCycles))
        launch.limit = KernelLimit::Instructions;
    return launch;
}

} // namespace warpline::recorder
