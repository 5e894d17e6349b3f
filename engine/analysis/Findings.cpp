#include "engine/analysis/Evidence.h"
#include "engine/base/Progress.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// Each finding is one function here, and one line in the table at the end.
namespace warpline {
namespace findings {
namespace {

// The shares of the time from which rules report a finding.
constexpr double noticeableShare = 0.1;
constexpr double largeShare = 0.2;
constexpr double dominantShare = 0.7;

// What keeps operations from overlapping.

std::vector<KnobTexts> pipeliningRemedies()
{
    return {{{"layout", "depth-first"}},
            {{"streams", "4"}},
            {{"chunks", "8"}},
            {{"layout", "depth-first"}, {"chunks", "8"}, {"streams", "4"}},
            {{"layout", "breadth-first"}, {"chunks", "8"}, {"streams", "4"}}};
}

/// The name with the largest amount. `amounts` must not be empty.
const std::string& topName(const Trace& trace, const std::map<NameId, std::int64_t>& amounts)
{
    const auto top = std::ranges::max_element(amounts, {}, [](const auto& each) { return each.second; });
    return trace.names[top->first];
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
        return evidence.summary.kernels > 0 && !copies.empty();
    return evidence.shareOf(std::min(evidence.timeOf(copies), evidence.summary.kernelTime)) >= 0.02;
}

bool hasSmallKernels(const Analysis& analysis)
{
    return analysis.summary.kernels > 1 && analysis.occupancy && analysis.occupancy->waves() <= 0.5;
}

/// The finding for work in one stream. In a capture it is only a note if the copies are too short to matter.
Finding serialWork(const Evidence& evidence, const char* title, const std::string& cause,
                   std::vector<OpId> operations)
{
    Finding finding{.title = title,
                    .text = fmt::format("{}, so a GPU runs them one after another, over {}.", cause,
                                        formatDuration(evidence.analysis.summary.span)),
                    .operations = std::move(operations),
                    .remedies = pipeliningRemedies()};
    std::map<GpuOrdinal, Nanoseconds> copyTimes;
    double share = 0;
    for (const OpId id : evidence.linkCopies()) {
        const Operation& copy = evidence.trace.operations[id];
        copyTimes[copy.gpu] += copy.duration();
        share = std::max(share, evidence.shareOf(copyTimes[copy.gpu]));
    }
    finding.isWarning =
        !evidence.isCapture() || hasSmallKernels(evidence.analysis) || share >= noticeableShare / 2;
    if (finding.isWarning)
        finding.advice = "Cut the work into chunks, and give each chunk's cudaMemcpyAsync and kernel one of "
                         "a few created streams.";
    else
        finding.text += fmt::format(" Hiding the copies would save only {}.", formatPercent(share));
    return finding;
}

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
            "Take the host's buffers from cudaMallocHost; in PyTorch, use pin_memory and non_blocking."};
}

std::optional<Finding> defaultStream(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    std::vector<OpId> legacy =
        evidence.operationsWhere([&](const Operation& each) { return inLegacyStream(trace, each); });
    if (legacy.empty())
        return std::nullopt;
    std::string legacyText = counted(std::ssize(legacy), "operation");
    if (evidence.summary.streams <= evidence.summary.devices) {
        if (!isAllLegacy(evidence) || !(hasSmallKernels(evidence.analysis) || hasCopiesToHide(evidence)))
            return std::nullopt;
        return serialWork(evidence, "Everything is in the default stream",
                          fmt::format("All {} are in the default stream", legacyText), std::move(legacy));
    }
    const std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::DefaultStream);
    if (held.size() < 2 && evidence.analysis.criticalPath.shareOf(CauseKind::DefaultStream) < noticeableShare)
        return std::nullopt;
    if (evidence.isCapture()) {
        std::map<NameId, std::int64_t> counts;
        for (const OpId id : legacy)
            ++counts[trace.operations[id].name];
        legacyText += ", above all " + shortened(shortKernelName(topName(trace, counts)), 40);
    }
    legacy.insert(legacy.end(), held.begin(), held.end());
    return Finding{
        .title = "The default stream serializes the others",
        .text = fmt::format("The legacy default stream has {}. Each waits for all earlier work in the other "
                            "streams, and holds back all later work: that made {} wait.",
                            legacyText, counted(std::ssize(held), "operation")),
        .operations = std::move(legacy),
        .remedies = {{{"default-stream", "per-thread"}}, {{"hazard", "none"}}},
        .advice = "Give those calls a created stream, or compile with --default-stream per-thread."};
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
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const OpId operation = evidence.prerequisites.awaitedByHost[id];
        gpuBusyUntil = std::max(gpuBusyUntil, ends[id]);
        // Waiting after a thread's last piece of work is only waiting for the result.
        if (!isSet(operation) || !lastWork.contains(call.thread) || id >= lastWork[call.thread])
            continue;
        // A wait for one stream costs nothing while another keeps the GPU at work long after it.
        if (isSync(call.role) && gpuBusyUntil - call.end > trace.operations[operation].duration())
            continue;
        if (call.role == CallRole::Work && trace.operations[operation].memory == MemoryKind::Pageable)
            continue;
        if (evidence.isCapture() && !issuesWorkSoonAfter(trace, id))
            continue;
        awaited.push_back(operation);
        byFunction[call.name] += call.duration();
        blocked += call.duration();
    }
    if (awaited.empty() || ratio(blocked / std::ssize(lastWork), evidence.summary.span) < noticeableShare)
        return std::nullopt;
    if (evidence.isCapture() && (awaited.size() < 3 || evidence.maxBusyShare() > 0.9))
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
                             "cudaStreamWaitEvent, not on the host."};
}

std::optional<Finding> issueOrder(const Evidence& evidence)
{
    const double share = evidence.analysis.criticalPath.shareOf(CauseKind::QueueHead);
    std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::QueueHead);
    // Copies that queue cost little while some engine is busy nearly all the time anyway.
    const bool harmless = !evidence.linkCopies().empty() && evidence.maxBusyShare() > 0.8;
    if (share < noticeableShare || held.empty() || harmless)
        return std::nullopt;
    return Finding{
        .title = "Issue order makes false dependencies",
        .text = fmt::format("{} had all that they needed, but stood behind other work in one hardware queue. "
                            "That is {} of the critical path.",
                            counted(std::ssize(held), "operation"), formatPercent(share)),
        .operations = std::move(held),
        .remedies = {{{"layout", "breadth-first"}}, {{"layout", "depth-first"}}, {{"connections", "32"}}},
        .advice = "Issue one stage for all streams before the next, or raise CUDA_DEVICE_MAX_CONNECTIONS."};
}

std::optional<Finding> oneStream(const Evidence& evidence)
{
    if (evidence.summary.streams > evidence.summary.devices || isAllLegacy(evidence) ||
        !hasCopiesToHide(evidence))
        return std::nullopt;
    const std::vector<OpId>& all = evidence.prerequisites.issueOrder;
    return serialWork(evidence, "One stream overlaps nothing",
                      fmt::format("The {} use one stream on each GPU", counted(std::ssize(all), "operation")),
                      all);
}

/// This applies only if no warning of a lower rank has named a cause.
std::optional<Finding> noOverlap(const Evidence& evidence)
{
    const Summary& summary = evidence.summary;
    if (!evidence.isCapture() || summary.streams <= summary.devices || summary.overlapShare() > 0.01 ||
        std::ranges::any_of(evidence.analysis.findings, &Finding::isWarning))
        return std::nullopt;
    std::vector<OpId> copies = evidence.linkCopies();
    if (evidence.shareOf(evidence.timeOf(copies)) < noticeableShare || summary.kernels < 2)
        return std::nullopt;
    const std::string text = fmt::format(
        "There are {}, yet kernels ({}) and copies ({}) ran together for {}. On the critical path: {}.",
        counted(summary.streams, "stream"), formatDuration(summary.kernelTime),
        formatDuration(evidence.timeOf(copies)), formatDuration(summary.copyKernelOverlap),
        describe(evidence.analysis.criticalPath));
    return Finding{.isWarning = false,
                   .title = "Several streams, and no overlap",
                   .text = text,
                   .operations = std::move(copies)};
}

// What makes the operations themselves slow.

/// The launches that the analysis's occupancy is about. A run has one kernel that matters, and a capture
/// many.
std::vector<OpId> launchesOfMainKernel(const Evidence& evidence)
{
    if (!evidence.isCapture())
        return evidence.kernels();
    return evidence.operationsWhere([&](const Operation& each) {
        return isSet(each.shape) && evidence.trace.shapes[each.shape] == evidence.analysis.occupancy->shape;
    });
}

double shareOfMainKernel(const Evidence& evidence)
{
    const double busy = evidence.maxBusyShare(Engine::Compute);
    if (!evidence.isCapture())
        return busy;
    return std::min(busy, evidence.shareOf(evidence.timeOf(launchesOfMainKernel(evidence))));
}

std::optional<Finding> tinyChunks(const Evidence& evidence)
{
    // Below this, a call's fixed costs are about as long as its work.
    constexpr Nanoseconds tiny = 15 * microsecond;
    std::vector<OpId> operations = evidence.linkCopies();
    const char* what = operations.empty() ? "kernels" : "copies";
    if (operations.empty())
        operations = evidence.kernels();
    const std::int64_t count = std::ssize(operations);
    // In a capture, a few small copies beside the real work do no harm.
    if (count < 24 || (evidence.isCapture() && evidence.shareOf(count * tiny) < largeShare))
        return std::nullopt;
    const Nanoseconds mean = evidence.timeOf(operations) / count;
    if (mean >= tiny)
        return std::nullopt;
    return Finding{.title = evidence.isCapture() ? "The operations are tiny" : "The chunks are too small",
                   .text = fmt::format(
                       "{} {} take {} each on average, so each call's fixed cost counts as much as its work.",
                       withCommas(count), what, formatDuration(mean)),
                   .operations = std::move(operations),
                   .remedies = {{{"chunks", "32"}}, {{"chunks", "8"}}, {{"chunks", "2"}}, {{"graph", "on"}}},
                   .advice = "Join them into fewer, larger ones, or launch them as a CUDA graph."};
}

std::optional<Finding> pageFaults(const Evidence& evidence)
{
    std::vector<OpId> migrations = evidence.faults();
    if (evidence.shareOf(evidence.timeOf(migrations)) < largeShare)
        return std::nullopt;
    return Finding{.title = "Managed pages move late",
                   .text =
                       formatBytes(evidence.bytesOf(migrations)) +
                       " of managed memory moved only when it was touched, and whoever touched it waited.",
                   .operations = std::move(migrations),
                   .remedies = {{{"memory", "managed-prefetch"}}, {{"memory", "pinned"}}},
                   .advice = "Move it ahead of its use with cudaMemPrefetchAsync."};
}

std::optional<Finding> lowOccupancy(const Evidence& evidence)
{
    const std::optional<KernelOccupancy>& kernel = evidence.analysis.occupancy;
    if (!kernel || kernel->shape.grid < kernel->sms || kernel->occupancy.blocksPerSm == 0)
        return std::nullopt;
    const Occupancy& occupancy = kernel->occupancy;
    const double lanes = ratio(kernel->shape.block.threads, std::int64_t{occupancy.warpsPerBlock} * warpSize);
    if (occupancy.share() * lanes > 0.5)
        return std::nullopt;
    const double busy = shareOfMainKernel(evidence);
    const bool matters = busy >= largeShare;
    std::string text =
        fmt::format("{} fills {} of an SM's warp slots: {}.", shortened(plainKernelName(kernel->kernel), 70),
                    formatPercent(occupancy.share()), describe(occupancy));
    if (lanes < 1)
        text += " Apart from that, only " + formatPercent(lanes) + " of those warps' lanes have a thread.";
    text += fmt::format(" {} for {}{} of the time.", evidence.isCapture() ? "It runs" : "Kernels run",
                        matters ? "" : "only ", formatPercent(busy));
    return Finding{.isWarning = matters,
                   .title = "Few threads fit on an SM",
                   .text = text,
                   .operations = launchesOfMainKernel(evidence),
                   .remedies = {{{"block", "256"}},
                                {{"block", "128"}},
                                {{"shared", "0"}},
                                {{"registers", "0"}},
                                {{"shared", "0"}, {"registers", "0"}}},
                   .advice = matters ? "The Occupancy view shows what would gain the next step." : ""};
}

std::optional<Finding> smallGrid(const Evidence& evidence)
{
    const std::optional<KernelOccupancy>& kernel = evidence.analysis.occupancy;
    if (!kernel || kernel->shape.grid >= kernel->sms || shareOfMainKernel(evidence) < largeShare)
        return std::nullopt;
    const Summary& summary = evidence.summary;
    const double busy = evidence.maxBusyShare(Engine::Compute);
    const double atOnce = summary.shareOf(summary.kernelTime) / busy / static_cast<double>(summary.devices);
    const bool runsAlone = atOnce < 1.5;
    return Finding{
        .isWarning = runsAlone,
        .title = "One kernel cannot fill the GPU",
        .text = fmt::format("{} has {} for {} SMs. On average {:.1f} kernels run side by side.",
                            shortened(plainKernelName(kernel->kernel), 70),
                            counted(kernel->shape.grid, "block"), kernel->sms, atOnce),
        .operations = launchesOfMainKernel(evidence),
        .remedies = {{{"streams", "8"}}, {{"block", "128"}}, {{"grid", "0"}, {"blocks-per-sm", "8"}}},
        .advice = runsAlone ? "Launch more blocks, or run independent kernels in several streams." : ""};
}

// What sets the pace.

/// The engine that is busy for most of the time, unless page faults keep it so.
std::optional<EngineUse> dominantEngine(const Evidence& evidence)
{
    if (evidence.maxBusyShare() < dominantShare || !evidence.faults().empty())
        return std::nullopt;
    return evidence.summary.busiest();
}

/// Completes the note that `what` sets the pace. An engine can be busy most of the time and still keep
/// running out of work, and then the host sets it.
Finding paceNote(const Evidence& evidence, std::string_view what, Finding finding)
{
    finding.isWarning = false;
    finding.title = fmt::format("{} set the pace", what);
    if (evidence.shareOf(evidence.workHiddenByHost()) < 0.5)
        return finding;
    finding.title = fmt::format("{} fill the time, but the host sets the pace", what);
    finding.text += " The GPU catches up with a host that seldom waits for it, so a faster GPU may only "
                    "stand idle longer.";
    finding.advice = "Shorten the host's work between calls, or launch them as a CUDA graph.";
    return finding;
}

std::optional<Finding> linkBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = dominantEngine(evidence);
    if (!busiest || busiest->engine >= Engine::OnDevice)
        return std::nullopt;
    const Trace& trace = evidence.trace;
    const TraceDevice& device = trace.device(busiest->gpu);
    const std::string share = formatPercent(evidence.shareOf(busiest->busy));
    if (busiest->engine == Engine::Compute) {
        std::vector<OpId> kernels = evidence.kernels();
        const auto isMapped = [&](OpId id) { return trace.operations[id].memory == MemoryKind::Mapped; };
        if (device.integrated || std::ranges::none_of(kernels, isMapped))
            return std::nullopt;
        return Finding{.isWarning = false,
                       .title = "The kernels cross the link",
                       .text = "Kernels run for " + share +
                               " of the time on mapped host memory, so they can go no faster than the link.",
                       .operations = std::move(kernels),
                       .remedies = {{{"memory", "pinned"}}}};
    }
    std::vector<OpId> copies = evidence.operationsWhere([&](const Operation& each) {
        return each.gpu == busiest->gpu && engineOf(each.kind, device.copyEngines) == busiest->engine;
    });
    Nanoseconds pageableTime = 0;
    for (const OpId id : copies) {
        if (trace.operations[id].memory == MemoryKind::Pageable)
            pageableTime += trace.operations[id].duration();
    }
    if (ratio(pageableTime, evidence.timeOf(copies)) > noticeableShare)
        return std::nullopt;
    const Bytes bytes = evidence.bytesOf(copies);
    std::string text =
        fmt::format("The {} engine is busy for {} of {}, moving {} at {:.1f} GB/s", nameOf(busiest->engine),
                    share, evidence.isCapture() ? "the GPU's working time" : "the run", formatBytes(bytes),
                    ratio(bytes, busiest->busy));
    if (const Nanoseconds saving = evidence.summary.basis - busiest->busy; saving > 0)
        text += fmt::format(", so more overlap could save {} at most", formatDuration(saving));
    std::string what = "Copies";
    if (busiest->engine != Engine::Copy)
        what = busiest->engine == Engine::Upload ? "Uploads" : "Downloads";
    return paceNote(evidence, what,
                    {.text = text + '.', .operations = std::move(copies), .remedies = {{{"streams", "4"}}}});
}

std::optional<Finding> kernelBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = dominantEngine(evidence);
    if (!busiest || busiest->engine != Engine::Compute)
        return std::nullopt;
    const std::vector<OpId> copies = evidence.linkCopies();
    if (copies.empty() && !evidence.isCapture())
        return std::nullopt;
    std::string text = fmt::format(
        "Kernels run for {} of {} ({})", formatPercent(evidence.shareOf(busiest->busy)),
        evidence.isCapture() ? "the GPU's working time" : "the time", formatDuration(busiest->busy));
    const Nanoseconds exposed = evidence.timeOf(copies) - evidence.summary.copyKernelOverlap;
    if (const Nanoseconds saving = std::min(evidence.summary.basis - busiest->busy, exposed); saving > 0)
        text += fmt::format(", so more overlap with copies could save {} at most", formatDuration(saving));
    return paceNote(evidence, "Kernels",
                    {.text = text + '.',
                     .operations = evidence.kernels(),
                     .remedies = {{{"kernel", "tuned"}}, {{"block", "256"}}}});
}

std::optional<Finding> oneCopyEngine(const Evidence& evidence)
{
    if (std::ranges::count(evidence.trace.devices, 1, &TraceDevice::copyEngines) == 0)
        return std::nullopt;
    const auto timeOf = [&](OpKind kind) {
        return evidence.timeOf(evidence.operationsWhere([&](const Operation& each) {
            return each.kind == kind && evidence.trace.device(each.gpu).copyEngines == 1;
        }));
    };
    const Nanoseconds up = timeOf(OpKind::Upload);
    const Nanoseconds down = timeOf(OpKind::Download);
    if (evidence.shareOf(std::min(up, down)) < noticeableShare)
        return std::nullopt;
    return Finding{
        .isWarning = false,
        .title = "One engine copies both ways",
        .text = fmt::format("Uploads ({}) and downloads ({}) take turns on this GPU's only copy engine. Only "
                            "kernels can overlap with them.",
                            formatDuration(up), formatDuration(down)),
        .operations = evidence.linkCopies()};
}

/// Idle time has two ranks. Long pauses after the set-up cost more than whatever sets the pace between them,
/// and pauses in the set-up cost less.
template <bool AmidWork>
std::optional<Finding> idleGpu(const Evidence& evidence)
{
    const GpuActivity& activity = evidence.activity;
    const double idle = evidence.shareOf(activity.idle);
    const Nanoseconds afterSetUp = evidence.summary.spanStart + evidence.summary.span - activity.workStart;
    const Nanoseconds paused = afterSetUp - (activity.active - activity.activeInSetUp);
    const bool pausesAmidWork = ratio(paused, afterSetUp) >= largeShare;
    if (!evidence.isCapture() || idle < largeShare || pausesAmidWork != AmidWork)
        return std::nullopt;
    std::string text = fmt::format("For {} of the span ({}) no GPU has work.", formatPercent(idle),
                                   formatDuration(activity.idle));
    if (activity.pauses > 0) {
        const Interval longest = activity.longestPause;
        text += fmt::format(" The other findings leave out {} of over {}; the longest takes {}, from {}.{}",
                            counted(activity.pauses, "pause"), formatDuration(minPause),
                            formatDuration(longest.length()), formatDuration(longest.start),
                            describeHostDuring(evidence.trace, longest));
    }
    return Finding{.isWarning = false,
                   .title = idle < 0.5 ? "The GPU is often idle" : "The GPU is mostly idle",
                   .text = text,
                   .operations = evidence.operationsThatWaitedFor(CauseKind::Host),
                   .advice =
                       "Where that is set-up, choose a later range or interval to judge the steady work. "
                       "Otherwise issue the GPU's next work before the host turns to its own."};
}

struct Rule {
    std::string_view id;
    /// Rules run and report in rising rank, except that all warnings are reported before the notes.
    int rank;
    Scope scope;
    std::optional<Finding> (*check)(const Evidence& evidence);
};

constexpr std::array rules{
    Rule{"cold-start", 10, Scope::NoPauses, coldStart},
    Rule{"pageable-memory", 20, Scope::NoPauses, pageableMemory},
    Rule{"default-stream", 30, Scope::NoPauses, defaultStream},
    Rule{"host-sync", 40, Scope::NoPauses, hostSync},
    Rule{"issue-order", 50, Scope::NoPauses, issueOrder},
    Rule{"one-stream", 60, Scope::NoPauses, oneStream},
    Rule{"no-overlap", 70, Scope::NoPauses, noOverlap},
    Rule{"tiny-chunks", 80, Scope::NoPauses, tinyChunks},
    Rule{"page-faults", 90, Scope::NoPauses, pageFaults},
    Rule{"low-occupancy", 100, Scope::NoPauses, lowOccupancy},
    Rule{"small-grid", 110, Scope::NoPauses, smallGrid},
    Rule{"link-bound", 130, Scope::NoPausesOrSetUp, linkBound},
    Rule{"kernel-bound", 140, Scope::NoPausesOrSetUp, kernelBound},
    Rule{"one-copy-engine", 150, Scope::NoPausesOrSetUp, oneCopyEngine},
    Rule{"idle-gpu", 120, Scope::Whole, idleGpu</*AmidWork=*/true>},
    Rule{"idle-gpu", 160, Scope::Whole, idleGpu</*AmidWork=*/false>},
};

constexpr auto allIds = [] {
    std::array<std::string_view, rules.size() + 1> ids{raceFindingId};
    std::ranges::transform(rules, ids.begin() + 1, &Rule::id);
    return ids;
}();

} // namespace
} // namespace findings

constexpr std::span<const std::string_view> findingIds = findings::allIds;

void addFindings(const Trace& trace, const Prerequisites& prerequisites, Analysis& analysis,
                 const std::stop_token& stop)
{
    using namespace findings;
    const Evidence whole{trace, analysis, prerequisites, activityOf(trace, prerequisites.startOrder),
                         analysis.summary};
    const std::array byScope{whole, whole.limitedTo(Scope::NoPauses),
                             whole.limitedTo(Scope::NoPausesOrSetUp)};
    auto ranked = rules;
    std::ranges::sort(ranked, {}, &Rule::rank);
    for (const Rule& rule : ranked) {
        throwIfStopped(stop);
        const Evidence& evidence = byScope.at(indexOf(rule.scope));
        std::optional<Finding> finding = rule.check(evidence);
        if (!finding)
            continue;
        finding->id = rule.id;
        if (const Nanoseconds leftOut = evidence.activity.activeInSetUp; evidence.from > 0 && leftOut > 0)
            finding->text +=
                fmt::format(" This leaves out {} of copies that a pause sets apart from the first kernel.",
                            formatDuration(leftOut));
        if (evidence.isCapture() && !finding->advice.empty())
            finding->text += fmt::format(" {}", finding->advice);
        analysis.findings.push_back(std::move(*finding));
    }
    std::ranges::stable_sort(analysis.findings, std::greater<>(), &Finding::isWarning);
}

} // namespace warpline
