#include "engine/analysis/findings/HostContext.h"
#include "engine/analysis/findings/Rules.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// Why a whole program leaves the GPU without work.
namespace warpline::findings {
namespace {

/// Whether the thread waited for the GPU since it last issued work. The gap after that is the wait's fault.
bool followsWait(const Evidence& evidence, HostCallId launch)
{
    constexpr std::size_t maxCallsBack = 64;
    const Trace& trace = evidence.trace;
    const std::size_t first = indexOf(launch) - std::min(indexOf(launch), maxCallsBack);
    for (std::size_t i = indexOf(launch); i-- > first;) {
        const auto id = idAt<HostCallId>(i);
        const HostCall& call = trace.hostCalls[id];
        if (call.thread != trace.hostCalls[launch].thread)
            continue;
        if (isSync(call.role) || evidence.prerequisites.hostWaits[id].hold != Hold::Nothing)
            return true;
        if (call.role == CallRole::Work)
            return false;
    }
    return false;
}

/// The short pauses in which the GPU had run out of work, and waited for the host's next launch.
struct LaunchGaps {
    std::vector<OpId> launches;
    Nanoseconds time = 0;
    Nanoseconds withoutCalls = 0;
};

LaunchGaps launchGapsOf(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    const std::vector<bool> launchesGraph = namesContaining(trace, "GraphLaunch");
    LaunchGaps gaps;
    for (const Pause& pause : evidence.pauses) {
        const Operation& next = trace.operations[pause.next];
        const bool isLaunch =
            next.kind == OpKind::Kernel || next.kind == OpKind::Memset || next.kind == OpKind::DeviceCopy;
        if (!isLaunch || pause.time.length() > minPause ||
            evidence.analysis.waits[pause.next].cause != CauseKind::Host)
            continue;
        if (!isSet(next.hostCall))
            gaps.withoutCalls += pause.time.length();
        else if (launchesGraph[indexOf(trace.hostCalls[next.hostCall].name)] ||
                 followsWait(evidence, next.hostCall))
            continue;
        gaps.launches.push_back(pause.next);
        gaps.time += pause.time.length();
    }
    return gaps;
}

/// Says where most of the idle time lies: in which ranges, and with which cause.
std::string describeIdleTime(const Evidence& evidence)
{
    const IdleTotals& totals = evidence.analysis.idle;
    const Nanoseconds idle = evidence.analysis.breakdown[Activity::Idle];
    std::string text = fmt::format("No GPU has work for {} of the span ({}).",
                                   formatPercent(ratio(idle, evidence.summary.span)), formatDuration(idle));
    if (!totals.byRange.empty() && ratio(totals.byRange.front().time, idle) >= largeShare) {
        const IdleTotal& range = totals.byRange.front();
        const std::string name = shortened(range.name, 60);
        text +=
            fmt::format(" Of that, {} lie in {}.", formatDuration(range.time),
                        range.count == 1 ? fmt::format("the range “{}”", name)
                                         : fmt::format("the {} “{}” ranges", withCommas(range.count), name));
    }
    const IdleTotal& cause = totals.byCause.front();
    return text + fmt::format(" The largest cause is {}, with {}.", cause.name, formatDuration(cause.time));
}

std::string_view adviceOnIdleTime(const Evidence& evidence, bool isAmidWork)
{
    if (!isAmidWork)
        return "Pauses that do not repeat are usually set-up. Choose a range or an interval to judge the "
               "steady "
               "work alone.";
    const IdleTotals& totals = evidence.analysis.idle;
    if (!totals.byRange.empty() && contains(totals.byRange.front().name, "DataLoader"))
        return "Give the DataLoader more workers, so that it has the next batch ready.";
    switch (*totals.byCause.front().cause) {
    case IdleCause::HostCode:
        return "Do that work while the GPU is busy: issue the GPU's next work first, or use another thread.";
    case IdleCause::Allocating: return "Allocate once, before the work.";
    case IdleCause::ProbablyHost: return "A capture that has the host's calls would show what the host does.";
    case IdleCause::Launching:
    case IdleCause::Handover: return "Give the GPU more work in each launch.";
    default: return {};
    }
}

} // namespace

std::optional<Finding> launchBound(const Evidence& evidence)
{
    constexpr std::int64_t minGaps = 16;
    if (!evidence.isWholeProgram())
        return std::nullopt;
    LaunchGaps gaps = launchGapsOf(evidence);
    const std::int64_t count = std::ssize(gaps.launches);
    if (count < minGaps || evidence.shareOf(gaps.time) < noticeableShare / 2)
        return std::nullopt;
    const bool isProbable = gaps.withoutCalls > gaps.time / 2;
    const std::string text = fmt::format(
        "The GPU ran out of work {} times and {}waited for the next launch, for {} in all. Such a gap "
        "takes {} on average, and the work that follows it {}.",
        withCommas(count), isProbable ? "probably " : "", formatDuration(gaps.time),
        formatDuration(gaps.time / count), formatDuration(evidence.timeOf(gaps.launches) / count));
    return Finding{
        .title = isProbable ? "The host probably launches too slowly" : "The host launches too slowly",
        .text = text,
        .operations = std::move(gaps.launches),
        .advice = isOfPyTorch(evidence.trace)
                      ? "Launch each step as a CUDA graph, with torch.cuda.graph or "
                        "torch.compile(mode=\"reduce-overhead\"), or use larger batches."
                      : "Launch the kernels as a CUDA graph, or fuse them into fewer, larger ones.",
        .changes = {{ChangeKind::Graph}},
        .maxGain = gaps.time};
}

std::optional<Finding> idleGpu(const Evidence& evidence)
{
    const Analysis& analysis = evidence.analysis;
    const Nanoseconds idle = analysis.breakdown[Activity::Idle];
    if (!evidence.isCapture() || evidence.shareOf(idle) < noticeableShare)
        return std::nullopt;
    const auto launches = std::ranges::find(analysis.findings, "launch-bound", &Finding::id);
    if (launches != analysis.findings.end() && *launches->maxGain > idle / 2)
        return std::nullopt;
    const Pause longest =
        std::ranges::max(evidence.pauses, {}, [](const Pause& each) { return each.time.length(); });
    const Nanoseconds amidWork = evidence.idleAmidWork();
    const bool isAmidWork = ratio(amidWork, analysis.workingTime) >= noticeableShare && amidWork > idle / 2;
    Finding finding{
        .isWarning = false,
        .title = evidence.shareOf(idle) < 0.5 ? "The GPU is often idle" : "The GPU is mostly idle",
        .text = describeIdleTime(evidence) + fmt::format(" The longest pause takes {}.{}",
                                                         formatDuration(longest.time.length()),
                                                         describeHostDuring(evidence.trace, longest)),
        .operations = {longest.next},
        .advice = adviceOnIdleTime(evidence, isAmidWork),
        .pause = longest.time};
    // The gaps between queued operations are the GPU's own.
    if (isAmidWork)
        finding.maxGain = amidWork - std::min(amidWork, analysis.idle.timeOf(IdleCause::Handover));
    return finding;
}

} // namespace warpline::findings
