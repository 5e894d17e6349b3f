#include "engine/analysis/steps/FoundSteps.h"
#include "engine/analysis/steps/RangeNames.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

/// A step's ranges issue this much of the GPU time between the first of them and the last. A phase of a step,
/// such as the backward pass, issues less.
constexpr double minShareAmongThem = 0.8;
/// They also issue this much of the whole, by time or by count. The rest may be set-up.
constexpr double minShareOfWhole = 0.3;

/// How well a name says "step": ProfilerStep best, then words such as "iteration", then any other.
int rankOfStepName(std::string_view name)
{
    if (name.starts_with("ProfilerStep"))
        return 2;
    const std::string lower = lowerCase(name);
    const auto isInName = [&](const char* word) { return contains(lower, word); };
    return std::ranges::any_of(std::array{"step", "iter", "batch", "frame"}, isInName) ? 1 : 0;
}

bool couldBeSteps(const FoundSteps& repeats, const IssueOrder& order)
{
    const int rank = rankOfStepName(repeats.name);
    if (rank == 2)
        return true;
    if (std::ssize(repeats.list) < 3 - rank)
        return false;
    Nanoseconds time = 0;
    std::size_t count = 0;
    for (const FoundStep& each : repeats.list) {
        time += order.gpuTime(each.positions);
        count += each.positions.size();
    }
    const Positions among{repeats.list.front().positions.first, repeats.list.back().positions.end};
    const double shareOfWhole = std::max(ratio(time, order.gpuTime({0, order.size()})),
                                         static_cast<double>(count) / static_cast<double>(order.size()));
    return ratio(time, order.gpuTime(among)) >= minShareAmongThem && shareOfWhole >= minShareOfWhole;
}

} // namespace

FoundSteps repeatingRanges(const Trace& trace, const IssueOrder& order, ProcessIndex process)
{
    const RangeGroups groups(trace);
    std::map<std::pair<RangeGroupId, HostThread>, FoundSteps> candidates;
    for (const HostRange* range : outermostFirst(trace)) {
        if (trace.processOf(range->thread) != process || isOperator(trace, *range))
            continue;
        const Positions issued = order.issuedIn(*range);
        if (issued.size() == 0)
            continue;
        std::vector<FoundStep>& list = candidates[{groups.groupOf(*range), range->thread}].list;
        if (list.empty() || issued.first >= list.back().positions.end)
            list.push_back({issued, static_cast<std::uint32_t>(range - trace.ranges.data())});
    }

    // Of two names that say as much, the one with fewer ranges holds the other, as a step holds its layers.
    const auto merit = [](const FoundSteps& each) {
        return std::pair(rankOfStepName(each.name), -std::ssize(each.list));
    };
    FoundSteps best;
    for (auto& [key, candidate] : candidates) {
        candidate.name = groups.nameOf(key.first);
        if (couldBeSteps(candidate, order) && (best.list.empty() || merit(candidate) > merit(best)))
            best = std::move(candidate);
    }
    if (!best.list.empty())
        best.source = rankOfStepName(best.name) == 2 ? StepSource::ProfilerStep : StepSource::Range;
    return best;
}

} // namespace warpline
