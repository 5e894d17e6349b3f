#include "engine/analysis/steps/SteadyWork.h"

#include "engine/analysis/steps/IssueOrder.h"
#include "engine/base/Sorting.h"

#include <algorithm>

namespace warpline {
namespace {

/// A step or a gap that is this many times the median parts the steady steps from the rest.
constexpr Nanoseconds pauseInSteps = 10;
/// Without steps, a pause is longer than this and than all the GPU's work.
constexpr Nanoseconds minPause = 2 * millisecond;
constexpr std::size_t minStepsToTrim = 5;
/// Steady work that covers this much of the span is no part worth looking at alone.
constexpr double shareThatIsAll = 0.98;

Nanoseconds spanOfWork(const Trace& trace)
{
    Interval span{std::numeric_limits<Nanoseconds>::max(), 0};
    for (const Operation& each : trace.operations)
        span = {std::min(span.start, each.start), std::max(span.end, each.end)};
    return span.length();
}

/// The most steps in a row that have no long pause among them, less the outliers at both ends.
Positions steadySteps(const Steps& steps)
{
    const std::vector<TraceStep>& list = steps.list;
    const auto isLong = [&](Nanoseconds time) { return time / pauseInSteps > steps.median; };
    // A few repeats of a sequence may be the chunks of one job, and too few to call any of them a warm-up.
    const bool keepsAll = steps.source == StepSource::KernelSequence && list.size() < minStepsToTrim;
    Positions best;
    // The present stretch of steady steps. It is empty after a pause.
    Positions stretch;
    for (std::size_t i = 0; i < list.size(); ++i) {
        if (i > 0 && isLong(std::max(list[i].length, list[i].work.start - list[i - 1].work.end)))
            stretch = {};
        // A sequence's length holds the pause before it, which does not make its own work unsteady.
        const bool onlyFollowsPause = stretch.size() == 0 && i > 0 && i + 1 < list.size() &&
                                      !list[i].focus.range &&
                                      list[i].work.length() <= list[i + 1].work.length() + steps.median;
        if (list[i].isOutlier && !onlyFollowsPause && (!keepsAll || isLong(list[i].length)))
            continue;
        stretch = {stretch.size() == 0 ? i : stretch.first, i + 1};
        if (stretch.size() >= best.size())
            best = stretch;
    }
    return best;
}

} // namespace

void findSteadyPart(const Trace& trace, bool hasOtherProcesses, Steps& steps)
{
    const Positions steady = steadySteps(steps);
    steps.firstSteady = steady.first;
    steps.endOfSteady = steady.end;
    steps.typical = steady.first;
    steps.steadyWork = steps.list[steady.first].work;
    const auto distance = [&](std::size_t i) { return std::abs(steps.list[i].length - steps.median); };
    for (std::size_t i = steady.first; i < steady.end; ++i) {
        const Interval& work = steps.list[i].work;
        steps.steadyWork = {std::min(steps.steadyWork.start, work.start),
                            std::max(steps.steadyWork.end, work.end)};
        if (distance(i) < distance(steps.typical))
            steps.typical = i;
    }
    if (ratio(steps.steadyWork.length(), spanOfWork(trace)) >= shareThatIsAll)
        return;
    const Focus& first = steps.list[steady.first].focus;
    // A range would leave out the other processes.
    if (first.range && !hasOtherProcesses)
        steps.steady = Focus{{first.time.start, steps.list[steady.end - 1].focus.time.end}, first.range};
    else if (first.range)
        steps.steady = Focus{steps.steadyWork};
    else
        steps.steady = Focus{{std::min(first.time.start, steps.steadyWork.start), steps.steadyWork.end}};
}

Steps withoutSteps(const Trace& trace)
{
    std::vector<const Operation*> operations;
    Nanoseconds pause = 0;
    for (const Operation& each : trace.operations) {
        operations.push_back(&each);
        pause += each.duration();
    }
    pause = std::max(pause, minPause);
    sortBy(operations, &Operation::start);

    struct Stretch {
        Interval time;
        Nanoseconds kernelTime = 0;
        /// When the first of its operations was issued.
        Nanoseconds issued = 0;
    };
    std::vector<Stretch> stretches;
    for (const Operation* each : operations) {
        if (stretches.empty() || each->start - stretches.back().time.end > pause) {
            const Nanoseconds call =
                isSet(each->hostCall) ? trace.hostCalls[each->hostCall].start : each->start;
            stretches.push_back(
                {{each->start, each->end}, 0, std::clamp(call, each->start - minPause, each->start)});
        }
        stretches.back().time.end = std::max(stretches.back().time.end, each->end);
        if (engineOf(each->kind, 1) == Engine::Compute)
            stretches.back().kernelTime += each->duration();
    }
    if (stretches.empty())
        return {};
    const Nanoseconds most = std::ranges::max(stretches, {}, &Stretch::kernelTime).kernelTime;
    if (stretches.size() == 1 || most == 0)
        return {.steadyWork = {stretches.front().time.start, stretches.back().time.end}};
    // A warm-up takes a little longer than the run that follows it.
    const auto best = std::find_if(stretches.rbegin(), stretches.rend(),
                                   [&](const Stretch& each) { return each.kernelTime >= most - most / 5; });
    return {.steady = Focus{{best->issued, best->time.end}}, .steadyWork = best->time};
}

} // namespace warpline
