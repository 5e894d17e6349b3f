#include "engine/analysis/Analysis.h"

#include "engine/analysis/findings/Findings.h"
#include "engine/base/Progress.h"

namespace warpline {
namespace {

const Run* sourceOf(const Run& run)
{
    return run.sourceProgram() != nullptr ? &run : nullptr;
}

/// The host's time before the first operation is no part of the span.
void leaveOutSetUp(CriticalPath& path, Nanoseconds spanStart)
{
    Nanoseconds& hostTime = path.byCause[indexOf(CauseKind::Host)];
    const Nanoseconds setUp = std::min(hostTime, spanStart);
    hostTime -= setUp;
    path.length -= setUp;
}

Analysis analyzeInOrder(const Trace& trace, const Run* source, Prerequisites prerequisites,
                        const std::stop_token& stop)
{
    throwIfStopped(stop);
    Analysis analysis{
        .summary = summarize(trace), .occupancy = mainOccupancy(trace), .totals = totalsOf(trace)};
    // A whole program allocates and frees for longer than many a GPU works.
    if (source != nullptr && analysis.summary.span > 0)
        analysis.summary.basis = analysis.summary.span;
    throwIfStopped(stop);
    analysis.waits = waitsOf(trace, prerequisites);
    const auto [breakdown, pauses] = busyAndIdleOf(trace, prerequisites);
    analysis.breakdown = breakdown;
    analysis.idle = idleTotalsOf(trace, pauses, analysis.waits, prerequisites);
    analysis.workingTime = analysis.summary.span;
    if (!prerequisites.issueOrder.empty()) {
        throwIfStopped(stop);
        analysis.criticalPath = criticalPathOf(trace, analysis.waits, prerequisites);
        if (source != nullptr)
            leaveOutSetUp(analysis.criticalPath, analysis.summary.spanStart);
        addFindings(trace, source, prerequisites, pauses, analysis, stop);
    }
    analysis.hostWaits = std::move(prerequisites.hostWaits);
    return analysis;
}

} // namespace

Analysis analyze(const Trace& trace, const std::stop_token& stop)
{
    return analyzeInOrder(trace, nullptr, prerequisitesOf(trace), stop);
}

Analysis analyzePart(const Trace& part, const Run& run, const std::stop_token& stop)
{
    return analyzeInOrder(part, sourceOf(run), prerequisitesOf(part), stop);
}

Analysis analyze(const Run& run, const std::stop_token& stop)
{
    return analyzeInOrder(run.trace, sourceOf(run), prerequisitesOf(run.trace, &run.program), stop);
}

} // namespace warpline
