#include "engine/analysis/steps/Steps.h"

#include "engine/analysis/Totals.h"
#include "engine/analysis/steps/FoundSteps.h"
#include "engine/analysis/steps/RangeNames.h"
#include "engine/analysis/steps/SteadyWork.h"
#include "engine/base/Statistics.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr double outlierShare = 0.1;
constexpr double outlierDeviations = 5;

/// The operations in which steps are looked for.
struct MainWork {
    ProcessIndex process = 0;
    bool hasOtherProcesses = false;
    bool hasCalls = false;
    std::vector<OpId> operations;
};

MainWork mainWorkOf(const Trace& trace)
{
    const auto isQueuedWork = [](const Operation& each) {
        return isSet(each.stream) && !isMigration(each.kind) && each.kind != OpKind::HostFunction;
    };
    Table<StreamId, std::size_t> perStream(trace.streams.size());
    MainWork work;
    for (const Operation& each : trace.operations) {
        if (!isQueuedWork(each))
            continue;
        ++perStream[each.stream];
        work.hasCalls = work.hasCalls || isSet(each.hostCall);
    }
    std::map<ProcessIndex, std::size_t> counts;
    for (const StreamId id : trace.streams.ids()) {
        if (perStream[id] > 0)
            counts[trace.streams[id].process] += perStream[id];
    }
    if (counts.empty())
        return work;
    work.process = std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
    work.hasOtherProcesses = counts.size() > 1;
    // Among operations that have calls, one without was issued before the capture began.
    for (const OpId id : trace.operations.ids()) {
        const Operation& each = trace.operations[id];
        if (isQueuedWork(each) && trace.streams[each.stream].process == work.process &&
            isSet(each.hostCall) == work.hasCalls)
            work.operations.push_back(id);
    }
    return work;
}

/// The latest end of an operation up to this time.
Nanoseconds lastEndBefore(const Trace& trace, Nanoseconds time)
{
    Nanoseconds latest = 0;
    for (const Operation& each : trace.operations) {
        if (each.end <= time && each.start < time)
            latest = std::max(latest, each.end);
    }
    return latest;
}

Interval workAt(const Trace& trace, const IssueOrder& order, Positions positions)
{
    Interval work{std::numeric_limits<Nanoseconds>::max(), 0};
    for (std::size_t i = positions.first; i < positions.end; ++i) {
        const Operation& each = trace.operations[order.operationAt(i)];
        work = {std::min(work.start, each.start), std::max(work.end, each.end)};
    }
    return work;
}

std::vector<TraceStep> measureSteps(const Trace& trace, const IssueOrder& order,
                                    const std::vector<FoundStep>& repeats)
{
    std::vector<TraceStep> steps;
    steps.reserve(repeats.size());
    Nanoseconds previousEnd = 0;
    std::size_t previousPosition = 0;
    for (const FoundStep& repeat : repeats) {
        const Interval work = workAt(trace, order, repeat.positions);
        const Nanoseconds backlogEnd =
            steps.empty()
                ? lastEndBefore(trace, work.start)
                : std::min(workAt(trace, order, {previousPosition, repeat.positions.first}).end, work.start);
        const Nanoseconds issued = std::min(order.issueTimeAt(repeat.positions.first), work.start);
        Focus focus{{std::max({issued, backlogEnd, std::min(previousEnd, work.start)}), work.end}};
        if (repeat.range)
            focus = focusOnRange(trace, *repeat.range);

        // Nothing marks where the host began a sequence, so all the time since the last one is its own.
        Interval own{std::max({focus.time.start, backlogEnd, previousEnd}),
                     std::max(focus.time.end, work.end)};
        if (!repeat.range && !steps.empty())
            own.start = previousEnd;
        // A step that ends before the one before it ran beside that one.
        const Nanoseconds length = own.length() > 0 ? own.length() : work.length();
        steps.push_back({focus, work, length, order.gpuTime(repeat.positions),
                         static_cast<std::uint32_t>(repeat.positions.size())});
        previousEnd = std::max(previousEnd, own.end);
        previousPosition = repeat.positions.end;
    }
    return steps;
}

void markOutliers(Steps& steps)
{
    std::vector<Nanoseconds> values;
    for (const TraceStep& step : steps.list)
        values.push_back(step.length);
    steps.median = std::llround(median(values));
    if (values.size() < 3)
        return;
    for (Nanoseconds& value : values)
        value = std::abs(value - steps.median);
    const double limit =
        std::max(outlierShare * static_cast<double>(steps.median), outlierDeviations * median(values));
    for (std::size_t i = 0; i < values.size(); ++i)
        steps.list[i].isOutlier = static_cast<double>(values[i]) > limit;

    // The first of a pipeline's steps also fills the pipeline, and a first sequence has no gap before it.
    TraceStep& first = steps.list.front();
    const bool fillsPipeline = first.work.end > steps.list[1].work.start &&
                               first.length < steps.list[1].work.length() + steps.median;
    if (fillsPipeline || (steps.source == StepSource::KernelSequence && first.length < steps.median))
        first.isOutlier = false;
}

void addWorkPerStep(const Trace& trace, const IssueOrder& order, const FoundSteps& repeats, Steps& steps)
{
    Table<NameId, WorkPerStep> kernels(trace.names.size());
    std::map<std::pair<OpKind, MemoryKind>, WorkPerStep> copies;
    double counted = 0;
    for (std::size_t step = 0; step < steps.list.size(); ++step) {
        if (steps.list[step].isOutlier)
            continue;
        ++counted;
        for (std::size_t i = repeats.list[step].positions.first; i < repeats.list[step].positions.end; ++i) {
            const Operation& each = trace.operations[order.operationAt(i)];
            const bool isKernel = each.kind == OpKind::Kernel || each.kind == OpKind::Graph;
            WorkPerStep& work =
                isKernel ? kernels[kernelNameOf(trace, each)] : copies[{each.kind, each.memory}];
            if (work.count == 0)
                work = {isKernel ? trace.names[kernelNameOf(trace, each)] : copyGroupOf(each), 0, 0,
                        isKernel};
            ++work.count;
            work.time += each.duration();
            if (isSet(each.shape))
                steps.threadsPerStep += static_cast<double>(trace.shapes[each.shape].grid) *
                                        trace.shapes[each.shape].block.threads;
        }
    }
    const auto addMean = [&](const WorkPerStep& sum) {
        if (sum.count > 0)
            steps.work.push_back({sum.name, sum.count / counted,
                                  std::llround(static_cast<double>(sum.time) / counted), sum.isKernel});
    };
    std::ranges::for_each(kernels, addMean);
    for (const auto& each : copies)
        addMean(each.second);
    steps.threadsPerStep /= counted;
    std::ranges::stable_sort(steps.work, std::greater<>(), &WorkPerStep::time);
}

/// Leaves only the work of one GPU, since threads that each drive their own issue in any order. Returns
/// whether there was any other.
bool keepFirstGpu(const Trace& trace, std::vector<OpId>& operations)
{
    const GpuOrdinal gpu = trace.operations[operations.front()].gpu;
    return std::erase_if(operations, [&](OpId id) { return trace.operations[id].gpu != gpu; }) > 0;
}

} // namespace

Steps findSteps(const Trace& trace)
{
    MainWork mainWork = mainWorkOf(trace);
    if (mainWork.operations.empty())
        return withoutSteps(trace);
    IssueOrder order(trace, mainWork.operations);
    FoundSteps repeats = repeatingRanges(trace, order, mainWork.process);
    if (repeats.list.empty() && keepFirstGpu(trace, mainWork.operations))
        order = IssueOrder(trace, mainWork.operations);
    if (repeats.list.empty())
        repeats = repeatingSequence(trace, order);
    if (repeats.list.empty())
        return withoutSteps(trace);

    Steps steps{repeats.source, repeats.name, measureSteps(trace, order, repeats.list)};
    markOutliers(steps);
    findSteadyPart(trace, mainWork.hasOtherProcesses, steps);
    addWorkPerStep(trace, order, repeats, steps);
    return steps;
}

std::string labelOfStep(const Trace& trace, const Steps& steps, std::size_t index)
{
    if (const std::optional<std::uint32_t> range = steps.list.at(index).focus.range) {
        const std::string_view name = plainRangeName(trace.names[trace.ranges[*range].name]);
        if (name != steps.name || steps.list.size() == 1)
            return shortened(name, 60);
    }
    return "step " + std::to_string(index + 1);
}

} // namespace warpline
