#include "engine/analysis/steps/Comparison.h"
#include "engine/analysis/steps/RangeTotals.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/reports/steps/StepsReport.h"

#include <nlohmann/json.hpp>

namespace warpline::json {
namespace {

using Json = nlohmann::ordered_json;

/// A capture can have hundreds of thousands of steps.
constexpr std::size_t maxListedSteps = 1000;

Json stepEntry(const Trace& trace, const Steps& steps, std::size_t index)
{
    const TraceStep& step = steps.list[index];
    return {{"step", index + 1},
            {"label", labelOfStep(trace, steps, index)},
            {"length_ns", step.length},
            {"start_ns", step.work.start},
            {"end_ns", step.work.end},
            {"gpu_ns", step.gpuTime},
            {"operations", step.operations},
            {"outlier", step.isOutlier}};
}

Json stepsEntry(const Trace& trace, const Steps& steps)
{
    constexpr std::array sources{"none", "profiler-step", "range", "kernel-sequence"};
    Json list = Json::array();
    Json outliers = Json::array();
    for (std::size_t i = 0; i < steps.list.size(); ++i) {
        if (list.size() < maxListedSteps)
            list.push_back(stepEntry(trace, steps, i));
        if (steps.list[i].isOutlier && outliers.size() < maxListedSteps)
            outliers.push_back(stepEntry(trace, steps, i));
    }
    return {{"found_by", sources.at(indexOf(steps.source))},
            {"name", steps.name},
            {"count", steps.list.size()},
            {"median_ns", steps.median},
            {"typical", stepEntry(trace, steps, steps.typical)},
            {"outliers", std::move(outliers)},
            {"list", std::move(list)}};
}

Json rangeEntries(const std::vector<RangeTotal>& totals, bool hasSelfTime)
{
    Json entries = Json::array();
    for (const RangeTotal& total : totals) {
        Json& entry = entries.emplace_back(Json{{"name", total.name},
                                                {"count", total.count},
                                                {"host_ns", total.hostTime},
                                                {"gpu_ns", total.gpuTime},
                                                {"operations", total.operations}});
        if (hasSelfTime)
            entry["self_gpu_ns"] = total.selfGpuTime;
    }
    return entries;
}

} // namespace

void addSteps(const Result& result, Json& object)
{
    if (result.steps == nullptr)
        return;
    const Trace& trace = result.run->trace;
    const Steps& steps = *result.steps;
    object["steps"] = steps.list.empty() ? Json() : stepsEntry(trace, steps);
    object["steady"] = nullptr;
    if (steps.steady)
        object["steady"] = {{"text", describe(trace, *steps.steady)},
                            {"start_ns", steps.steadyWork.start},
                            {"end_ns", steps.steadyWork.end}};
}

void addRangeTotals(const Result& result, Json& object)
{
    const RangeTotals noRanges;
    const RangeTotals& totals = result.rangeTotals != nullptr ? *result.rangeTotals : noRanges;
    object["by_range_group"] = rangeEntries(totals.ranges, false);
    object["by_operator"] = rangeEntries(totals.operators, true);
}

void addComparison(const Result& result, const Result& baseline, Json& object)
{
    const Comparison comparison = compareRuns(result, baseline);
    Json kernels = Json::array();
    Json copies = Json::array();
    for (const WorkChange& row : comparison.work) {
        Json& list = row.isKernel ? kernels : copies;
        list.push_back({{"name", row.name},
                        {"label", row.label},
                        {"baseline_count", row.baselineCount},
                        {"count", row.count},
                        {"baseline_ns", row.baselineTime},
                        {"ns", row.time},
                        {"change_ns", row.change()}});
    }
    object["comparison"] = {
        {"by_step", comparison.isByStep}, {"kernels", std::move(kernels)}, {"copies", std::move(copies)}};
}

} // namespace warpline::json
