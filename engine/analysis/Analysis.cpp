#include "engine/analysis/Analysis.h"

#include "engine/analysis/Evidence.h"
#include "engine/base/Progress.h"

#include <algorithm>
#include <fmt/format.h>

namespace warpline {

namespace {

using namespace findings;

/// A capture's shares are of the time outside its pauses.
Evidence withoutPauses(Evidence evidence)
{
    evidence.summary.basis = evidence.summary.span = evidence.stretches.active;
    return evidence;
}

/// Copies that fill the GPU's memory long before the first kernel do not set the pace.
Evidence withoutSetUp(Evidence evidence)
{
    evidence.from = evidence.stretches.workStart;
    evidence.summary.basis -= evidence.stretches.activeBeforeWork;
    if (evidence.stretches.activeBeforeWork == 0)
        return evidence;
    for (const EngineUse& early : summarize(evidence.trace, evidence.from).engines) {
        for (EngineUse& use : evidence.summary.engines)
            use.busy -= use.gpu == early.gpu && use.engine == early.engine ? early.busy : 0;
    }
    return evidence;
}

} // namespace

Analysis analyze(const Trace& trace, const std::stop_token& stop)
{
    Analysis analysis{summarize(trace), mainOccupancy(trace)};
    analysis.totals = totalsOf(trace);
    throwIfStopped(stop);
    const Prerequisites prerequisites = prerequisitesOf(trace);
    throwIfStopped(stop);
    analysis.waits = waitsOf(trace, prerequisites);
    throwIfStopped(stop);
    analysis.criticalPath = criticalPathOf(trace, analysis.waits, prerequisites);
    if (prerequisites.issueOrder.empty())
        return analysis;

    const Evidence whole{trace, analysis, prerequisites, stretchesOf(trace, prerequisites.startOrder),
                         analysis.summary};
    const Evidence active = whole.isCapture() ? withoutPauses(whole) : whole;
    const Evidence working = whole.isCapture() ? withoutSetUp(active) : whole;
    const auto apply = [&](const Evidence& evidence, std::initializer_list<Rule> rules) {
        for (const Rule rule : rules) {
            throwIfStopped(stop);
            std::optional<Finding> finding = rule(evidence);
            if (finding && evidence.from > 0 && evidence.stretches.activeBeforeWork > 0) {
                finding->text += fmt::format(
                    " This leaves out {} of copies that a pause sets apart from the first kernel.",
                    formatDuration(evidence.stretches.activeBeforeWork));
            }
            if (finding && evidence.isCapture() && !finding->advice.empty())
                finding->text += fmt::format(" {}", finding->advice);
            if (finding)
                analysis.findings.push_back(std::move(*finding));
        }
    };
    apply(active, {coldStart, pageableMemory, defaultStream, hostSync, issueOrder, oneStream, noOverlap,
                   tinyChunks, pageFaults, lowOccupancy, smallGrid});
    const bool idleLeads = idlesAmidWork(whole);
    if (idleLeads)
        apply(whole, {idleGpu});
    apply(working, {linkBound, kernelBound, oneCopyEngine});
    if (!idleLeads)
        apply(whole, {idleGpu});
    std::stable_partition(analysis.findings.begin(), analysis.findings.end(),
                          [](const Finding& finding) { return finding.isWarning; });
    return analysis;
}

} // namespace warpline
