#include "engine/gpu/Figures.h"

#include "engine/base/Error.h"
#include "engine/gpu/Throughput.h"

#include <algorithm>
#include <array>

namespace warpline {
namespace {

using P = DeviceProfile;
constexpr GBps minRate = 0.01;
constexpr GBps maxRate = 100'000;
constexpr Microseconds maxTime = 10'000;

constexpr auto figureTable = std::to_array<ProfileFigure>({
    {"sms", &P::sms, 1, 4096, "Streaming multiprocessors"},
    {"clock_mhz", &P::clockMhz, 10, 20'000, "SM clock under load"},
    {"memory_gib", &P::memoryGib, 0.01, 16'384, "Device memory"},
    {"integrated", &P::integrated, 0, 1, "The GPU shares the host's memory and has no link"},
    {"concurrent_managed_access", &P::concurrentManagedAccess, 0, 1, "Managed pages move on demand"},

    {"copy_engines", &P::copyEngines, 1, 64, "With two or more, uploads and downloads run together"},
    {"concurrent_kernels", &P::concurrentKernels, 1, 1024, "Kernels that can run at once"},
    {"hardware_queues", &P::hardwareQueues, 1, 128, "Kernel queues: 1 before Hyper-Q, 32 with it"},
    {"launch_queue", &P::launchQueue, 1, 1e6, "Calls that can wait in one stream before the host blocks",
     [](const P&) { return 1022.0; }},
    {"copies_in_issue_order", &P::copiesInIssueOrder, 0, 1, "A waiting copy blocks those issued after it"},
    {"delayed_kernel_signals", &P::delayedKernelSignals, 0, 1,
     "Kernels issued back to back signal only when the last one ends"},

    {"upload_gbps", &P::uploadRate, minRate, maxRate, "Pinned host-to-device rate"},
    {"download_gbps", &P::downloadRate, minRate, maxRate, "Pinned device-to-host rate"},
    {"upload_slowdown", &P::uploadSlowdown, 1, 10, "Factor on an upload's time while a download runs"},
    {"download_slowdown", &P::downloadSlowdown, 1, 10, "Factor on a download's time while an upload runs"},
    {"upload_setup_us", &P::uploadSetup, 0, maxTime, "Engine time of an empty upload"},
    {"download_setup_us", &P::downloadSetup, 0, maxTime, "Engine time of an empty download"},
    {"copy_gap_us", &P::copyGap, 0, maxTime, "A copy engine's pause between two copies"},
    {"copy_switch_us", &P::copySwitch, 0, maxTime, "Its further pause on turning to another stream"},
    {"inline_upload_kib", &P::inlineUploadKib, 0, 1024,
     "A pinned upload up to this size needs no copy engine. At 0, every upload does",
     [](const P& p) { return p.capability.major >= 8 ? 24.0 : 0.0; }},
    {"mapped_gbps", &P::mappedRate, minRate, maxRate, "Rate at which kernels read mapped memory"},
    {"mapped_request_ns", &P::mappedRequestNs, 0, 10'000, "Least link time of one warp's mapped access"},
    {"mapped_latency_us", &P::mappedLatency, 0, maxTime, "What mapped memory adds to a block's life"},
    {"fault_gbps", &P::faultRate, minRate, maxRate, "Rate at which page faults move managed memory"},

    {"peer_access", &P::peerAccess, 0, 1, "Two such GPUs copy to each other without the host's memory",
     [](const P&) { return 0.0; }},
    {"nvlink_gbps", &P::nvlinkRate, 0, maxRate, "One-way rate of a peer copy over NVLink, or 0 without it",
     [](const P&) { return 0.0; }},
    {"peer_setup_us", &P::peerSetup, 0, maxTime, "Engine time of an empty copy with peer access",
     [](const P&) { return 2.0; }},

    {"stage_up_gbps", &P::stageUpRate, minRate, maxRate, "Staging rate of pageable uploads"},
    {"stage_down_gbps", &P::stageDownRate, minRate, maxRate, "Staging rate of pageable downloads"},
    {"stage_up_cached_gbps", &P::stageUpCachedRate, minRate, maxRate, "Upload staging from the CPU's cache"},
    {"stage_down_cached_gbps", &P::stageDownCachedRate, minRate, maxRate,
     "Download staging into the CPU's cache"},
    {"host_cache_mib", &P::hostCacheMib, 0, 16'384, "Pageable data that the CPU's cache holds"},
    {"staging_kib", &P::stagingKib, 1, 1'048'576, "Size of one staged piece"},
    {"staging_buffer_kib", &P::stagingBufferKib, 1, 1'048'576,
     "Largest pageable upload that does not block the host", [](const P&) { return 2048.0; }},
    {"staging_setup_us", &P::stagingSetup, 0, maxTime, "Further host time of a pageable copy"},

    {"memory_gbps", &P::memoryRate, minRate, maxRate, "Achieved memory bandwidth, read plus written"},
    {"peak_memory_gbps", &P::peakMemoryRate, minRate, 2 * maxRate, "Memory clock × bus width",
     [](const P& p) { return std::round(p.memoryRate / 0.9 * 100) / 100; }},
    {"l2_cache_mib", &P::l2CacheMib, 0, 16'384, "L2 cache, for the times of a person's own kernels",
     [](const P& p) { return throughputOf(p.capability).l2CacheMib; }},
    {"memory_latency_ns", &P::memoryLatencyNs, 0, 100'000,
     "One turn of a loop that loads and stores, unloaded", [](const P& p) { return p.blockLatencyNs / 2; }},
    {"scattered_traffic", &P::scatteredTraffic, 1, 100,
     "Factor on memory traffic when a full GPU's lanes each have their own line",
     [](const P&) { return 14.0; }},
    {"shared_pass_cycles", &P::sharedPassCycles, 0, 100, "One pass through the banks of shared memory",
     [](const P&) { return 1.0; }},
    {"child_latency_us", &P::childLatency, 0, maxTime, "What a launch from the device adds to its parent",
     [](const P& p) { return std::max(4 * p.launchCall, 20.0); }},
    {"child_launch_us", &P::childLaunch, 0, maxTime, "Time between two launches from the device",
     [](const P& p) { return p.launchCall / 5; }},
    {"block_latency_ns", &P::blockLatencyNs, 0, 100'000, "Life of a block that loads, then stores"},
    {"warp_launch_ns", &P::warpLaunchNs, 0, 10'000, "What each warp adds to that life"},
    {"block_launch_ns", &P::blockLaunchNs, 0, 100'000, "Time between two block starts on one SM"},
    {"arithmetic_efficiency", &P::arithmeticEfficiency, 0.01, 2, "Achieved share of lanes × clock"},
    {"arithmetic_latency_cycles", &P::arithmeticLatencyCycles, 0, 1000, "Latency of a multiply-add"},
    {"kernel_setup_us", &P::kernelSetup, 0, maxTime, "GPU time of an empty kernel"},
    {"kernel_gap_us", &P::kernelGap, 0, maxTime, "Pause between two kernels of a stream, which a graph saves",
     [](const P& p) { return std::min(p.kernelSetup, 0.9); }},

    {"copy_call_us", &P::copyCall, 0, maxTime, "Host time of a copy or memset call"},
    {"launch_call_us", &P::launchCall, 0, maxTime, "Host time of a launch"},
    {"event_call_us", &P::eventCall, 0, maxTime, "Host time of a record, wait or query"},
    {"graph_node_us", &P::graphNodeCall, 0, maxTime,
     "Host time of launching a graph with branches, per node"},
    {"issue_latency_us", &P::issueLatency, 0, maxTime, "From a call's return to the work's earliest start"},
    {"signal_latency_us", &P::signalLatency, 0, maxTime, "From one engine's end to another's start"},
    {"event_latency_us", &P::eventLatency, 0, maxTime, "What an event between streams adds to that"},
    {"sync_latency_us", &P::syncLatency, 0, maxTime, "From the GPU's end to a waiting host's return"},
    {"timer_us", &P::timerOverhead, 0, maxTime, "What the two timing events add to a total"},

    {"host_function_wake_us", &P::hostFunctionWake, 0, maxTime,
     "Time for the driver's thread to wake for a host function", [](const P&) { return 53.0; }},
    {"host_function_us", &P::hostFunctionSetup, 0, maxTime, "That thread's time for an empty host function",
     [](const P&) { return 3.3; }},
    {"host_function_signal_us", &P::hostFunctionSignal, 0, maxTime,
     "From a host function's end to the start of what waits for it", [](const P&) { return 5.0; }},

    {"allocate_us", &P::allocateCall, 0, 1e6, "Host time of an allocation or a free"},
    {"pin_us_per_mib", &P::pinPerMib, 0, 1e6, "Host time of pinning"},
    {"pool_us", &P::poolCall, 0, 1e6, "Host time of growing or trimming the pool of cudaMallocAsync",
     [](const P&) { return 50.0; }},
    {"register_us", &P::registerCall, 0, 1e6, "Host time of cudaHostRegister for one page",
     [](const P&) { return 85.0; }},
    {"register_us_per_mib", &P::registerPerMib, 0, 1e6, "Further host time of cudaHostRegister",
     [](const P&) { return 40.0; }},
    {"context_us", &P::contextCreation, 0, 1e8, "Host time of creating the CUDA context"},
});

} // namespace

double ProfileFigure::valueIn(const DeviceProfile& profile) const
{
    return std::visit([&](auto field) { return static_cast<double>(profile.*field); }, member);
}

std::string ProfileFigure::textIn(const DeviceProfile& profile) const
{
    if (isFlag())
        return valueIn(profile) != 0 ? "yes" : "no";
    return fmt::format("{:.7g}", valueIn(profile));
}

void ProfileFigure::set(DeviceProfile& profile, double value, Provenance provenance) const
{
    if (!(value >= minimum && value <= maximum))
        fail(ErrorKind::File, "\"{}\" is {}, but must be from {} to {}.", name, value, minimum, maximum);
    if (isWhole() && value != std::floor(value))
        fail(ErrorKind::File, "\"{}\" is {}, but must be a whole number.", name, value);
    std::visit([&]<class Value>(Value DeviceProfile::*field) { profile.*field = static_cast<Value>(value); },
               member);
    profile.provenance[std::string(name)] = std::move(provenance);
}

std::span<const ProfileFigure> figures()
{
    return figureTable;
}

const ProfileFigure& figureOf(ProfileFigure::Member member)
{
    return *std::ranges::find(figureTable, member, &ProfileFigure::member);
}

const ProfileFigure* findFigure(std::string_view name)
{
    const auto* found = std::ranges::find(figureTable, name, &ProfileFigure::name);
    return found == figureTable.end() ? nullptr : found;
}

bool isMeasured(const DeviceProfile& profile, ProfileFigure::Member member)
{
    const auto found = profile.provenance.find(figureOf(member).name);
    return found != profile.provenance.end() && found->second.basis == Basis::Measured;
}

void requireConsistent(const DeviceProfile& profile)
{
    if (profile.delayedKernelSignals && profile.hardwareQueues > 1) {
        fail(ErrorKind::File,
             R"("delayed_kernel_signals" belongs to a single kernel queue, but "hardware_queues" is {}.)",
             profile.hardwareQueues);
    }
}

} // namespace warpline
