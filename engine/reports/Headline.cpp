#include "engine/reports/Headline.h"

#include "engine/analysis/SourceLines.h"
#include "engine/analysis/steps/Comparison.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

HeadlineFigure ownProgramTime(const Result& result)
{
    const Run& run = *result.run;
    if (run.trace.operations.empty())
        return {"GPU work", noValue, "no work on the GPU", "The program gave the GPU nothing to do."};
    const bool isMeasured = run.trace.source == Source::Measured;
    return {
        "GPU work", formatDuration(result.analysis.summary.span),
        fmt::format("{} span, of {} in all", isMeasured ? "measured" : "estimated",
                    formatDuration(run.totalTime())),
        isMeasured
            ? "From the first operation's start to the last one's end, in one run."
            : "From the first operation's start to the last one's end. The total adds the calls before and "
              "after, such as allocations. Both are a model's estimates, not measurements."};
}

/// Returns the time that a speed-up compares.
Nanoseconds comparedTime(const Result& timed, const Result& other)
{
    if (comparesByStep(timed, other))
        return timed.steps->median;
    const bool isOfOwnProgram =
        timed.run->sourceProgram() != nullptr || other.run->sourceProgram() != nullptr;
    return isOfOwnProgram && !timed.part ? timed.analysis.summary.span : headlineTime(timed);
}

HeadlineFigure totalTime(const Result& result)
{
    const Run& run = *result.run;
    const std::string value = formatDuration(headlineTime(result));
    const std::string source(nameOf(run.trace.source));
    if (result.part && result.part->focus.range)
        return {"Length", value, source + ", the span of the range's work",
                "From the first start to the last end of what the range issued."};
    if (result.part)
        return {"Length", value, source + ", the part in focus", "The chosen interval."};
    if (run.sourceProgram() != nullptr)
        return ownProgramTime(result);
    if (run.captureFile() != nullptr)
        return {"Span", value, "imported span of GPU work",
                "From the first operation's start to the last one's end."};
    if (run.trace.source != Source::Measured)
        return {"Total time", value, "simulated total",
                "This is the simulator's prediction, not a measurement."};
    if (run.repeatTimes.size() == 1)
        return {"Total time", value, "measured once", "One repeat, timed from end to end."};
    const auto [min, max] = std::ranges::minmax(run.repeatTimes);
    return {
        "Total time", value,
        fmt::format("measured total, {} to {}", formatDuration(min), formatDuration(max)),
        fmt::format("The median and range of {} clean repeats, with no tracing.", run.repeatTimes.size())};
}

HeadlineFigure speedUp(const Result& result, const Result* baseline)
{
    if (baseline == nullptr && result.run->sourceProgram() != nullptr)
        return {"Speed-up", noValue, "speed-up: no baseline",
                "Save a change to the source, and this run becomes the baseline."};
    if (baseline == nullptr) {
        return {"Speed-up", noValue, "speed-up: no baseline",
                "Choose a baseline in the window, or with --baseline KNOB=VALUE."};
    }
    const Run& now = *result.run;
    const Run& before = *baseline->run;
    const std::optional<double> gain = speedUpOf(result, *baseline);
    if (!gain && result.part.has_value() == baseline->part.has_value())
        return {"Speed-up", noValue, "speed-up: nothing to compare", "One of the two has no work."};
    if (!gain)
        return {"Speed-up", noValue, "speed-up: nothing to compare", "Keep the part in focus to compare it."};
    std::string against = "baseline";
    if (before.trace.source != now.trace.source)
        against = fmt::format("{} baseline", nameOf(before.trace.source));
    const bool areScripts = hasSourceText(before.experiment()) && hasSourceText(now.experiment());
    const bool isByStep = comparesByStep(result, *baseline);
    if (isByStep)
        against += ", step for step";
    else if (before.captureFile() != nullptr || now.captureFile() != nullptr)
        against += result.part ? "" : ", by span, pauses included";
    else if (!before.hasKnobs() || !now.hasKnobs())
        against += result.part ? "" : ", by span";
    else if (!sameWork(before.experiment(), now.experiment()))
        against += areScripts ? " script" : ", with other work";
    const std::string explanation = fmt::format(
        "The {} took {} ({} on {}).", isByStep ? "baseline's median step" : "baseline",
        formatDuration(comparedTime(*baseline, result)), nameOf(before.trace.source), before.device.name);
    if (*gain < 0.995)
        return {"Speed-up", fmt::format("{:.2f}×", 1 / *gain), "slower than " + against, explanation};
    const char* verdict = *gain < 1.005 ? "the same as " : "faster than ";
    return {"Speed-up", fmt::format("{:.2f}×", *gain), verdict + against, explanation};
}

HeadlineFigure overlapOrBandwidth(const Result& result)
{
    if (const auto& bandwidth = result.bandwidth) {
        const char* memory = bandwidth->usesSharedMemory ? "shared" : "device";
        const GBps rate = bandwidth->rate;
        return {"Bandwidth", rate < 1e4 ? formatRate(rate) : fmt::format("{:.1f} TB/s", rate / 1e3),
                fmt::format("{} of {} memory's peak", formatPercent(bandwidth->share()), memory),
                fmt::format("The bytes that the threads ask for, over the kernels' time. The peak is {}. "
                            "Caches and broadcasts can beat it.",
                            formatRate(bandwidth->peak))};
    }
    const Summary& summary = result.analysis.summary;
    const auto& operations = result.run->trace.operations;
    if (summary.copyKernelOverlap == 0 && std::ranges::any_of(operations, isMigration, &Operation::kind))
        return {"Overlap", noValue, "overlap: migrations do not count",
                "Overlap counts explicit copies only."};
    if (summary.kernels == 0 || summary.copies == 0)
        return {"Overlap", noValue, "overlap: no copies to hide", "Overlap needs both kernels and copies."};
    if (summary.copyKernelOverlap == 0)
        return {"Overlap", "0%", "of kernel time overlaps copies", "No kernel ran beside a copy."};
    return {
        "Overlap", formatPercent(summary.overlapShare()), "of kernel time overlaps copies",
        fmt::format("A kernel and a copy ran together for {}.", formatDuration(summary.copyKernelOverlap))};
}

HeadlineFigure busiestEngine(const Result& result)
{
    const Summary& summary = result.analysis.summary;
    const std::optional<EngineUse> busiest = summary.busiest();
    if (!busiest)
        return {"Busy", noValue, "busiest engine", "No operation was timed."};
    std::vector<EngineUse> others;
    std::ranges::copy_if(summary.engines, std::back_inserter(others), [&](const EngineUse& use) {
        return use.gpu == busiest->gpu && use.engine != busiest->engine;
    });
    // The caption has room for two more engines, so the least busy go into the explanation.
    constexpr std::size_t maxInCaption = 2;
    if (others.size() > maxInCaption)
        std::ranges::stable_sort(others, std::greater<>(), &EngineUse::busy);
    std::vector<std::string> inCaption;
    std::vector<std::string> rest;
    for (const EngineUse& use : others) {
        (inCaption.size() < maxInCaption ? inCaption : rest)
            .push_back(fmt::format("{} {}", nameOf(use.engine), formatPercent(summary.shareOf(use.busy))));
    }
    const std::string gpu = summary.devices > 1 ? fmt::format(" on GPU {}", busiest->gpu) : "";
    const char* whole = result.run->hasKnobs() ? "run" : "span";
    return {"Busy", formatPercent(summary.shareOf(busiest->busy)),
            fmt::format("{} engine busy{} ({})", nameOf(busiest->engine), gpu, joined(inCaption, ", ")),
            fmt::format("The share of the {} in which an engine had work.{}", result.part ? "part" : whole,
                        rest.empty() ? "" : fmt::format(" Other engines: {}.", joined(rest, ", ")))};
}

HeadlineFigure occupancy(const Result& result)
{
    const Analysis& analysis = result.analysis;
    std::string caption = "theoretical occupancy";
    if (!analysis.occupancy && analysis.summary.kernels == 0)
        return {"Occupancy", noValue, caption, "No kernel ran."};
    if (!analysis.occupancy)
        return {"Occupancy", noValue, caption, "The file lacks the launch sizes or the GPU's limits."};
    const Occupancy& computed = analysis.occupancy->occupancy;
    if (result.blocks)
        caption +=
            fmt::format(", {} achieved{}",
                        formatPercent(result.blocks->achievedOccupancy(result.run->device.architecture())),
                        result.run->trace.source == Source::Measured ? "" : " in simulation");
    // A person's own kernel may be named by any word.
    const std::string kernel = (result.run->sourceProgram() != nullptr ? "kernel " : "") +
                               shortKernelName(analysis.occupancy->kernel);
    return {"Occupancy", formatPercent(computed.share()), caption,
            fmt::format(
                "The share of an SM's warp slots that {} can fill: {}. It does not say how busy the GPU is.",
                kernel, describe(computed))};
}

} // namespace

Nanoseconds headlineTime(const Result& result)
{
    return result.part ? result.analysis.summary.basis : result.run->totalTime();
}

std::optional<double> speedUpOf(const Result& result, const Result& baseline)
{
    const Nanoseconds now = comparedTime(result, baseline);
    const Nanoseconds before = comparedTime(baseline, result);
    const bool areAlike =
        result.part.has_value() == baseline.part.has_value() || comparesByStep(result, baseline);
    if (!areAlike || now == 0 || before == 0)
        return std::nullopt;
    return ratio(before, now);
}

std::vector<HeadlineFigure> headlineOf(const Result& result, const Result* baseline)
{
    return {totalTime(result), speedUp(result, baseline), overlapOrBandwidth(result), busiestEngine(result),
            occupancy(result)};
}

} // namespace warpline
