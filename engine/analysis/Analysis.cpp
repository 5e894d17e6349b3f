#include "engine/analysis/Analysis.h"

#include "engine/base/Progress.h"

namespace warpline {

Analysis analyze(const Trace& trace, const std::stop_token& stop)
{
    Analysis analysis{
        .summary = summarize(trace), .occupancy = mainOccupancy(trace), .totals = totalsOf(trace)};
    throwIfStopped(stop);
    const Prerequisites prerequisites = prerequisitesOf(trace);
    throwIfStopped(stop);
    analysis.waits = waitsOf(trace, prerequisites);
    if (prerequisites.issueOrder.empty())
        return analysis;
    throwIfStopped(stop);
    analysis.criticalPath = criticalPathOf(trace, analysis.waits, prerequisites);
    addFindings(trace, prerequisites, analysis, stop);
    return analysis;
}

} // namespace warpline
