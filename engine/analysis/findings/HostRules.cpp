#include "engine/analysis/findings/HeldCalls.h"
#include "engine/analysis/findings/HostContext.h"
#include "engine/analysis/findings/Rules.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// What holds up the host, and what it does in a stream.
namespace warpline::findings {
namespace {

/// The time that all threads spent in the calls that issued these operations.
Nanoseconds timeInCallsOf(const Trace& trace, const std::vector<OpId>& operations)
{
    std::vector<bool> isCounted(trace.hostCalls.size());
    Nanoseconds time = 0;
    for (const OpId id : operations) {
        const HostCallId call = trace.operations[id].hostCall;
        if (!isSet(call) || isCounted[indexOf(call)])
            continue;
        isCounted[indexOf(call)] = true;
        time += trace.hostCalls[call].duration();
    }
    return time;
}

/// The calls in which pinning memory can be a fault. A whole program does well to pin before its work.
std::vector<HostCallId> callsThatMayPin(const Evidence& evidence)
{
    if (evidence.isWholeProgram())
        return evidence.callsAmidWork();
    std::vector<HostCallId> calls;
    for (const HostCallId id : evidence.trace.hostCalls.ids()) {
        if (evidence.trace.hostCalls[id].role != CallRole::Setup)
            calls.push_back(id);
    }
    return calls;
}

/// The launch must have an operation in a stream.
const Operation& launchedBy(const Evidence& evidence, HostCallId launch)
{
    const auto hostCallOf = [&](OpId id) { return evidence.trace.operations[id].hostCall; };
    return evidence.trace
        .operations[*std::ranges::lower_bound(evidence.prerequisites.issueOrder, launch, {}, hostCallOf)];
}

} // namespace

std::optional<Finding> coldStart(const Evidence& evidence)
{
    Nanoseconds setup = 0;
    for (const HostCall& call : evidence.trace.hostCalls)
        setup += call.role == CallRole::Setup ? call.duration() : 0;
    if (evidence.shareOf(setup) < noticeableShare)
        return std::nullopt;
    return Finding{
        .isWarning = false,
        .title = "Set-up takes much of the run",
        .text = fmt::format("Creating the context and allocating take {}, which is {} of the run. The GPU's "
                            "own work spans {}. Time a program after it has warmed up.",
                            formatDuration(setup), formatPercent(evidence.shareOf(setup)),
                            formatDuration(evidence.summary.span)),
        .operations = evidence.prerequisites.issueOrder,
        .remedies = {{{"cold", "off"}}}};
}

std::optional<Finding> pageableMemory(const Evidence& evidence)
{
    std::vector<OpId> copies = evidence.operationsWhere([](const Operation& each) {
        return isExplicitCopy(each.kind) && each.memory == MemoryKind::Pageable;
    });
    const Nanoseconds time = evidence.timeOf(copies);
    const Nanoseconds hostTime = evidence.isWholeProgram() ? timeInCallsOf(evidence.trace, copies) : 0;
    const double minShare = evidence.isWholeProgram() ? noticeableShare / 2 : noticeableShare;
    const bool areLong = ratio(time, evidence.summary.span) >= minShare;
    if (!areLong && ratio(hostTime, evidence.summary.span) < largeShare)
        return std::nullopt;
    const Bytes bytes = evidence.bytesOf(copies);
    std::string text = fmt::format(
        "{} of pageable memory moved in {}, at {:.1f} GB/s. The driver stages each copy through a "
        "pinned buffer while the host waits, so little can overlap.",
        formatBytes(bytes), formatDuration(time), ratio(bytes, time));
    if (!areLong)
        text = fmt::format(
            "The host spends {} in pageable copies, though the {} of them take only {} on the GPU. "
            "Such a copy holds the host until the work before it has ended.",
            formatDuration(hostTime), withCommas(std::ssize(copies)), formatDuration(time));
    return Finding{.title = "Pageable memory blocks the host",
                   .text = text,
                   .operations = std::move(copies),
                   .remedies = {{{"memory", "pinned"}}},
                   .advice = isOfPyTorch(evidence.trace)
                                 ? "Use pinned memory: pin_memory=True, and copies with non_blocking=True."
                                 : "Use pinned memory: take the host's buffers from cudaMallocHost.",
                   .changes = {{ChangeKind::Pinned}},
                   .maxGain = time + std::clamp<Nanoseconds>(hostTime - time, 0, evidence.idleAmidWork())};
}

std::optional<Finding> pinning(const Evidence& evidence)
{
    constexpr std::array<std::string_view, 5> functions{"cudaHostRegister", "cudaHostUnregister",
                                                        "cudaMallocHost", "cudaHostAlloc", "cudaFreeHost"};
    const Trace& trace = evidence.trace;
    std::map<NameId, Nanoseconds> byFunction;
    std::map<HostThread, Nanoseconds> byThread;
    Nanoseconds time = 0;
    std::int64_t calls = 0;
    std::int64_t releases = 0;
    HostCallId longest = none<HostCallId>;
    for (const HostCallId id : callsThatMayPin(evidence)) {
        const HostCall& call = trace.hostCalls[id];
        if (std::ranges::count(functions, trace.names[call.name]) == 0)
            continue;
        // The time in which a call waits for the GPU has findings of its own.
        const Nanoseconds ownTime = timeAfterWait(evidence, id);
        byFunction[call.name] += ownTime;
        byThread[call.thread] += ownTime;
        time = std::max(time, byThread[call.thread]);
        ++calls;
        releases += isSync(call.role) ? 1 : 0;
        longest = longerOf(trace, longest, id);
    }
    const Summary& whole = evidence.analysis.summary;
    // A capture often shows a warm-up kernel before the set-up, so only pinning again and again counts there.
    if (whole.shareOf(time) < largeShare || (evidence.isCapture() && releases < 2))
        return std::nullopt;
    return Finding{
        .isWarning = calls > 2,
        .title = "Pinning memory takes the host's time",
        .text = fmt::format(
            "The host spent {}, which is {} of the {}, pinning and unpinning memory in {}, mostly of "
            "{}. Pin each buffer once, before the work, and keep it pinned.",
            formatDuration(time), formatPercent(whole.shareOf(time)),
            evidence.isWholeProgram() ? "span" : "run", counted(calls, "call"), topName(trace, byFunction)),
        .operations = evidence.linkCopies(),
        .locations = evidence.locationsOf(longest),
        .changes = {{ChangeKind::NoFree}},
        .maxGain = time};
}

std::optional<Finding> lazyLoading(const Evidence& evidence)
{
    // A kernel must wait for its own stream in any case.
    HeldCalls held = callsHeldBy(evidence, Hold::LazyLoading, [&](HostCallId id) {
        return evidence.trace.operations[evidence.prerequisites.hostWaits[id].awaited].stream !=
               evidence.trace.hostCalls[id].stream;
    });
    if (ratio(held.time, evidence.summary.span) < noticeableShare)
        return std::nullopt;
    return Finding{
        .title = "Lazy loading stalls a first launch",
        .text = fmt::format("The first launch of {} took {}: CUDA loads a kernel when it is first used, and "
                            "that waited for {} in another stream. Launch each kernel once beforehand, or "
                            "set CUDA_MODULE_LOADING=EAGER.",
                            evidence.trace.labelOf(launchedBy(evidence, held.longest)),
                            formatDuration(evidence.trace.hostCalls[held.longest].duration()),
                            awaitedIn(evidence, held.longest)),
        .operations = std::move(held.awaited),
        .maxGain = held.time};
}

std::optional<Finding> launchQueue(const Evidence& evidence)
{
    HeldCalls held = callsHeldBy(evidence, Hold::FullQueue, [](HostCallId) { return true; });
    const Trace& trace = evidence.trace;
    std::int64_t records = 0;
    Nanoseconds recordedTime = 0;
    for (const HostRange& range : trace.ranges) {
        if (range.kind == RangeKind::Overhead && trace.names[range.name] == commandBufferFullName) {
            ++records;
            recordedTime += range.end - range.start;
        }
    }
    if (evidence.shareOf(std::max(held.time, recordedTime)) < noticeableShare)
        return std::nullopt;
    const std::string proof =
        records > 0 ? fmt::format("the profiler has {} “{}” {}, which take {}", withCommas(records),
                                  commandBufferFullName, records == 1 ? "record" : "records",
                                  formatDuration(recordedTime))
                    : fmt::format("{} held the host for {}", counted(std::ssize(held.calls), "call"),
                                  formatDuration(held.time));
    return Finding{.isWarning = false,
                   .title = "The launch queue is full",
                   .text = fmt::format(
                       "A stream holds about a thousand calls that wait for the GPU. Beyond that, even "
                       "an asynchronous call blocks: {}. The host is far ahead then, so those long calls "
                       "do not delay that stream.",
                       proof),
                   .operations = std::move(held.awaited)};
}

std::optional<Finding> hostFunctions(const Evidence& evidence)
{
    const Summary& summary = evidence.summary;
    if (evidence.shareOf(summary.hostFunctionTime) < largeShare)
        return std::nullopt;
    Finding finding{
        .isWarning = false,
        .title = "Host functions hold their streams",
        .text = fmt::format("{} ran for {}, which is {} of the time. A stream's later work waits for each.",
                            counted(summary.hostFunctions, "host function"),
                            formatDuration(summary.hostFunctionTime),
                            formatPercent(evidence.shareOf(summary.hostFunctionTime))),
        .operations = evidence.operationsWhere(
            [](const Operation& each) { return each.kind == OpKind::HostFunction; })};
    const auto waitedForAnother = [&](OpId id) {
        return evidence.trace.operations[id].kind == OpKind::HostFunction &&
               evidence.analysis.waits[id].cause == CauseKind::Engine;
    };
    if (std::ranges::none_of(evidence.analysis.criticalPath.operations, waitedForAnother))
        return finding;
    finding.isWarning = true;
    finding.maxGain = summary.hostFunctionTime;
    finding.title = "Host functions take turns";
    finding.text +=
        fmt::format(" A process runs one at a time, whatever their streams, so {} waited for another. "
                    "Keep them short, and hand long work to a thread of your own.",
                    withCommas(std::ranges::count_if(finding.operations, waitedForAnother)));
    return finding;
}

} // namespace warpline::findings
