#include "engine/analysis/Evidence.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::findings {
namespace {

/// A cause is worth a warning from this share of the run on.
constexpr double noticeable = 0.1;

std::vector<Remedy> pipelining()
{
    return {{{"layout", "depth-first"}},
            {{"streams", "4"}},
            {{"chunks", "8"}},
            {{"layout", "depth-first"}, {"chunks", "8"}, {"streams", "4"}},
            {{"layout", "breadth-first"}, {"chunks", "8"}, {"streams", "4"}}};
}

constexpr std::string_view pipeliningAdvice = "Cut the work into chunks, and give each chunk's "
                                              "cudaMemcpyAsync and kernel one of a few created streams.";

/// The name that most of them have. There is at least one.
std::string commonestName(const Trace& trace, const std::vector<OpId>& operations)
{
    std::map<NameId, std::int64_t> counts;
    for (const OpId id : operations)
        ++counts[trace.operations[id].name];
    const NameId name =
        std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
    return shortened(shortKernelName(trace.names[name]), 40);
}

bool inLegacyStream(const Trace& trace, const Operation& operation)
{
    return isSet(operation.stream) && trace.streams[operation.stream].kind == StreamKind::LegacyDefault;
}

bool isAllLegacy(const Evidence& evidence)
{
    return std::ranges::all_of(evidence.prerequisites.issueOrder, [&](OpId id) {
        const Operation& operation = evidence.trace.operations[id];
        return inLegacyStream(evidence.trace, operation) ||
               (evidence.isCapture() && isMigration(operation.kind));
    });
}

/// Nearly every capture has a few small copies, which do not count.
bool hasCopiesToHide(const Evidence& evidence)
{
    const std::vector<OpId> copies = evidence.linkCopies();
    if (!evidence.isCapture())
        return !copies.empty();
    return evidence.shareOf(std::min(evidence.timeOf(copies), evidence.summary.kernelTime)) >= 0.02;
}

bool hasSmallKernels(const Analysis& analysis)
{
    return analysis.summary.kernels > 1 && analysis.occupancy && analysis.occupancy->waves() <= 0.5;
}

/// Whether more streams could have let anything run side by side.
bool couldOverlap(const Evidence& evidence)
{
    return evidence.summary.kernels > 0 && (hasSmallKernels(evidence.analysis) || hasCopiesToHide(evidence));
}

/// In a capture, one stream is no fault worth a warning where its copies are too short to gain much.
Finding noteWhereLittleIsGained(Finding finding, const Evidence& evidence)
{
    std::map<GpuOrdinal, Nanoseconds> copying;
    double share = 0;
    for (const OpId id : evidence.linkCopies()) {
        const Operation& copy = evidence.trace.operations[id];
        copying[copy.gpu] += copy.duration();
        share = std::max(share, evidence.shareOf(copying[copy.gpu]));
    }
    if (!evidence.isCapture() || hasSmallKernels(evidence.analysis) || share >= noticeable / 2)
        return finding;
    finding.isWarning = false;
    finding.text += fmt::format(" Hiding the copies would save only {}.", formatPercent(share));
    finding.advice = {};
    return finding;
}

/// A capture's stream of calls also waits between iterations and after set-up. That is no fault.
bool hasWorkAtHand(const Trace& trace, HostCallId blocking)
{
    constexpr Nanoseconds promptly = millisecond;
    constexpr std::size_t maxCallsBetween = 256;
    const HostCall& call = trace.hostCalls[blocking];
    const std::size_t end = std::min(trace.hostCalls.size(), indexOf(blocking) + maxCallsBetween);
    for (std::size_t i = indexOf(blocking) + 1; i < end; ++i) {
        const HostCall& next = trace.hostCalls[idAt<HostCallId>(i)];
        if (next.thread == call.thread && next.role == CallRole::Work)
            return next.start - call.end <= promptly;
    }
    return false;
}

} // namespace

std::optional<Finding> coldStart(const Evidence& evidence)
{
    Nanoseconds setup = 0;
    for (const HostCall& call : evidence.trace.hostCalls)
        setup += call.role == CallRole::Setup ? call.duration() : 0;
    if (evidence.shareOf(setup) < noticeable)
        return std::nullopt;
    return Finding{
        "cold-start",
        false,
        "Set-up dwarfs the work",
        fmt::format("Creating the context and allocating take {}, which is {} of the run. The GPU's own "
                    "work spans {}. Time a program after it has warmed up.",
                    formatDuration(setup), formatPercent(evidence.shareOf(setup)),
                    formatDuration(evidence.summary.span)),
        evidence.prerequisites.issueOrder,
        {{{"cold", "off"}}}};
}

std::optional<Finding> pageableMemory(const Evidence& evidence)
{
    std::vector<OpId> copies = evidence.operationsWhere([](const Operation& each) {
        return isExplicitCopy(each.kind) && each.memory == MemoryKind::Pageable;
    });
    const Nanoseconds time = evidence.timeOf(copies);
    if (ratio(time, evidence.summary.span) < noticeable)
        return std::nullopt;
    const std::string text = fmt::format(
        "{} of pageable memory moved in {}, at {:.1f} GB/s. The driver stages each copy through a pinned "
        "buffer while the host waits, so little can overlap.",
        formatBytes(evidence.bytesOf(copies)), formatDuration(time), ratio(evidence.bytesOf(copies), time));
    return Finding{
        "pageable-memory",
        true,
        "Pageable memory blocks the host",
        text,
        std::move(copies),
        {{{"memory", "pinned"}}},
        "Take the host's buffers from cudaMallocHost; in PyTorch, use pin_memory and non_blocking."};
}

std::optional<Finding> defaultStream(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    const Summary& summary = evidence.summary;
    std::vector<OpId> legacy =
        evidence.operationsWhere([&](const Operation& each) { return inLegacyStream(trace, each); });
    if (legacy.empty())
        return std::nullopt;
    if (summary.streams <= summary.devices) {
        if (!isAllLegacy(evidence) || !couldOverlap(evidence))
            return std::nullopt;
        const std::string text = fmt::format(
            "All {} are in the default stream, so a GPU runs them one after another, over {}.",
            counted(std::ssize(legacy), "operation"), formatDuration(evidence.analysis.summary.span));
        return noteWhereLittleIsGained({"default-stream", true, "Everything is in the default stream", text,
                                        std::move(legacy), pipelining(), pipeliningAdvice},
                                       evidence);
    }
    const std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::DefaultStream);
    if (held.size() < 2 && evidence.analysis.criticalPath.shareOf(CauseKind::DefaultStream) < noticeable)
        return std::nullopt;
    const std::string text = fmt::format(
        "The legacy default stream has {}{}. Each waits for all earlier work in the other streams, and "
        "holds back all later work: that made {} wait.",
        counted(std::ssize(legacy), "operation"),
        evidence.isCapture() ? ", above all " + commonestName(trace, legacy) : "",
        counted(std::ssize(held), "operation"));
    legacy.insert(legacy.end(), held.begin(), held.end());
    return Finding{"default-stream",
                   true,
                   "The default stream serializes the others",
                   text,
                   std::move(legacy),
                   {{{"default-stream", "per-thread"}}, {{"hazard", "none"}}},
                   "Give those calls a created stream, or compile with --default-stream per-thread."};
}

std::optional<Finding> hostSync(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    // Waiting after a thread's last piece of work is only waiting for the result.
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
    Nanoseconds suppliedUntil = 0;
    std::vector<OpId> awaited;
    std::map<NameId, Nanoseconds> byFunction;
    Nanoseconds blocked = 0;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const OpId operation = evidence.prerequisites.awaitedByHost[id];
        suppliedUntil = std::max(suppliedUntil, ends[id]);
        // A wait for one stream costs nothing while another keeps the GPU at work long after it.
        if (isSync(call.role) && isSet(operation) &&
            suppliedUntil - call.end > trace.operations[operation].duration())
            continue;
        if (!isSet(operation) || !lastWork.contains(call.thread) || id >= lastWork[call.thread])
            continue;
        if (call.role == CallRole::Work && trace.operations[operation].memory == MemoryKind::Pageable)
            continue;
        if (evidence.isCapture() && !hasWorkAtHand(trace, id))
            continue;
        awaited.push_back(operation);
        byFunction[call.name] += call.duration();
        blocked += call.duration();
    }
    if (awaited.empty() || ratio(blocked / std::ssize(lastWork), evidence.summary.span) < noticeable)
        return std::nullopt;
    const std::optional<EngineUse> busiest = evidence.summary.busiest();
    if (evidence.isCapture() && (awaited.size() < 3 || (busiest && evidence.shareOf(busiest->busy) > 0.9)))
        return std::nullopt;
    const NameId worst =
        std::ranges::max_element(byFunction, {}, [](const auto& each) { return each.second; })->first;
    const std::string text =
        fmt::format("The host stood still for {} in {}, above all {}, while it had more work to issue.",
                    formatDuration(blocked), counted(std::ssize(awaited), "call"), trace.names[worst]);
    std::vector<Remedy> remedies = pipelining();
    remedies.push_back({{"hazard", "none"}});
    remedies.push_back({{"variant", "buffered"}});
    return Finding{
        "host-sync",
        true,
        "The host waits too early",
        text,
        std::move(awaited),
        std::move(remedies),
        "Issue the next work before waiting, and order streams with cudaStreamWaitEvent, not on the host."};
}

std::optional<Finding> issueOrder(const Evidence& evidence)
{
    const Analysis& analysis = evidence.analysis;
    const double share = analysis.criticalPath.shareOf(CauseKind::QueueHead);
    std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::QueueHead);
    // Copies that queue cost little while some engine is busy nearly all the time anyway.
    const std::optional<EngineUse> busiest = analysis.summary.busiest();
    const bool harmless = !evidence.linkCopies().empty() && busiest && evidence.shareOf(busiest->busy) > 0.8;
    if (share < noticeable || held.empty() || harmless)
        return std::nullopt;
    const std::string text = fmt::format("{} had all that they needed, but stood behind other work in one "
                                         "hardware queue. That is {} of the critical path.",
                                         counted(std::ssize(held), "operation"), formatPercent(share));
    return Finding{"issue-order",
                   true,
                   "Issue order makes false dependencies",
                   text,
                   std::move(held),
                   {{{"layout", "breadth-first"}}, {{"layout", "depth-first"}}, {{"connections", "32"}}},
                   "Issue one stage for all streams before the next, or raise CUDA_DEVICE_MAX_CONNECTIONS."};
}

std::optional<Finding> oneStream(const Evidence& evidence)
{
    const Summary& summary = evidence.summary;
    const std::vector<OpId>& all = evidence.prerequisites.issueOrder;
    if (isAllLegacy(evidence) || summary.streams > summary.devices || !hasCopiesToHide(evidence) ||
        !couldOverlap(evidence))
        return std::nullopt;
    return noteWhereLittleIsGained(
        {"one-stream", true, "One stream overlaps nothing",
         fmt::format("The {} use one stream on each GPU, so a GPU runs them one after another, over {}.",
                     counted(std::ssize(all), "operation"), formatDuration(evidence.analysis.summary.span)),
         all, pipelining(), pipeliningAdvice},
        evidence);
}

std::optional<Finding> noOverlap(const Evidence& evidence)
{
    const Summary& summary = evidence.summary;
    const auto explains = [](const Finding& finding) { return finding.isWarning; };
    if (!evidence.isCapture() || summary.streams <= summary.devices || summary.overlapShare() > 0.01 ||
        std::ranges::any_of(evidence.analysis.findings, explains))
        return std::nullopt;
    std::vector<OpId> copies = evidence.linkCopies();
    if (evidence.shareOf(evidence.timeOf(copies)) < noticeable || summary.kernels < 2)
        return std::nullopt;
    const std::string text = fmt::format(
        "There are {}, yet kernels ({}) and copies ({}) ran together for {}. On the critical path: {}.",
        counted(summary.streams, "stream"), formatDuration(summary.kernelTime),
        formatDuration(evidence.timeOf(copies)), formatDuration(summary.copyKernelOverlap),
        describe(evidence.analysis.criticalPath));
    return Finding{"no-overlap", false, "Several streams, and no overlap", text, std::move(copies), {}};
}

} // namespace warpline::findings
