#include "engine/analysis/Rules.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// What sets the pace.
namespace warpline::findings {
namespace {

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

/// Idle time has two ranks. Long pauses after the set-up cost more than whatever sets the pace between them,
/// and pauses in the set-up cost less.
std::optional<Finding> idleGpu(const Evidence& evidence, bool amidWork)
{
    const GpuActivity& activity = evidence.activity;
    const double idle = evidence.shareOf(activity.idle);
    const Nanoseconds afterSetUp = evidence.summary.spanStart + evidence.summary.span - activity.workStart;
    const Nanoseconds paused = afterSetUp - (activity.active - activity.activeInSetUp);
    const bool pausesAmidWork = ratio(paused, afterSetUp) >= largeShare;
    if (!evidence.isCapture() || idle < largeShare || pausesAmidWork != amidWork)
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

} // namespace

std::optional<Finding> linkBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = dominantEngine(evidence);
    if (!busiest || busiest->engine == Engine::OnDevice || busiest->engine == Engine::Other)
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
                    share, evidence.isWholeProgram() ? "the GPU's working time" : "the run",
                    formatBytes(bytes), ratio(bytes, busiest->busy));
    if (const Nanoseconds saving = evidence.summary.basis - busiest->busy; saving > 0)
        text += fmt::format(", so more overlap could save {} at most", formatDuration(saving));
    std::string what = "Copies";
    if (busiest->engine == Engine::Peer)
        what = "Peer copies";
    else if (busiest->engine != Engine::Copy)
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
    if (copies.empty() && !evidence.isWholeProgram())
        return std::nullopt;
    std::string text = fmt::format(
        "Kernels run for {} of {} ({})", formatPercent(evidence.shareOf(busiest->busy)),
        evidence.isWholeProgram() ? "the GPU's working time" : "the time", formatDuration(busiest->busy));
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

std::optional<Finding> idleAmidWork(const Evidence& evidence)
{
    return idleGpu(evidence, /*amidWork=*/true);
}

std::optional<Finding> idleInSetUp(const Evidence& evidence)
{
    return idleGpu(evidence, /*amidWork=*/false);
}

} // namespace warpline::findings
