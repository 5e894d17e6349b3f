#include "engine/analysis/steps/RangeTotals.h"

#include "engine/analysis/steps/IssueOrder.h"
#include "engine/analysis/steps/Operators.h"
#include "engine/analysis/steps/RangeNames.h"

#include <algorithm>

namespace warpline {
namespace {

struct ThreadRanges {
    /// The time within its NVTX ranges.
    Nanoseconds annotated = 0;
    Nanoseconds annotatedUntil = 0;
    bool runsBackwardPass = false;
};

/// For each thread that works on another's behalf, that other thread.
std::map<HostThread, HostThread> employersOf(const Trace& trace, const std::vector<const HostRange*>& ranges)
{
    std::map<HostThread, ThreadRanges> threads;
    for (const HostRange* range : ranges) {
        ThreadRanges& thread = threads[range->thread];
        if (isOperator(trace, *range)) {
            thread.runsBackwardPass =
                thread.runsBackwardPass || trace.names[range->name].starts_with("autograd::engine");
        } else if (range->end > thread.annotatedUntil) {
            thread.annotated += range->end - std::max(range->start, thread.annotatedUntil);
            thread.annotatedUntil = range->end;
        }
    }
    std::map<ProcessIndex, HostThread> mainThreads;
    for (const auto& [id, thread] : threads) {
        HostThread& mainThread = mainThreads.try_emplace(trace.processOf(id), id).first->second;
        if (thread.annotated > threads.at(mainThread).annotated)
            mainThread = id;
    }
    std::map<HostThread, HostThread> employers;
    for (const HostThread id : IdRange<HostThread>{trace.threads.size()}) {
        const auto mainThread = mainThreads.find(trace.processOf(id));
        const bool isHelper = threads[id].annotated == 0 || threads[id].runsBackwardPass;
        if (isHelper && mainThread != mainThreads.end() && mainThread->second != id)
            employers[id] = mainThread->second;
    }
    return employers;
}

/// What each thread issued. With `employers`, a helper's work also counts as its employer's.
std::map<HostThread, IssueOrder> workOfThreads(const Trace& trace, Interval issued,
                                               const std::map<HostThread, HostThread>& employers)
{
    std::map<HostThread, std::vector<OpId>> operations;
    for (const OpId id : trace.operations.ids()) {
        const Operation& operation = trace.operations[id];
        if (!isSet(operation.hostCall) || operation.kind == OpKind::HostFunction)
            continue;
        const HostCall& call = trace.hostCalls[operation.hostCall];
        if (call.start < issued.start || call.start >= issued.end)
            continue;
        operations[call.thread].push_back(id);
        if (const auto employer = employers.find(call.thread); employer != employers.end())
            operations[employer->second].push_back(id);
    }
    std::map<HostThread, IssueOrder> work;
    for (const auto& [thread, ids] : operations)
        work.try_emplace(thread, trace, ids);
    return work;
}

/// Gives a total for every group, of which those without any of these ranges have a count of 0.
Table<RangeGroupId, RangeTotal> totalsByGroup(const Trace& trace, const RangeGroups& groups,
                                              const std::vector<const HostRange*>& ranges,
                                              const std::map<HostThread, HostThread>& employers)
{
    Table<RangeGroupId, RangeTotal> totals(groups.size());
    if (ranges.empty())
        return totals;
    const Interval covered{ranges.front()->start, std::ranges::max(ranges, {}, &HostRange::end)->end};
    const std::map<HostThread, IssueOrder> work = workOfThreads(trace, covered, employers);
    std::map<std::pair<RangeGroupId, HostThread>, Nanoseconds> countedUntil;
    for (const HostRange* range : ranges) {
        const RangeGroupId group = groups.groupOf(*range);
        RangeTotal& total = totals[group];
        if (total.count == 0)
            total.name = groups.nameOf(group);
        ++total.count;
        total.ranges.push_back(static_cast<std::uint32_t>(range - trace.ranges.data()));
        Nanoseconds& until = countedUntil[{group, range->thread}];
        if (range->end <= until)
            continue;
        const HostRange uncounted{std::max(range->start, until), range->end};
        until = range->end;
        total.hostTime += uncounted.end - uncounted.start;
        if (const auto order = work.find(range->thread); order != work.end()) {
            const Positions issued = order->second.issuedIn(uncounted);
            total.gpuTime += order->second.gpuTime(issued);
            total.operations += static_cast<std::int64_t>(issued.size());
        }
    }
    return totals;
}

void addSelfTimes(const Trace& trace, const RangeGroups& groups, Table<RangeGroupId, RangeTotal>& totals)
{
    const Table<HostCallId, NameId> operators = operatorsOfCalls(trace);
    for (const Operation& each : trace.operations) {
        if (isSet(each.hostCall) && isSet(operators[each.hostCall]) && each.kind != OpKind::HostFunction)
            totals[groups.groupOf({.name = operators[each.hostCall]})].selfGpuTime += each.duration();
    }
}

std::vector<RangeTotal> mostGpuTimeFirst(const Table<RangeGroupId, RangeTotal>& totals)
{
    std::vector<RangeTotal> list;
    std::ranges::copy_if(totals, std::back_inserter(list),
                         [](const RangeTotal& each) { return each.count > 0; });
    std::ranges::stable_sort(list, std::greater<>(), [](const RangeTotal& each) {
        return std::tuple(each.selfGpuTime, each.gpuTime, each.hostTime);
    });
    return list;
}

} // namespace

RangeTotals rangeTotalsOf(const Trace& trace)
{
    const std::vector<const HostRange*> all = outermostFirst(trace);
    std::vector<const HostRange*> ranges;
    std::vector<const HostRange*> operators;
    std::ranges::partition_copy(all, std::back_inserter(operators), std::back_inserter(ranges),
                                [&](const HostRange* range) { return isOperator(trace, *range); });
    const RangeGroups groups(trace);
    Table<RangeGroupId, RangeTotal> operatorTotals = totalsByGroup(trace, groups, operators, {});
    if (!operators.empty())
        addSelfTimes(trace, groups, operatorTotals);
    return {mostGpuTimeFirst(totalsByGroup(trace, groups, ranges, employersOf(trace, all))),
            mostGpuTimeFirst(operatorTotals)};
}

} // namespace warpline
