#include "engine/analysis/steps/Comparison.h"

#include "engine/analysis/steps/RangeNames.h"
#include "engine/analysis/steps/Steps.h"

#include <algorithm>

namespace warpline {
namespace {

bool standsForItsSteps(const Result& result)
{
    return result.steps != nullptr && result.steps->median > 0 &&
           (!result.part || result.part->focus == result.steps->steady);
}

bool areWithin(double share, double a, double b)
{
    return a > 0 && std::abs(a - b) <= share * std::max(a, b);
}

std::vector<WorkPerStep> wholeWorkOf(const Result& result)
{
    std::vector<WorkPerStep> work;
    for (const Grouping grouping : {Grouping::Kernels, Grouping::Copies}) {
        for (const Total& total : result.analysis.totals.at(indexOf(grouping)))
            work.push_back(
                {total.name, static_cast<double>(total.count), total.time, grouping == Grouping::Kernels});
    }
    return work;
}

} // namespace

bool comparesByStep(const Result& result, const Result& baseline)
{
    if (!standsForItsSteps(result) || !standsForItsSteps(baseline))
        return false;
    const Steps& now = *result.steps;
    const Steps& before = *baseline.steps;
    if (now.source == StepSource::ProfilerStep && before.source == StepSource::ProfilerStep)
        return true;
    if (areWithin(0.1, now.threadsPerStep, before.threadsPerStep))
        return true;
    // One job in 4 chunks and in 8 has steps of the same name, which are not the same work.
    const auto count = static_cast<double>(now.list.size());
    const auto countBefore = static_cast<double>(before.list.size());
    if (areWithin(0.05, now.threadsPerStep * count, before.threadsPerStep * countBefore))
        return false;
    const bool haveOneName = now.source == StepSource::Range && before.source == StepSource::Range &&
                             withoutNumbers(now.name) == withoutNumbers(before.name);
    return haveOneName || (now.source == before.source && now.list.size() == before.list.size());
}

Comparison compareRuns(const Result& result, const Result& baseline)
{
    Comparison comparison{comparesByStep(result, baseline)};
    std::map<std::pair<bool, std::string>, WorkChange> rows;
    const auto add = [&](const Result& side, double WorkChange::*count, Nanoseconds WorkChange::*time) {
        for (const WorkPerStep& work : comparison.isByStep ? side.steps->work : wholeWorkOf(side)) {
            WorkChange& row = rows[{work.isKernel, work.name}];
            row.name = work.name;
            row.isKernel = work.isKernel;
            row.*count += work.count;
            row.*time += work.time;
        }
    };
    add(baseline, &WorkChange::baselineCount, &WorkChange::baselineTime);
    add(result, &WorkChange::count, &WorkChange::time);

    std::vector<std::string_view> names;
    for (const auto& [key, row] : rows) {
        names.push_back(key.second);
        comparison.work.push_back(row);
    }
    constexpr std::size_t maxLabelBytes = 50;
    const std::vector<std::string> labels = distinctKernelNames(names, maxLabelBytes);
    for (std::size_t i = 0; i < labels.size(); ++i)
        comparison.work[i].label = labels[i];
    std::ranges::stable_sort(comparison.work, std::greater<>(),
                             [](const WorkChange& each) { return std::abs(each.change()); });
    return comparison;
}

} // namespace warpline
