#include "engine/simulator/KernelDemand.h"

#include <algorithm>

namespace warpline::simulator {
namespace {

/// How sharply a loop turns from waiting on latency to waiting on bandwidth.
constexpr double kneeSharpness = 1.5;
/// The same for a BlockCost and its SM. The more blocks the SM has, the better one's waiting hides behind
/// another's work. These and the next two are fits.
constexpr double loneBlockSharpness = 1.7;
constexpr double sharpnessGrowth = 0.3;
/// The same for what all SMs share, and for the rate at which blocks start.
constexpr double sharedSharpness = 2;
constexpr double launchSharpness = 8;

struct Traffic {
    double device = 0;
    double linkReads = 0;
    double linkWrites = 0;
};

/// Bytes that the launch moves. A range that is passed twice comes from the cache the second time.
Traffic trafficOf(const Program& program, const program::Launch& launch, const DeviceProfile& device)
{
    Traffic traffic;
    const auto add = [&](const program::Range& range, double reads, double writes) {
        const auto bytes = static_cast<double>(range.bytes);
        const MemoryKind memory = program.buffers[range.buffer].memory;
        // A person's own kernel may use any pinned or registered memory as if it were mapped.
        const bool isOnHost =
            memory == MemoryKind::Mapped || (program.kernels[launch.kernel].cost.block &&
                                             memory != MemoryKind::Device && memory != MemoryKind::Managed);
        if (isOnHost && !device.integrated) {
            traffic.linkReads += reads * bytes;
            traffic.linkWrites += writes * bytes;
        } else {
            traffic.device += (reads + writes) * bytes;
        }
    };
    for (auto argument = launch.arguments.begin(); argument != launch.arguments.end(); ++argument) {
        const auto* range = std::get_if<program::Range>(&*argument);
        if (range == nullptr || std::find(launch.arguments.begin(), argument, *argument) != argument)
            continue;
        const ParameterType type =
            program.kernels[launch.kernel].parameters[argument - launch.arguments.begin()];
        add(*range, type == ParameterType::Written ? 0 : 1, type == ParameterType::Read ? 0 : 1);
    }
    // A kernel that has no ranges among its arguments states what it touches.
    if (program.kernels[launch.kernel].cost.accessWidth == 0) {
        for (const program::Touch& touch : launch.touches) {
            const auto count = static_cast<double>(touch.count);
            add(touch.range, touch.writes ? 0 : count, touch.writes ? count : 0);
        }
    }
    return traffic;
}

/// The link carries reads and writes at once, and narrow accesses leave its packets part empty.
double linkTime(const Traffic& traffic, double bytesPerAccess, const DeviceProfile& device)
{
    const double perByte = std::max(1 / device.mappedRate, device.mappedRequestNs / bytesPerAccess);
    const double larger = std::max(traffic.linkReads, traffic.linkWrites);
    const double both = std::min(traffic.linkReads, traffic.linkWrites);
    return (larger + both * (device.uploadSlowdown - 1)) * perByte;
}

/// `touched` is what the launch's ranges hold. Its traffic is split between the memories as they are.
void addBlockCost(KernelDemand& demand, const BlockCost& cost, const Traffic& touched, double faultTime,
                  const DeviceProfile& device)
{
    const double cycle = 1000 / device.clockMhz;
    const auto blocks = static_cast<double>(demand.blocks);
    const double touchedBytes = std::max(touched.device + touched.linkReads + touched.linkWrites, 1.0);
    const double linkShare = (touched.linkReads + touched.linkWrites) / touchedBytes;
    // The L2 cache does not keep the host's memory, so each block that needs a byte fetches it.
    const double repeats = cost.cacheBytes * blocks / touchedBytes;
    const Traffic link{.linkReads = touched.linkReads * repeats, .linkWrites = touched.linkWrites * repeats};

    demand.blockTime = cost.latencyCycles * cycle;
    if (touched.linkReads > 0)
        demand.blockTime += device.mappedLatency * microsecond;
    demand.serialTime = cost.serialCycles * cycle;
    demand.drain += cost.tailCycles * cycle;
    demand.useOf(Resource::Arithmetic) = cost.arithmeticCycles * cycle / device.sms;
    demand.useOf(Resource::LoadStore) = cost.loadStoreCycles * cycle / device.sms;
    demand.useOf(Resource::Cache) = cost.cacheCycles * cycle;
    demand.useOf(Resource::Memory) = cost.memoryBytes * (1 - linkShare) / device.memoryRate;
    demand.useOf(Resource::Link) = (linkTime(link, warpSize * sizeof(float), device) + faultTime) / blocks;
    demand.useOf(Resource::Launch) = device.blockLaunchNs / device.sms;
}

/// It is near the longest of `times` where that stands out, and longer where several are alike.
double smoothMaximum(std::initializer_list<double> times, double sharpness)
{
    double sum = 0;
    for (const double time : times)
        sum += std::pow(time, sharpness);
    return std::pow(sum, 1 / sharpness);
}

} // namespace

double KernelDemand::residentTime(std::int64_t resident) const
{
    // Blocks do not split: the SM with the most of them sets the pace of what each SM has for itself.
    const auto fullest = static_cast<double>(roundUp(resident, sms));
    const double moving = static_cast<double>(resident) * useOf(Resource::Memory);
    if (independentParts > 0) {
        const double shared =
            std::max({useOf(Resource::Memory), useOf(Resource::Cache), useOf(Resource::Link), serialTime});
        const double parts = fullest / sms * independentParts;
        const double sharpness = loneBlockSharpness + sharpnessGrowth * std::sqrt(std::max(parts - 1, 0.0));
        const double onSm = smoothMaximum(
            {blockTime, fullest * useOf(Resource::Arithmetic), fullest * useOf(Resource::LoadStore)},
            sharpness);
        return smoothMaximum({onSm, static_cast<double>(resident) * shared}, sharedSharpness);
    }
    double waiting = blockTime;
    if (keepsLoading)
        waiting = smoothMaximum({blockTime, moving}, kneeSharpness);
    return std::max({waiting, moving, static_cast<double>(resident) * useOf(Resource::Link),
                     fullest * useOf(Resource::Arithmetic), fullest * useOf(Resource::LoadStore)});
}

double KernelDemand::waveTime(std::int64_t resident) const
{
    const double launching = static_cast<double>(resident) * useOf(Resource::Launch);
    if (independentParts > 0)
        return smoothMaximum({residentTime(resident), launching}, launchSharpness);
    return std::max(residentTime(resident), launching);
}

KernelDemand demandOf(const Program& program, const program::Launch& launch, const DeviceProfile& device,
                      const Footprint& block, double faultTime)
{
    if (block.blocksPerSm == 0)
        fail(ErrorKind::Limit, "{} cannot launch {}: {}.", device.name, program.kernels[launch.kernel].name,
             computeOccupancy(device.architecture(), nominalResources(program, launch)).refusal);

    KernelDemand demand{.blocks = launch.grid.count(),
                        .block = block,
                        .capacity = std::int64_t{block.blocksPerSm} * device.sms,
                        .sms = device.sms,
                        .drain = device.kernelSetup * microsecond};
    Traffic traffic = trafficOf(program, launch, device);
    // A stated length holds for data in device memory. The kernel cannot end before its data has crossed.
    const auto addLinkOfStatedLength = [&] {
        demand.useOf(Resource::Link) = (linkTime(traffic, warpSize * sizeof(float), device) + faultTime) /
                                       static_cast<double>(demand.blocks);
    };
    if (launch.statedTime > 0) {
        // Whole waves, so that no other kernel runs beside it and the chunks' times add up to the stated one.
        const std::int64_t waves = divideRoundingUp(launch.grid.count(), demand.capacity);
        demand.blocks = waves * demand.capacity;
        demand.blockTime =
            ratio(std::max<Nanoseconds>(launch.statedTime - fromMicroseconds(device.kernelSetup), 0), waves);
        addLinkOfStatedLength();
        return demand;
    }

    const ThreadCost& cost = program.kernels[launch.kernel].cost;
    if (cost.block) {
        // Without barriers, the warps of a block drift apart.
        demand.independentParts = program.kernels[launch.kernel].usesBarrier ? 1 : std::sqrt(block.warps);
        addBlockCost(demand, *cost.block, traffic, faultTime, device);
        return demand;
    }
    demand.blocks *= std::max<std::int64_t>(cost.childBlocks, 1);
    const double cycle = 1000 / device.clockMhz;
    const auto blocks = static_cast<double>(demand.blocks);
    // A warp takes its turn on the lanes however few of its threads are active.
    const double arithmetic = cost.instructions * block.warps * warpSize * cycle /
                              (device.architecture().arithmeticLanes * device.arithmeticEfficiency);
    demand.blockTime = static_cast<double>(cost.fixedTime) +
                       std::max(arithmetic, cost.dependentSteps * device.arithmeticLatencyCycles * cycle);
    demand.useOf(Resource::Arithmetic) = arithmetic / device.sms;
    demand.useOf(Resource::Launch) = device.blockLaunchNs / device.sms;
    demand.useOf(Resource::LoadStore) =
        block.warps * cycle / device.sms * cost.sharedPasses * device.sharedPassCycles;
    if (cost.childBlocks > 0) {
        // Each child grid starts a little after the one before, and runs beside it.
        const double perBlock = device.childLaunch * microsecond / static_cast<double>(cost.childBlocks);
        demand.useOf(Resource::Launch) = std::max(demand.useOf(Resource::Launch), perBlock);
        demand.drain += device.childLatency * microsecond;
    }
    if (cost.accessWidth == 0) {
        addLinkOfStatedLength();
        return demand;
    }

    if (cost.memoryBytes)
        traffic.device = *cost.memoryBytes * blocks * static_cast<double>(launch.block.count());
    const std::int64_t wave = std::min(demand.blocks, demand.capacity);
    // The more threads hold a line each, the sooner the caches lose them. The square root is a fit.
    const double fill =
        ratio(std::int64_t{block.blocksPerSm} * block.warps, device.architecture().warpsPerSm) *
        ratio(wave, demand.capacity);
    traffic.device *= std::max(1.0, cost.scattering * device.scatteredTraffic * std::sqrt(fill));
    demand.keepsLoading = cost.memoryRounds > 1;
    demand.blockTime += (cost.memoryRounds - 1) * device.memoryLatencyNs;
    const double bytesPerAccess = ratio(launch.block.count() * cost.accessWidth, block.warps);
    demand.blockTime += device.blockLatencyNs + block.warps * device.warpLaunchNs;
    if (traffic.linkReads > 0)
        demand.blockTime += device.mappedLatency * microsecond;
    demand.useOf(Resource::Memory) = traffic.device / device.memoryRate / blocks;
    demand.useOf(Resource::Link) = (linkTime(traffic, bytesPerAccess, device) + faultTime) / blocks;

    // Later waves hide one stage behind another, but one wave's loads, arithmetic and stores come in turn.
    const double computing =
        std::max(demand.blockTime, static_cast<double>(divideRoundingUp(wave, device.sms)) * arithmetic);
    const double moving =
        static_cast<double>(wave) * std::max(demand.useOf(Resource::Memory), demand.useOf(Resource::Link));
    const double lateWrites = traffic.linkWrites * ratio(wave, demand.blocks) / device.mappedRate;
    demand.drain += std::min(computing, moving) / cost.memoryRounds +
                    lateWrites * std::max(0.0, 2 - device.uploadSlowdown);
    return demand;
}

KernelDemand driverKernelDemand(Bytes bytes, Bytes traffic, const Footprint& block,
                                const DeviceProfile& device)
{
    // Each thread moves 16 bytes.
    KernelDemand demand{.blocks = divideRoundingUp(bytes, Bytes{16} * driverKernelBlock.threads),
                        .block = block,
                        .capacity = std::int64_t{block.blocksPerSm} * device.sms,
                        .sms = device.sms,
                        .drain = device.kernelSetup * microsecond};
    demand.useOf(Resource::Memory) = ratio(traffic, demand.blocks) / device.memoryRate;
    return demand;
}

} // namespace warpline::simulator
