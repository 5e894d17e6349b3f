#include "engine/reports/TextReport.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "engine/gpu/Figures.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/AnalysisReport.h"
#include "engine/reports/CorrelationReport.h"
#include "engine/reports/Csv.h"
#include "engine/reports/Headline.h"
#include "engine/reports/ProgramReport.h"
#include "engine/reports/steps/StepsReport.h"
#include "engine/run/Execution.h"
#include "engine/workloads/Mechanism.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"

namespace warpline::text {
namespace {

constexpr std::size_t lineWidth = 96;

/// The interval that the timeline shows. A whole program's set-up would crowd its GPU work into a corner.
Interval shownInterval(const Result& result)
{
    const Summary& summary = result.analysis.summary;
    const Nanoseconds start = summary.spanStart + (result.part ? result.part->extent.start : 0);
    if (result.part && (!result.part->focus.range || summary.span == 0))
        return result.part->extent;
    if (result.part || !result.run->hasKnobs())
        return {start, start + summary.span};
    return {0, summary.length};
}

std::string totalsTable(Grouping grouping, const std::vector<Total>& totals)
{
    constexpr std::size_t maxRows = 8;
    constexpr std::array<const char*, groupingCount> titles{"Kernels", "Copies", "API calls", "Ranges",
                                                            "Host functions"};
    constexpr std::array<const char*, groupingCount> lastColumns{"occupancy", "moved", "", "", ""};
    std::string text = fmt::format("\n{:<52} {:>9} {:>9} {:>9} {:>9}  {}\n", titles.at(indexOf(grouping)),
                                   "count", "total", "mean", "longest", lastColumns.at(indexOf(grouping)));
    const std::vector<std::string> labels = labelsOf(totals, grouping, 50);
    for (std::size_t i = 0; i < std::min(totals.size(), maxRows); ++i) {
        const Total& total = totals[i];
        std::string last = total.occupancy ? formatPercent(*total.occupancy) : "";
        if (total.bytes > 0)
            last = fmt::format("{}, {:.1f} GB/s", formatBytes(total.bytes), ratio(total.bytes, total.time));
        text += fmt::format("  {:<50} {:>9} {:>9} {:>9} {:>9}  {}\n", labels[i], withCommas(total.count),
                            formatDuration(total.time), formatDuration(total.mean()),
                            formatDuration(total.longest), last);
    }
    if (totals.size() > maxRows)
        text += fmt::format("  and {} more, which --json lists\n", totals.size() - maxRows);
    return text;
}

std::string sideBySide(const Result& result, const Result& baseline)
{
    std::string text =
        fmt::format("\nThe baseline is {}: {} on {}.\n{:<30} {:>12} {:>12}\n", titleOf(*baseline.run),
                    nameOf(baseline.run->trace.source), baseline.run->device.name, "", "baseline", "this");
    const auto line = [&](const char* name, std::int64_t Summary::*figure,
                          std::string (*format)(std::int64_t)) {
        text += fmt::format("  {:<28} {:>12} {:>12}\n", name, format(baseline.analysis.summary.*figure),
                            format(result.analysis.summary.*figure));
    };
    line("Span", &Summary::span, formatDuration);
    line("Kernels", &Summary::kernels, withCommas);
    line("Kernel time", &Summary::kernelTime, formatDuration);
    line("Copies", &Summary::copies, withCommas);
    line("Copy time", &Summary::copyTime, formatDuration);
    line("Kernels beside copies", &Summary::copyKernelOverlap, formatDuration);
    line("Streams", &Summary::streams, withCommas);
    return text;
}

} // namespace

std::string wrapped(std::string_view text, std::size_t indent, std::string_view lead)
{
    std::string result = fmt::format("{:<{}}", lead, indent);
    std::size_t column = indent;
    for (const std::string_view word : split(text, ' ')) {
        if (column > indent && column + 1 + word.size() > lineWidth) {
            result += '\n' + std::string(indent, ' ');
            column = indent;
        } else if (column > indent) {
            result += ' ';
            ++column;
        }
        result += word;
        column += word.size();
    }
    return result + '\n';
}

std::string entry(std::string_view name, std::string_view text)
{
    return wrapped(text, 16, name);
}

std::string runReport(const Result& result, const Result* baseline)
{
    const Run& run = *result.run;
    const bool hasSubjectLine = run.captureFile() == nullptr && describeSubject(run) != titleOf(run);
    std::string text = fmt::format("{}: {} on {}\n{}\n", titleOf(run), nameOf(run.trace.source),
                                   run.whereItRan(), hasSubjectLine ? wrapped(describeSubject(run), 0) : "");
    text += programReport(run);
    if (run.sourceProgram() != nullptr && run.trace.operations.empty())
        return text + entry("Timing", describeTiming(result)) + findingsReport(result);
    if (run.captureFile() != nullptr && run.trace.operations.empty())
        return text + wrapped(describeTiming(result), 0);
    if (!run.trace.operations.empty())
        text += timeline(run.trace, result.analysis.summary, shownInterval(result)) + '\n';
    if (const Summary& summary = result.analysis.summary; run.captureFile() != nullptr) {
        text += entry("GPU work",
                      fmt::format("{} ({}), {} {} ({}) and {}, in {} on {}.",
                                  counted(summary.kernels, "kernel"), formatDuration(summary.kernelTime),
                                  withCommas(summary.copies), summary.copies == 1 ? "copy" : "copies",
                                  formatDuration(summary.copyTime), counted(summary.memsets, "memset"),
                                  counted(summary.streams, "stream"), counted(summary.devices, "GPU")));
    }
    for (const HeadlineFigure& figure : headlineOf(result, baseline)) {
        if (!run.hasKnobs() && baseline == nullptr && figure.name == "Speed-up")
            continue;
        const std::string lead =
            figure.value == noValue ? "" : fmt::format("{} {}. ", figure.value, figure.caption);
        text += entry(figure.name, lead + figure.explanation);
    }
    text += stepsReport(result);
    if (const Summary& summary = result.analysis.summary; summary.hostFunctions > 0)
        text +=
            entry("Host functions", fmt::format("{} for {} in all, which does not count as the GPU's work.",
                                                counted(summary.hostFunctions, "call"),
                                                formatDuration(summary.hostFunctionTime)));
    if (const std::optional<Mechanism> mechanism = mechanismOf(run))
        text += entry("Mechanism", mechanism->text);
    // A person's own program prints what its timers told it.
    if (!run.readings.empty() && run.hasKnobs())
        text += entry("Timers", describeReadings(run));
    if (result.blocks)
        text += entry("Blocks", describeBlocks(*result.blocks, run));
    if (run.hasProgram())
        text += entry("Memory", describeMemory(run) + '.');
    text += entry(run.captureFile() != nullptr ? "Source" : "Timing", describeTiming(result));
    if (const std::string prediction = describePrediction(result); !prediction.empty())
        text += entry("Models", prediction);
    return text + timeReport(result.analysis) + kernelReport(result) + findingsReport(result);
}

std::string totalsReport(const Result& result, const Result* baseline)
{
    std::string text =
        baseline != nullptr ? sideBySide(result, *baseline) + changesReport(result, *baseline) : "";
    for (const Grouping grouping : IdRange<Grouping>{groupingCount}) {
        const std::vector<Total>& totals = result.analysis.totals.at(indexOf(grouping));
        if (grouping == Grouping::Ranges)
            text += rangesReport(result);
        else if (!totals.empty())
            text += totalsTable(grouping, totals);
    }
    return text + idleTables(result.analysis);
}

std::string correlationReport(const Correlation& correlation)
{
    const Run& run = *correlation.run;
    const Trace& theirs = correlation.aligned->trace;
    const Interval both{0, std::max(run.trace.end(), theirs.end())};
    std::string text = fmt::format("{}: run {} on {}\n", titleOf(run), run.id, run.device.name);
    if (run.timing == BarTiming::Events || run.timing == BarTiming::Cupti)
        text += "\nMeasured by Warpline\n" + timeline(run.trace, summarize(run.trace), both);
    text += "\nImported from nsys, on the same clock\n" + timeline(theirs, summarize(theirs), both) + '\n';
    text += entry("Twins", describeMatches(correlation));
    text += entry("Clocks", fmt::format("Aligned on the host calls. The run's 0 is {:.6f} s in the capture.",
                                        ratio(correlation.clock, second)));
    const char* name = "Differences";
    for (const std::string& line : describeDifferences(correlation))
        text += entry(std::exchange(name, ""), line);
    return text;
}

std::string deviceReport(const DeviceList& devices)
{
    std::string text;
    if (devices.gpus.empty() && devices.withoutCode.empty())
        text = wrapped("No GPU. " + devices.whyNoGpu, 0) + '\n';
    for (const Gpu& gpu : devices.withoutCode)
        text += wrapped(gpu.whyNoCode, 0) + '\n';
    for (const Gpu& gpu : devices.gpus) {
        text += fmt::format("GPU {}: {}\n", gpu.ordinal, gpu.profile.name);
        for (const DeviceProperty& property : gpu.properties)
            text += fmt::format("  {:<34}{}\n", property.label, property.text());
        text += '\n';
    }
    text += "Simulated devices, for --device:\n";
    for (const std::string_view name : builtInProfileNames()) {
        const DeviceProfile& profile = builtInProfile(name);
        text += fmt::format("  {:<14} {:<27} {:>4}  {:>3} SMs  {:<14}  {:5.1f} GB/s up ({})\n", name,
                            profile.name, toString(profile.capability), profile.sms,
                            counted(profile.copyEngines, "copy engine"), profile.uploadRate,
                            isMeasured(profile, &DeviceProfile::uploadRate) ? "measured" : "nominal");
    }
    return text;
}

namespace {

bool isOfOwnProgram(const std::vector<SweepPoint>& points)
{
    return !points.empty() && points.front().isOfOwnProgram();
}

/// A person's program has no textbook estimate, and its total includes its allocations.
std::string lastSweepFigure(const SweepPoint& point)
{
    const Result& result = *point.result;
    if (point.isOfOwnProgram())
        return formatDuration(result.whole.span);
    if (const auto& bandwidth = result.bandwidth)
        return fmt::format("{} ({})", formatRate(bandwidth->rate), formatPercent(bandwidth->share()));
    return result.textbookTime ? formatDuration(*result.textbookTime) : "-";
}

std::string sweepWarnings(const Result& result)
{
    std::vector<std::string> warnings;
    if (result.run->failedVerification())
        warnings.emplace_back("WRONG RESULT");
    else if (hasWrongResult(*result.run))
        warnings.push_back(fmt::format("EXIT STATUS {}", result.run->execution->exitStatus));
    if (isSampled(*result.run))
        warnings.emplace_back("sampled (unchecked)");
    for (const Finding& finding : result.analysis.findings) {
        if (finding.isWarning)
            warnings.push_back(finding.id);
    }
    return joined(warnings, " ");
}

/// The CSV cells that only a point of a person's program or of a script's lets has.
std::string programCells(const SweepPoint& point)
{
    std::string text;
    for (const auto& [name, value] : point.settings) {
        if (const auto let = findLet(point.experiment, name); let && let->value)
            text += std::to_string(*let->value) + ',';
        else
            text += (parseDecimal(value, 0) ? value : csvCell(value)) + ',';
    }
    if (point.isOfOwnProgram())
        text += (point.result ? std::to_string(point.result->whole.span) : "") + ',';
    return text;
}

std::string sampledCell(const SweepPoint& point)
{
    if (!point.isOfOwnProgram())
        return "";
    return point.result ? fmt::format(",{}", isSampled(*point.result->run)) : ",";
}

std::string sweepError(const SweepPoint& point)
{
    if (point.result && point.result->run->execution && hasWrongResult(*point.result->run))
        return fmt::format("The program exited with status {}.", point.result->run->execution->exitStatus);
    return point.error;
}

} // namespace

std::string sweepReport(const std::vector<const Knob*>& varied, const std::vector<SweepPoint>& points)
{
    std::string text;
    for (const Knob* knob : varied)
        text += fmt::format("{:<17}", knob->name);
    for (const auto& [name, value] : points.empty() ? KnobTexts() : points.front().settings)
        text += fmt::format("{:<16} ", name);
    const bool isLab = !points.empty() && labOf(points.front().experiment) != nullptr;
    const char* lastHeading = isOfOwnProgram(points) ? "GPU span" : "textbook";
    text += fmt::format("{:>10}  {:<9} {:>10} {:>{}}  {}\n", "total", "source", "predicted",
                        isLab ? "bandwidth (of peak)" : lastHeading, isLab ? 20 : 10, "warnings");
    const auto time = [](std::optional<Nanoseconds> value) { return value ? formatDuration(*value) : "-"; };
    for (const SweepPoint& point : points) {
        for (const Knob* knob : varied)
            text += fmt::format("{:<17}", whyIgnored(point.experiment, *knob).empty()
                                              ? knob->format(point.experiment.value(*knob))
                                              : "-");
        for (const auto& [name, value] : point.settings)
            text += fmt::format("{:<16} ", printable(value));
        if (!point.result) {
            text += "failed: " + point.error + '\n';
            continue;
        }
        const Result& result = *point.result;
        text += fmt::format("{:>10}  {:<9} {:>10} {:>{}}  {}\n", time(result.run->totalTime()),
                            nameOf(result.run->trace.source), time(result.predictedTime),
                            lastSweepFigure(point), isLab ? 20 : 10, sweepWarnings(result));
    }
    const auto predicted = std::ranges::find_if(
        points, [](const SweepPoint& point) { return point.result && point.result->predictedTime; });
    if (predicted != points.end())
        text += fmt::format("The predictions are {}.\n", describe(predicted->result->predictionBasis));
    return text;
}

std::string sweepCsv(const std::vector<const Knob*>& varied, const std::vector<SweepPoint>& points)
{
    std::string text;
    for (const Knob* knob : varied)
        text += fmt::format("{},", knob->name);
    for (const auto& [name, value] : points.empty() ? KnobTexts() : points.front().settings)
        text += csvCell(name) + ',';
    if (isOfOwnProgram(points))
        text += "span_ns,";
    text += "source,device,total_ns,predicted_ns,textbook_ns,verified,knobs,error,bandwidth_gbps";
    text += isOfOwnProgram(points) ? ",sampled\r\n" : "\r\n";
    const auto number = [](std::optional<Nanoseconds> value) { return value ? std::to_string(*value) : ""; };
    for (const SweepPoint& point : points) {
        for (const Knob* knob : varied) {
            // Sizes and times go out as plain bytes and nanoseconds, which a spreadsheet can plot.
            const KnobValue& value = point.experiment.value(*knob);
            const auto* plain = std::get_if<std::int64_t>(&value);
            text += (plain != nullptr ? std::to_string(*plain) : csvCell(knob->format(value))) + ',';
        }
        text += programCells(point);
        const std::string knobs = point.isOfOwnProgram() ? "" : describeKnobs(point.experiment);
        if (point.result) {
            const Run& run = *point.result->run;
            text += fmt::format(
                "{},{},{},{},{},{},", nameOf(run.trace.source), csvCell(run.device.name), run.totalTime(),
                number(point.result->predictedTime), number(point.result->textbookTime),
                run.verification && run.verification->checked > 0 ? fmt::to_string(run.verification->passed())
                                                                  : "");
        } else {
            text += ",,,,,,";
        }
        text += fmt::format("{},{},{}{}\r\n", csvCell(knobs), csvCell(sweepError(point)),
                            point.result && point.result->bandwidth
                                ? fmt::format("{:.1f}", point.result->bandwidth->rate)
                                : "",
                            sampledCell(point));
    }
    return text;
}

} // namespace warpline::text
