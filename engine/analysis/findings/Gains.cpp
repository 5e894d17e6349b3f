#include "engine/analysis/findings/Gains.h"

#include "engine/analysis/findings/Rules.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/analysis/whatif/WhatIf.h"
#include "engine/base/Error.h"
#include "engine/base/Progress.h"
#include "engine/run/EventRecords.h"

#include <algorithm>
#include <numeric>

namespace warpline {
namespace {

/// Whether the program itself marks its steps, so that what comes before them is surely set-up.
bool hasMarkedSteps(const Result& result)
{
    return !result.part && result.steps != nullptr &&
           (result.steps->source == StepSource::ProfilerStep || result.steps->source == StepSource::Range);
}

/// Copies before a loop that the program does not mark may be its real work. Waits there are a warm-up's.
bool areStepsAllThatCounts(const Result& result, const Finding& finding)
{
    const bool hasSteps = !result.part && result.steps != nullptr && result.steps->source != StepSource::None;
    const bool isAboutWaits = finding.id == "host-sync" || finding.id == "implicit-sync";
    return hasMarkedSteps(result) || (hasSteps && isAboutWaits);
}

/// What a program does once, before its steady steps, is no cause for a warning.
void excuseIfInSetUp(Finding& finding, const Trace& trace, Nanoseconds steadyStart)
{
    Nanoseconds all = 0;
    Nanoseconds early = 0;
    for (const OpId id : finding.operations) {
        const Operation& operation = trace.operations[id];
        all += operation.duration();
        early += operation.end <= steadyStart ? operation.duration() : 0;
    }
    if (!finding.isWarning || ratio(early, all) < 0.9)
        return;
    finding.isWarning = false;
    finding.text += " This happens in the set-up, so the steady steps would gain nothing.";
    finding.changes.clear();
    finding.maxGain.reset();
}

/// What is replayed. Where set-up makes long pauses, a change could seem to save those, so the steady work is
/// preferred then.
struct ReplayedPart {
    std::optional<Focus> focus;
    bool hasSetUp = false;
    bool standsForWhole = false;
};

ReplayedPart partToReplay(const Result& result)
{
    const bool hasSetUp = ratio(result.analysis.workingTime, result.analysis.summary.span) < 0.95;
    if (result.part)
        return {result.part->focus, hasSetUp};
    if (hasSetUp && result.steps != nullptr && result.steps->steady)
        return {result.steps->steady, hasSetUp, true};
    return {std::nullopt, hasSetUp};
}

Gain gainOf(const Prediction& prediction, const Finding& finding, const ReplayedPart& part, Nanoseconds whole)
{
    double scale = part.standsForWhole ? std::max(1.0, ratio(whole, prediction.replay)) : 1;
    // What a replay saves beyond the time that the finding shows to be lost comes from the set-up.
    if (part.hasSetUp && prediction.gain() > 0)
        scale = std::min(scale, ratio(std::min(finding.maxGain.value_or(whole), whole), prediction.gain()));
    const auto savedBy = [&](Nanoseconds span) -> Nanoseconds {
        return std::llround(scale * static_cast<double>(std::max<Nanoseconds>(prediction.replay - span, 0)));
    };
    return {Gain::Basis::Replay, savedBy(prediction.predicted), savedBy(prediction.high),
            savedBy(prediction.low), whole};
}

/// Whether the change found nothing to act on, so that the finding's bound tells more than the prediction. A
/// link that is 10% faster than its copies may be no faster than it already is, since both directions share
/// it.
bool missesItsFinding(const Finding& finding, const Gain& gain, bool isPartial)
{
    if (!finding.maxGain)
        return false;
    if (finding.changes.front().kind == ChangeKind::Link)
        return gain.time < *finding.maxGain / 4;
    // Its operations may all lie outside what was replayed.
    return gain.time == 0 && (isPartial || ratio(*finding.maxGain, gain.whole) < minWarningGain);
}

bool awaitsGain(const Finding& finding)
{
    return !finding.changes.empty() && !finding.gain;
}

/// Sets the gains of the findings that await one. Returns whether it set any.
bool predictGains(const Replay& replay, const ReplayedPart& part, Analysis& analysis,
                  const std::stop_token& stop)
{
    bool hasPredicted = false;
    for (Finding& finding : analysis.findings) {
        throwIfStopped(stop);
        if (!awaitsGain(finding))
            continue;
        const auto prediction = attempt([&] { return replay.predict(finding.changes, stop); });
        if (!prediction)
            continue;
        const Gain gain = gainOf(*prediction, finding, part, analysis.workingTime);
        if (missesItsFinding(finding, gain, part.standsForWhole || replay.isSampled()))
            continue;
        setGain(finding, gain);
        hasPredicted = true;
    }
    return hasPredicted;
}

std::string describeReplay(const Run& run, const Replay& replay, const ReplayedPart& part)
{
    std::string text = "The predictions come from a replay in the simulator.";
    if (replay.isSampled())
        text += " The trace is long, so a few stretches were replayed, and their gains scaled up.";
    else if (part.standsForWhole)
        text += " Only the steady work was replayed, and its gains scaled up.";
    if (part.hasSetUp)
        text += " No gain is given as more than the time that its finding shows to be lost.";
    if (run.captureFile() == nullptr)
        return text + " Check that a change leaves the program's results the same.";
    return text +
           " A capture names no buffers, so you must judge whether a change is legal. A profiler slows "
           "launches, so a program that runs without one gains less from saving them.";
}

void replayChanges(Result& result, const std::stop_token& stop)
{
    Analysis& analysis = result.analysis;
    if (std::ranges::none_of(analysis.findings, awaitsGain))
        return;
    const Run& run = *result.run;
    std::vector parts{partToReplay(result)};
    // The whole serves where the steady work is refused, and for findings about what comes before it.
    if (parts.front().standsForWhole)
        parts.push_back({.hasSetUp = true});
    std::string description;
    std::string refusal;
    for (const ReplayedPart& part : parts) {
        if (std::ranges::none_of(analysis.findings, awaitsGain))
            break;
        const Replay replay(run.trace, part.focus, &run.device, Replay::Coverage::Sample, stop);
        refusal = replay.refusal();
        if (refusal.empty() && predictGains(replay, part, analysis, stop) && description.empty())
            description = describeReplay(run, replay, part);
    }
    if (!description.empty())
        analysis.caveats.push_back(description);
    else if (!refusal.empty())
        analysis.caveats.push_back("No gain could be predicted, so those given are upper bounds. " + refusal);
}

void useUpperBound(Finding& finding, Nanoseconds whole)
{
    const Nanoseconds time = std::clamp<Nanoseconds>(*finding.maxGain, 0, whole);
    setGain(finding, {Gain::Basis::UpperBound, time, time, time, whole});
}

/// Idle time is a symptom. It claims a gain only where no warning names its cause, and where it is part of
/// the steps and not of whatever the program does between them.
void weighIdleTime(Result& result)
{
    Analysis& analysis = result.analysis;
    const auto idle = std::ranges::find(analysis.findings, findings::idleFindingId, &Finding::id);
    if (idle == analysis.findings.end() || !idle->maxGain ||
        std::ranges::any_of(analysis.findings, &Finding::isWarning))
        return;
    Nanoseconds inRanges = 0;
    for (const IdleTotal& total : analysis.idle.byRange)
        inRanges += total.time;
    if (hasMarkedSteps(result) && inRanges < *idle->maxGain / 2)
        return;
    idle->isWarning = true;
    useUpperBound(*idle, analysis.workingTime);
}

void addOtherCaveats(Result& result)
{
    Analysis& analysis = result.analysis;
    const Nanoseconds leftOut = analysis.summary.span - analysis.workingTime;
    const bool hasGains =
        std::ranges::any_of(analysis.findings, [](const Finding& each) { return each.gain.has_value(); });
    if (hasGains && ratio(leftOut, analysis.summary.span) >= 0.02)
        analysis.caveats.push_back(fmt::format(
            "Each gain's percentage is of {}: the span less {} of set-up and other one-off pauses.",
            formatDuration(analysis.workingTime), formatDuration(leftOut)));
    const Run& run = *result.run;
    if (run.captureFile() != nullptr && result.whole.streams > result.whole.devices &&
        eventRecordsOf(run.trace).areLacking)
        analysis.caveats.push_back(
            fmt::format("The file lacks event records, so waits between streams are inferred and marked as "
                        "probable. {}",
                        howToCaptureEvents(*run.captureFile())));
}

/// Findings are listed in this order, and within a tier by their gains.
enum class Tier : std::uint8_t { WrongResult, LargeGain, OtherWarning, LostTime, SmallGain, OtherNote };

Tier tierOf(const Finding& finding)
{
    constexpr std::array aboutResults{raceFindingId,          uncheckedFindingId, outOfBoundsFindingId,
                                      kernelFailureFindingId, endingFindingId,    sampledFindingId};
    if (finding.isWarning && std::ranges::count(aboutResults, finding.id) > 0)
        return Tier::WrongResult;
    if (finding.gain)
        return finding.gain->share() >= minWarningGain ? Tier::LargeGain : Tier::SmallGain;
    if (finding.isWarning)
        return Tier::OtherWarning;
    return finding.id == findings::idleFindingId && finding.maxGain ? Tier::LostTime : Tier::OtherNote;
}

} // namespace

void setGain(Finding& finding, const Gain& gain)
{
    finding.gain = gain;
    if (gain.share() < minWarningGain)
        finding.isWarning = false;
}

void addReplayedGains(Result& result, const std::stop_token& stop)
{
    Analysis& analysis = result.analysis;
    for (Finding& finding : analysis.findings) {
        if (areStepsAllThatCounts(result, finding))
            excuseIfInSetUp(finding, result.run->trace, result.steps->steadyWork.start);
    }
    replayChanges(result, stop);
    for (Finding& finding : analysis.findings) {
        if (finding.gain)
            continue;
        finding.changes.clear();
        if (finding.maxGain && finding.id != findings::idleFindingId)
            useUpperBound(finding, analysis.workingTime);
    }
    weighIdleTime(result);
    addOtherCaveats(result);
}

void sortFindings(Result& result)
{
    std::vector<Finding>& findings = result.analysis.findings;
    std::vector<std::size_t> order(findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        return std::pair(tierOf(findings[i]), -findings[i].gain.value_or(Gain{}).time);
    });
    result.suggestions.resize(findings.size());
    std::vector<Finding> sortedFindings;
    std::vector<std::optional<Suggestion>> sortedSuggestions;
    for (const std::size_t i : order) {
        sortedFindings.push_back(std::move(findings[i]));
        sortedSuggestions.push_back(std::move(result.suggestions[i]));
    }
    findings = std::move(sortedFindings);
    result.suggestions = std::move(sortedSuggestions);
}

} // namespace warpline
