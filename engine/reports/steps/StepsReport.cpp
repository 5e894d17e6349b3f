#include "engine/reports/steps/StepsReport.h"

#include "engine/analysis/steps/Comparison.h"
#include "engine/analysis/steps/RangeTotals.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/Text.h"
#include "engine/reports/TextReport.h"

#include <algorithm>
#include <span>

namespace warpline {
namespace {

constexpr std::size_t maxTableRows = 8;
constexpr std::size_t maxNameBytes = 50;

std::string describeOutliers(const Trace& trace, const Steps& steps)
{
    constexpr std::size_t maxNamed = 3;
    std::vector<std::size_t> outliers;
    for (std::size_t i = 0; i < steps.list.size(); ++i) {
        if (steps.list[i].isOutlier)
            outliers.push_back(i);
    }
    if (outliers.empty())
        return "None is an outlier.";
    std::ranges::stable_sort(outliers, std::greater<>(),
                             [&](std::size_t i) { return std::abs(steps.list[i].length - steps.median); });
    std::vector<std::string> names;
    for (const std::size_t i : std::span(outliers).first(std::min(outliers.size(), maxNamed)))
        names.push_back(
            fmt::format("{} ({})", labelOfStep(trace, steps, i), formatDuration(steps.list[i].length)));
    if (outliers.size() > maxNamed)
        names.push_back(withCommas(std::ssize(outliers) - std::ssize(names)) + " more");
    return fmt::format("The {} {}.", outliers.size() == 1 ? "outlier is" : "outliers are",
                       listed(names, "and"));
}

std::string describeSteadyWork(const Result& result)
{
    const Trace& trace = result.run->trace;
    const Steps& steps = *result.steps;
    std::vector<std::string> sentences;
    if (!steps.list.empty()) {
        const TraceStep& step = steps.list[steps.typical];
        sentences.push_back(
            fmt::format("A steady step is {}: {} with {} of GPU time, in {}. --step {} looks at it alone.",
                        labelOfStep(trace, steps, steps.typical), counted(step.operations, "operation"),
                        formatDuration(step.gpuTime), formatDuration(step.length), steps.typical + 1));
    }
    if (steps.steady) {
        sentences.push_back(fmt::format("This report is of the whole file, and --steady limits it to {}.",
                                        describe(trace, *steps.steady)));
    }
    return joined(sentences, " ");
}

std::string moreRows(std::size_t count)
{
    return count > maxTableRows ? fmt::format("  and {} more, which --json lists\n", count - maxTableRows)
                                : "";
}

std::string rangeTable(const char* title, const std::vector<RangeTotal>& totals, bool hasSelfTime)
{
    if (totals.empty())
        return "";
    std::string text = fmt::format("\n{:<52} {:>9} {:>9} {:>9} {:>9}\n", title, "count", "host", "GPU",
                                   hasSelfTime ? "self GPU" : "GPU mean");
    for (const RangeTotal& total : std::span(totals).first(std::min(totals.size(), maxTableRows))) {
        text += fmt::format("  {:<50} {:>9} {:>9} {:>9} {:>9}\n", shortened(total.name, maxNameBytes),
                            withCommas(total.count), formatDuration(total.hostTime),
                            formatDuration(total.gpuTime),
                            formatDuration(hasSelfTime ? total.selfGpuTime : total.gpuTime / total.count));
    }
    return text + moreRows(totals.size());
}

std::string changeRow(const WorkChange& row)
{
    const auto time = [](double count, Nanoseconds total) {
        return count > 0 ? formatDuration(total) : "none";
    };
    const auto count = [](double value) { return fmt::format("{}", std::round(value * 10) / 10); };
    std::string counts = count(row.count);
    if (count(row.baselineCount) != counts)
        counts = count(row.baselineCount) + " to " + counts;
    return fmt::format("  {:<50} {:>9} {:>9} {:>9}  {}\n", row.label,
                       time(row.baselineCount, row.baselineTime), time(row.count, row.time),
                       (row.change() < 0 ? '-' : '+') + formatDuration(std::abs(row.change())), counts);
}

} // namespace

std::string describeSteps(const Trace& trace, const Steps& steps)
{
    if (steps.list.empty())
        return "";
    const std::string name = shortened(steps.name, 60);
    const std::string length = formatDuration(steps.median);
    if (steps.list.size() == 1)
        return fmt::format("1 step, the range “{}”, which takes {}.", name, length);
    const std::string source = steps.source == StepSource::KernelSequence
                                   ? fmt::format("a repeating sequence of launches that holds {}", name)
                                   : fmt::format("the ranges “{}”", name);
    return fmt::format("{}, from {}. The median takes {}. {}", counted(std::ssize(steps.list), "step"),
                       source, length, describeOutliers(trace, steps));
}

std::string text::stepsReport(const Result& result)
{
    if (result.steps == nullptr || (result.part && result.part->focus != result.steps->steady))
        return "";
    std::string text;
    if (!result.steps->list.empty())
        text += entry("Steps", describeSteps(result.run->trace, *result.steps));
    if (const std::string steady = describeSteadyWork(result); !steady.empty() && !result.part)
        text += entry("Steady work", steady);
    return text;
}

std::string text::rangesReport(const Result& result)
{
    if (result.rangeTotals == nullptr)
        return "";
    return rangeTable("Ranges", result.rangeTotals->ranges, false) +
           rangeTable("Operators", result.rangeTotals->operators, true);
}

std::string text::changesReport(const Result& result, const Result& baseline)
{
    const Comparison comparison = compareRuns(result, baseline);
    if (comparison.work.empty())
        return "";
    std::string text;
    if (comparison.isByStep) {
        text = fmt::format("  {:<28} {:>12} {:>12}\n  {:<28} {:>12} {:>12}\n", "Steps",
                           withCommas(std::ssize(baseline.steps->list)),
                           withCommas(std::ssize(result.steps->list)), "Median step",
                           formatDuration(baseline.steps->median), formatDuration(result.steps->median));
    }
    text += fmt::format("\n{:<52} {:>9} {:>9} {:>9}  count\n",
                        comparison.isByStep ? "Changes in a step" : "Changes in all", "baseline", "this",
                        "change");
    for (const WorkChange& row :
         std::span(comparison.work).first(std::min(comparison.work.size(), maxTableRows)))
        text += changeRow(row);
    return text + moreRows(comparison.work.size());
}

} // namespace warpline
