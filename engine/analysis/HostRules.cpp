#include "engine/analysis/Rules.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// What holds up the host, and what it does in a stream.
namespace warpline::findings {
namespace {

/// Whether the thread issued more work soon after the call. A wait between iterations is no fault.
bool issuesWorkSoonAfter(const Trace& trace, HostCallId blocking)
{
    constexpr std::size_t maxCallsBetween = 256;
    const HostCall& call = trace.hostCalls[blocking];
    const std::size_t end = std::min(trace.hostCalls.size(), indexOf(blocking) + maxCallsBetween);
    for (std::size_t i = indexOf(blocking) + 1; i < end; ++i) {
        const HostCall& next = trace.hostCalls[idAt<HostCallId>(i)];
        if (next.thread == call.thread && next.role == CallRole::Work)
            return next.start - call.end <= millisecond;
    }
    return false;
}

/// `longest` may be `none`.
HostCallId longerOf(const Trace& trace, HostCallId longest, HostCallId call)
{
    if (isSet(longest) && trace.hostCalls[longest].duration() >= trace.hostCalls[call].duration())
        return longest;
    return call;
}

/// The calls that blocked for one reason.
struct HeldCalls {
    std::vector<HostCallId> calls;
    std::vector<OpId> awaited;
    Nanoseconds time = 0;
    HostCallId longest = none<HostCallId>;
};

template <class Test>
HeldCalls callsHeldBy(const Evidence& evidence, Hold hold, Test counts)
{
    const Trace& trace = evidence.trace;
    HeldCalls held;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostWait& wait = evidence.prerequisites.hostWaits[id];
        if (wait.hold != hold || !counts(id))
            continue;
        held.calls.push_back(id);
        held.awaited.push_back(wait.awaited);
        held.time += trace.hostCalls[id].duration();
        held.longest = longerOf(trace, held.longest, id);
    }
    return held;
}

/// "kernel K3"
std::string awaitedIn(const Evidence& evidence, HostCallId call)
{
    const Operation& awaited = evidence.trace.operations[evidence.prerequisites.hostWaits[call].awaited];
    return kindAndLabel(awaited.kind, evidence.trace.labelOf(awaited));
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
        .title = "Set-up dwarfs the work",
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
    if (ratio(time, evidence.summary.span) < noticeableShare)
        return std::nullopt;
    const Bytes bytes = evidence.bytesOf(copies);
    return Finding{
        .title = "Pageable memory blocks the host",
        .text = fmt::format("{} of pageable memory moved in {}, at {:.1f} GB/s. The driver stages each copy "
                            "through a pinned buffer while the host waits, so little can overlap.",
                            formatBytes(bytes), formatDuration(time), ratio(bytes, time)),
        .operations = std::move(copies),
        .remedies = {{{"memory", "pinned"}}},
        .advice =
            evidence.isCapture()
                ? "Take the host's buffers from cudaMallocHost; in PyTorch, use pin_memory and non_blocking."
                : "Take the host's buffers from cudaMallocHost."};
}

std::optional<Finding> hostSync(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    std::map<HostThread, HostCallId> lastWork;
    for (const HostCallId id : trace.hostCalls.ids()) {
        if (trace.hostCalls[id].role == CallRole::Work)
            lastWork[trace.hostCalls[id].thread] = id;
    }
    // For each host call, when the work that it issued ends.
    Table<HostCallId, Nanoseconds> ends(trace.hostCalls.size());
    for (const Operation& operation : trace.operations) {
        if (isSet(operation.hostCall))
            ends[operation.hostCall] = std::max(ends[operation.hostCall], operation.end);
    }
    Nanoseconds gpuBusyUntil = 0;
    std::vector<OpId> awaited;
    std::map<NameId, Nanoseconds> byFunction;
    Nanoseconds blocked = 0;
    HostCallId longest = none<HostCallId>;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const auto [hold, operation] = evidence.prerequisites.hostWaits[id];
        gpuBusyUntil = std::max(gpuBusyUntil, ends[id]);
        // These have findings of their own.
        if (hold == Hold::FullQueue || hold == Hold::LazyLoading)
            continue;
        // Waiting after a thread's last piece of work is only waiting for the result.
        if (!isSet(operation) || !lastWork.contains(call.thread) || id >= lastWork[call.thread])
            continue;
        // A wait for one stream costs nothing while another keeps the GPU at work long after it.
        if (isSync(call.role) && gpuBusyUntil - call.end > trace.operations[operation].duration())
            continue;
        if (call.role == CallRole::Work && trace.operations[operation].memory == MemoryKind::Pageable)
            continue;
        if (evidence.isWholeProgram() && !issuesWorkSoonAfter(trace, id))
            continue;
        awaited.push_back(operation);
        byFunction[call.name] += call.duration();
        blocked += call.duration();
        longest = longerOf(trace, longest, id);
    }
    if (awaited.empty() || ratio(blocked / std::ssize(lastWork), evidence.summary.span) < noticeableShare)
        return std::nullopt;
    if (evidence.isWholeProgram() && (awaited.size() < 3 || evidence.maxBusyShare() > 0.9))
        return std::nullopt;
    std::vector<KnobTexts> remedies = pipeliningRemedies();
    remedies.push_back({{"hazard", "none"}});
    remedies.push_back({{"variant", "buffered"}});
    return Finding{.title = "The host waits too early",
                   .text = fmt::format(
                       "The host stood still for {} in {}, above all {}, while it had more work to issue.",
                       formatDuration(blocked), counted(std::ssize(awaited), "call"),
                       topName(trace, byFunction)),
                   .operations = std::move(awaited),
                   .remedies = std::move(remedies),
                   .advice = "Issue the next work before waiting, and order streams with "
                             "cudaStreamWaitEvent, not on the host.",
                   .locations = evidence.locationsOf(longest)};
}

/// This applies only where `host-sync` has not already named the calls that block.
std::optional<Finding> implicitSync(const Evidence& evidence)
{
    if (evidence.isCapture() || std::ranges::count(evidence.analysis.findings, "host-sync", &Finding::id) > 0)
        return std::nullopt;
    // Freeing at the very end keeps the host from nothing.
    const Trace& trace = evidence.trace;
    std::map<HostThread, HostCallId> lastBusy;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const bool isHostWork = call.role == CallRole::HostOnly &&
                                !trace.names[call.name].starts_with("cuda") &&
                                evidence.shareOf(call.duration()) >= noticeableShare / 10;
        if (call.role == CallRole::Work || isHostWork)
            lastBusy[call.thread] = id;
    }
    HeldCalls held = callsHeldBy(evidence, Hold::ImplicitSync,
                                 [&](HostCallId id) { return id < lastBusy[trace.hostCalls[id].thread]; });
    if (evidence.shareOf(held.time) < noticeableShare)
        return std::nullopt;
    const std::string& function = trace.names[trace.hostCalls[held.longest].name];
    const std::string calls =
        held.calls.size() == 1
            ? function
            : fmt::format("{}, above all {},", counted(std::ssize(held.calls), "call"), function);
    return Finding{
        .title = function + " waits for the whole GPU",
        .text = fmt::format("{} held the host for {} of the run's {}, until {} ended, while the host had "
                            "more to do. Move the call to the end{}.",
                            calls, formatDuration(held.time), formatDuration(evidence.analysis.summary.basis),
                            awaitedIn(evidence, held.longest),
                            function == "cudaFree" ? ", or use cudaMallocAsync and cudaFreeAsync" : ""),
        .operations = std::move(held.awaited),
        .locations = evidence.locationsOf(held.longest)};
}

std::optional<Finding> pinning(const Evidence& evidence)
{
    if (evidence.isCapture())
        return std::nullopt;
    constexpr std::array<std::string_view, 4> functions{"cudaHostRegister", "cudaHostUnregister",
                                                        "cudaMallocHost", "cudaFreeHost"};
    const Trace& trace = evidence.trace;
    std::map<NameId, Nanoseconds> byFunction;
    std::map<HostThread, Nanoseconds> byThread;
    Nanoseconds time = 0;
    std::int64_t calls = 0;
    HostCallId longest = none<HostCallId>;
    const Summary& whole = evidence.analysis.summary;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (call.role == CallRole::Setup || std::ranges::count(functions, trace.names[call.name]) == 0)
            continue;
        // A whole program must pin its memory at some time, and does well to do so before the work.
        const bool isAmidWork = call.start > whole.spanStart && call.end < whole.spanStart + whole.span;
        if (evidence.source != nullptr && !isAmidWork)
            continue;
        // The time in which a call waits for the GPU has findings of its own.
        const OpId awaited = evidence.prerequisites.hostWaits[id].awaited;
        const Nanoseconds from =
            isSet(awaited) ? std::clamp(trace.operations[awaited].end, call.start, call.end) : call.start;
        byFunction[call.name] += call.end - from;
        byThread[call.thread] += call.end - from;
        time = std::max(time, byThread[call.thread]);
        ++calls;
        longest = longerOf(trace, longest, id);
    }
    if (whole.shareOf(time) < largeShare)
        return std::nullopt;
    return Finding{.isWarning = calls > 2,
                   .title = "Pinning memory takes the host's time",
                   .text = fmt::format(
                       "The host spent {}, which is {} of the {}, pinning and unpinning memory in {}, above "
                       "all {}. Pin each buffer once, before the work, and keep it pinned.",
                       formatDuration(time), formatPercent(whole.shareOf(time)),
                       evidence.source != nullptr ? "span" : "run", counted(calls, "call"),
                       topName(trace, byFunction)),
                   .operations = evidence.linkCopies(),
                   .locations = evidence.locationsOf(longest)};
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
        .operations = std::move(held.awaited)};
}

std::optional<Finding> launchQueue(const Evidence& evidence)
{
    HeldCalls held = callsHeldBy(evidence, Hold::FullQueue, [](HostCallId) { return true; });
    if (evidence.shareOf(held.time) < noticeableShare)
        return std::nullopt;
    return Finding{
        .isWarning = false,
        .title = "The launch queue is full",
        .text = fmt::format("A stream holds about a thousand calls that wait for the GPU. Beyond that, even "
                            "an asynchronous call blocks: {} held the host for {}.",
                            counted(std::ssize(held.calls), "call"), formatDuration(held.time)),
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
    finding.title = "Host functions take turns";
    finding.text +=
        fmt::format(" A process runs one at a time, whatever their streams, so {} waited for another. "
                    "Keep them short, and hand long work to a thread of your own.",
                    withCommas(std::ranges::count_if(finding.operations, waitedForAnother)));
    return finding;
}

} // namespace warpline::findings
