#include "ui/sweep/SweepWords.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"

#include <filesystem>

namespace warpline::ui {
namespace {

/// Lists the good points' indices, the fastest first.
std::vector<std::size_t> rankedPoints(const SweepData& sweep)
{
    std::vector<std::size_t> ranked;
    for (std::size_t i = 0; i < sweep.points.size(); ++i) {
        if (isGood(sweep.points[i]))
            ranked.push_back(i);
    }
    std::ranges::stable_sort(ranked, {}, [&](std::size_t i) { return plottedTime(*sweep.points[i].result); });
    return ranked;
}

/// A knob's label begins with a capital, and a macro's or a let's name is as it was written.
std::string titleInSentence(const SweepData& sweep, const SweepData::Axis& axis)
{
    const bool isAcronym = axis.title.starts_with("GPU");
    return sweep.knobs.empty() || isAcronym ? axis.title
                                            : lowerCase(axis.title.substr(0, 1)) + axis.title.substr(1);
}

bool isVaried(const SweepData& sweep, std::string_view name)
{
    const KnobTexts& settings = sweep.points.front().settings;
    return std::ranges::count(sweep.knobs, name, &Knob::name) > 0 ||
           std::ranges::count(settings, name, &KnobTexts::value_type::first) > 0;
}

std::vector<std::string> fixedKnobsOf(const Experiment& experiment, const SweepData& sweep)
{
    std::vector<std::string> parts;
    for (const script::TopLevelLet& let : letsOf(experiment)) {
        if (let.value && !isVaried(sweep, let.name))
            parts.push_back(let.name + " " + script::writeValue(let.unit, *let.value));
    }
    for (const auto& [knob, value] : experiment.settings()) {
        const bool isUntouchedExtra = knob->group == KnobGroup::More && experiment.isDefault(*knob);
        if (knob != &knobs::workload && knob->type != KnobType::Text && !isUntouchedExtra &&
            !isVaried(sweep, knob->name) && whyIgnored(experiment, *knob).empty())
            parts.push_back(fmt::format("{} {}", knob->name, knob->format(value)));
    }
    return parts;
}

} // namespace

Nanoseconds plottedTime(const Result& result)
{
    return result.run->execution ? result.whole.span : result.run->totalTime();
}

std::optional<Nanoseconds> plottedPrediction(const Result& result)
{
    return result.run->execution ? result.predictedSpan : result.predictedTime;
}

bool isGood(const SweepPoint& point)
{
    return point.result && !hasWrongResult(*point.result->run);
}

std::string nameOfPoint(const SweepData& sweep, std::size_t index)
{
    const SweepPoint& point = sweep.points.at(index);
    std::vector<std::string> parts;
    for (const SweepData::Axis& axis : sweep.axes) {
        parts.push_back(titleInSentence(sweep, axis) + " " + axis.labels.at(index % axis.labels.size()));
        index /= axis.labels.size();
    }
    if (!parts.empty())
        return joined(parts, ", ");
    if (!hasSourceText(point.experiment))
        return fmt::format("{}, block {}", titleOf(point.experiment), point.experiment.number(knobs::block));
    for (const auto& [name, value] : point.settings)
        parts.push_back(fmt::format("{} {}", name, value));
    return joined(parts, ", ");
}

Heading headingOf(const SweepData& sweep)
{
    if (sweep.points.empty())
        return {
            "A sweep runs the same experiment at several values of one or two knobs, and plots the times."};
    const std::vector<std::size_t> ranked = rankedPoints(sweep);
    if (ranked.empty())
        return {"No point of this sweep has a time. Click a point to see why."};
    const Result& fastest = *sweep.points[ranked.front()].result;
    const Nanoseconds shortest = plottedTime(fastest);
    const Nanoseconds longest = plottedTime(*sweep.points[ranked.back()].result);
    const std::string best = nameOfPoint(sweep, ranked.front());
    std::vector<std::string> varied;
    for (const SweepData::Axis& axis : sweep.axes)
        varied.push_back(titleInSentence(sweep, axis));
    std::string sentence = fmt::format("The fastest that the search found: {}.", best);
    if (!varied.empty()) {
        sentence = fmt::format("The time over {}. ", listed(varied, "and"));
        if (longest > shortest)
            sentence += fmt::format("It is shortest at {}.", best);
        else if (ranked.size() > 1)
            sentence += "It is the same at every point.";
    }
    return {std::string(trimmed(sentence)),
            {{"Fastest", formatDuration(shortest),
              fmt::format("fastest, {}", nameOf(fastest.run->trace.source)), best},
             {"Spread", fmt::format("{:.2f}×", ratio(longest, shortest)), "faster than the slowest point",
              nameOfPoint(sweep, ranked.back())}}};
}

std::string notesOn(const SweepData& sweep)
{
    const auto anyResult = [&](auto test) {
        return std::ranges::any_of(
            sweep.points, [&](const SweepPoint& point) { return point.result && test(*point.result); });
    };
    std::vector<std::string> notes;
    if (sweep.axes.size() == 2 && !sweep.points.empty())
        notes.emplace_back("Darker cells are slower. Numbers without a unit are milliseconds.");
    if (sweep.axes.size() != 1 &&
        anyResult([](const Result& result) { return result.predictedTime.has_value(); }))
        notes.emplace_back("Predictions are in brackets.");
    if (anyResult([](const Result& result) { return result.run->execution != nullptr; }))
        notes.emplace_back("Times are spans of the GPU's work.");
    if (anyResult([](const Result& result) { return isSampled(*result.run); }))
        notes.push_back(fmt::format("Some points are sampled. {}", sampledWarning));
    return joined(notes, " ");
}

std::string describeChart(const SweepData& sweep)
{
    if (rankedPoints(sweep).empty())
        return "";
    return std::string(trimmed(headingOf(sweep).sentence + " " + notesOn(sweep)));
}

std::string whereSweepRan(const SweepData& sweep)
{
    for (const SweepPoint& point : sweep.points) {
        if (point.result)
            return capitalized(fmt::format("{} on {}", nameOf(point.result->run->trace.source),
                                           point.result->run->device.name));
    }
    return "";
}

std::string describeFixedSettings(const Request& base, const SweepData& sweep)
{
    std::vector<std::string> parts;
    if (base.source) {
        for (const std::string& file : base.source->files)
            parts.push_back(printable(std::filesystem::path(file).filename().string()));
        for (const std::string& define : base.source->defines) {
            if (!isVaried(sweep, define.substr(0, define.find('='))))
                parts.push_back("-D " + printable(define));
        }
    } else if (hasSourceText(base.experiment)) {
        parts.push_back(titleOf(base.experiment));
    } else {
        parts.push_back("workload " + base.experiment.choice(knobs::workload));
    }
    if (!base.source || base.source->isKernelInPipeline())
        append(parts, fixedKnobsOf(base.experiment, sweep));
    return joined(parts, ", ");
}

} // namespace warpline::ui
