#include "engine/analysis/findings/Findings.h"

#include "engine/analysis/LineCosts.h"
#include "engine/analysis/SourceLines.h"
#include "engine/analysis/findings/Rules.h"
#include "engine/base/Progress.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace findings {
namespace {

struct Rule {
    std::string_view id;
    /// Rules run in rising rank. That also orders the findings whose gains do not.
    int rank;
    Scope scope;
    std::optional<Finding> (*check)(const Evidence& evidence);
};

constexpr std::array rules{
    Rule{"cold-start", 10, Scope::NoPauses, coldStart},
    Rule{"lazy-loading", 15, Scope::NoPauses, lazyLoading},
    Rule{"pageable-memory", 20, Scope::NoPauses, pageableMemory},
    Rule{"pinning", 25, Scope::NoPauses, pinning},
    Rule{"default-stream", 30, Scope::NoPauses, defaultStream},
    Rule{"host-sync", 40, Scope::NoPauses, hostSync},
    Rule{"implicit-sync", 43, Scope::NoPauses, implicitSync},
    Rule{"host-functions", 46, Scope::NoPauses, hostFunctions},
    Rule{"issue-order", 50, Scope::NoPauses, issueOrder},
    Rule{"one-stream", 60, Scope::NoPauses, oneStream},
    Rule{"small-behind-large", 65, Scope::NoPauses, smallBehindLarge},
    Rule{"no-overlap", 70, Scope::NoPauses, noOverlap},
    Rule{"launch-bound", 75, Scope::NoPauses, launchBound},
    Rule{"tiny-chunks", 80, Scope::NoPauses, tinyChunks},
    Rule{"page-faults", 90, Scope::NoPauses, pageFaults},
    Rule{"low-occupancy", 100, Scope::NoPauses, lowOccupancy},
    Rule{"small-grid", 110, Scope::NoPauses, smallGrid},
    Rule{"full-kernels", 115, Scope::NoPauses, fullKernels},
    Rule{"exposed-communication", 120, Scope::NoPauses, exposedCommunication},
    Rule{"link-bound", 130, Scope::NoPausesOrSetUp, linkBound},
    Rule{"kernel-bound", 140, Scope::NoPausesOrSetUp, kernelBound},
    Rule{"one-copy-engine", 150, Scope::NoPausesOrSetUp, oneCopyEngine},
    Rule{"launch-queue", 155, Scope::NoPauses, launchQueue},
    Rule{idleFindingId, 160, Scope::Whole, idleGpu},
};

constexpr auto allIds = [] {
    constexpr std::array others{raceFindingId,          uncheckedFindingId, outOfBoundsFindingId,
                                kernelFailureFindingId, endingFindingId,    sampledFindingId};
    std::array<std::string_view, others.size() + allWastes.size() + rules.size()> ids;
    auto* next = std::ranges::copy(others, ids.data()).out;
    for (const Waste waste : allWastes)
        *next++ = nameOf(waste);
    std::ranges::transform(rules, next, &Rule::id);
    return ids;
}();

/// Gives a finding about a person's own program its lines, unless its rule has, and names the first few.
void addLines(const Evidence& evidence, Finding& finding)
{
    constexpr std::size_t maxNamed = 4;
    if (finding.locations.empty())
        finding.locations = evidence.locationsOf(finding.operations);
    if (finding.locations.empty())
        return;
    const Run& run = *evidence.source;
    const bool areNumbersEnough =
        finding.locations.size() > 1 && run.execution != nullptr && run.execution->files.size() == 1;
    std::vector<std::string> names;
    for (const SourceLocation& location :
         std::span(finding.locations).first(std::min(finding.locations.size(), maxNamed)))
        names.push_back(areNumbersEnough ? std::to_string(location.line) : describeLocation(run, location));
    if (finding.locations.size() > maxNamed)
        names.emplace_back("others");
    finding.text += fmt::format(" See {}{}.", areNumbersEnough ? "lines " : "", listed(names, "and"));
}

} // namespace
} // namespace findings

constexpr std::span<const std::string_view> findingIds = findings::allIds;

void addFindings(const Trace& trace, const Run* source, const Prerequisites& prerequisites,
                 const std::vector<Pause>& pauses, Analysis& analysis, const std::stop_token& stop)
{
    using namespace findings;
    const GpuActivity activity = activityOf(trace, analysis.summary, pauses);
    analysis.workingTime = activity.working;
    const Evidence whole{trace, analysis, prerequisites, pauses, activity, analysis.summary, 0, source};
    const std::array byScope{whole, whole.limitedTo(Scope::NoPauses),
                             whole.limitedTo(Scope::NoPausesOrSetUp)};
    auto ranked = rules;
    std::ranges::stable_sort(ranked, {}, &Rule::rank);
    for (const Rule& rule : ranked) {
        throwIfStopped(stop);
        const Evidence& evidence = byScope.at(indexOf(rule.scope));
        std::optional<Finding> finding = rule.check(evidence);
        if (!finding)
            continue;
        finding->id = rule.id;
        if (const Nanoseconds leftOut = evidence.activity.activeInSetUp; evidence.from > 0 && leftOut > 0)
            finding->text +=
                fmt::format(" These figures leave out {} of copies in the set-up.", formatDuration(leftOut));
        if (evidence.isWholeProgram() && !finding->advice.empty())
            finding->text += fmt::format(" {}", finding->advice);
        if (!evidence.isWholeProgram())
            finding->changes.clear();
        addLines(evidence, *finding);
        analysis.findings.push_back(std::move(*finding));
    }
    std::ranges::stable_sort(analysis.findings, std::greater<>(), &Finding::isWarning);
}

} // namespace warpline
