#include "engine/analysis/Result.h"

#include "engine/analysis/ProgramFindings.h"
#include "engine/analysis/RaceFindings.h"
#include "engine/analysis/findings/Gains.h"
#include "engine/analysis/findings/Suggestions.h"
#include "engine/analysis/steps/RangeTotals.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/gpu/BankConflicts.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

/// Beyond this, trying each remedy would hold up the picture.
constexpr std::size_t maxCallsToAdviseOn = 100'000;

/// A race's finding goes first: a wrong result matters more than a slow one.
void reportRaces(Result& result, std::optional<Nanoseconds> timeNow, const DeviceProfile& model,
                 const std::stop_token& stop)
{
    const Run& run = *result.run;
    const bool isShort = run.program.calls.size() <= maxCallsToAdviseOn;
    const auto fixRace = workloadOf(run.experiment()).fixRace;
    if (!isShort && fixRace == nullptr)
        return;
    result.races = findRaces(run.program, stop);
    result.unchecked = uncheckedLaunches(run.program);
    if (!result.unchecked.empty()) {
        result.analysis.findings.push_back(uncheckedFinding(run, result.unchecked));
        result.suggestions.emplace_back();
    }
    if (result.races.empty())
        return;
    result.analysis.findings.insert(result.analysis.findings.begin(), raceFinding(run, result.races));
    result.suggestions.emplace(result.suggestions.begin());
    if (!isShort || fixRace == nullptr)
        return;
    const auto predict = [&](const Experiment& fixed) {
        return tryPredict(fixed, run, run.device, stop).value_or(0);
    };
    if (const auto fix = fixRace(run, result.races, predict, stop)) {
        const auto time = tryPredict(fix->experiment, run, model, stop);
        result.suggestions.front() = {fix->experiment, fix->change,
                                      time && timeNow ? ratio(*timeNow, *time) : 1, true};
    }
}

void predictOwnProgram(Result& result, const DeviceProfile& model, const std::stop_token& stop)
{
    const auto predicted = attempt([&] { return simulate(result.run->program, model, stop); });
    if (!predicted)
        return;
    result.predictedTime = predicted->total;
    result.predictedSpan = summarize(predicted->trace).span;
    result.predictedTotals = totalsOf(predicted->trace);
}

std::optional<Finding> checkOwnProgram(Result& result, const std::stop_token& stop)
{
    const Run& run = *result.run;
    std::optional<std::vector<Race>> races = attempt([&] { return findRaces(run.program, stop); });
    if (!races)
        return Finding{.id = std::string(uncheckedFindingId),
                       .title = "Not checked for races",
                       .text =
                           "So many of the program's ranges overlap that it cannot be checked for races. Use "
                           "fewer iterations or smaller sizes."};
    result.races = std::move(*races);
    if (result.races.empty())
        return std::nullopt;
    return raceFinding(run, result.races);
}

/// Adds the findings that say that a person's own program is wrong, and those about its kernels' lines.
void analyzeOwnProgram(Result& result, const DeviceProfile& model, const std::stop_token& stop)
{
    const Run& run = *result.run;
    std::vector<Finding> findings;
    if (run.execution != nullptr)
        findings = faultFindings(run);
    if (run.hasProgram()) {
        result.blocks = blocksOf(run, false);
        result.predictionBasis = predictionBasisOf(model);
        if (run.trace.source == Source::Measured)
            predictOwnProgram(result, model, stop);
        if (std::optional<Finding> race = checkOwnProgram(result, stop))
            findings.push_back(std::move(*race));
    }
    if (run.execution != nullptr)
        std::ranges::move(lineFindings(run, result.analysis), std::back_inserter(findings));
    std::ranges::move(result.analysis.findings, std::back_inserter(findings));
    result.analysis.findings = std::move(findings);
}

/// Gives the analysis of a slice the ids and the times of the whole trace.
void referToWholeTrace(Analysis& analysis, const Slice& slice)
{
    const auto toOriginal = [&](OpId& id) { id = slice.originals[id]; };
    const auto shift = [&](Interval& time) {
        time = {time.start + slice.extent.start, time.end + slice.extent.start};
    };
    std::ranges::for_each(analysis.criticalPath.operations, toOriginal);
    for (Finding& finding : analysis.findings) {
        std::ranges::for_each(finding.operations, toOriginal);
        if (finding.pause)
            shift(*finding.pause);
    }
    for (std::vector<IdleTotal>* totals : {&analysis.idle.byCause, &analysis.idle.byRange}) {
        for (IdleTotal& total : *totals) {
            toOriginal(total.longest.next);
            shift(total.longest.time);
        }
    }
}

} // namespace

std::optional<Bandwidth> bandwidthOf(const Run& run, const Summary& summary)
{
    const LabInfo* lab = labOf(run.experiment());
    if (lab == nullptr)
        return std::nullopt;
    // Without bars there is only the total, which also holds the launch. A parent's bar can leave out its
    // children.
    const Nanoseconds time = summary.span > 0 && !lab->launchesAreFamily ? summary.span : run.totalTime();
    const DeviceProfile& device = run.device;
    const auto gpuCount = std::ssize(run.experiment().gpus(knobs::gpus));
    const GBps peak = lab->usesSharedMemory ? device.sms * device.clockMhz / 1000 * bankCount * bankBytes
                                            : device.peakMemoryRate;
    return Bandwidth{ratio(lab->usefulBytes(run.experiment()) * gpuCount, time),
                     peak * static_cast<double>(run.program.gpus().size()), lab->usesSharedMemory};
}

std::optional<BlockTrace> blocksOf(const Run& run, bool withRecords)
{
    if (run.trace.source == Source::Simulated)
        return attempt([&] { return simulateBlocks(run.program, run.device, withRecords); })
            .value_or(std::nullopt);
    std::optional<BlockTrace> blocks = run.blocks;
    if (blocks && !withRecords)
        blocks->records = {};
    return blocks;
}

ResultPtr analyzeRun(RunPtr run, const DeviceProfile* model, const std::stop_token& stop)
{
    Result result{.run = std::move(run)};
    const Run& done = *result.run;
    const DeviceProfile& own = done.calibration ? *done.calibration : done.device;
    const DeviceProfile& profile = model != nullptr ? *model : own;
    result.analysis = analyze(done, stop);
    result.whole = result.analysis.summary;
    if (done.captureFile() != nullptr)
        result.steps = std::make_shared<const Steps>(findSteps(done.trace));
    if (!done.trace.ranges.empty())
        result.rangeTotals = std::make_shared<const RangeTotals>(rangeTotalsOf(done.trace));
    // A parent's few blocks say nothing of how full its children keep the GPU.
    if (done.program.options.launchesAreFamily)
        std::erase_if(result.analysis.findings, [](const Finding& each) { return each.id == "small-grid"; });
    if (done.sourceProgram() != nullptr)
        analyzeOwnProgram(result, profile, stop);
    if (!done.hasKnobs())
        addReplayedGains(result, stop);
    sortFindings(result);
    if (!done.hasProgram() || !done.hasKnobs())
        return std::make_shared<const Result>(std::move(result));

    result.blocks = blocksOf(done, false);
    result.bandwidth = bandwidthOf(done, result.whole);
    result.predictionBasis = predictionBasisOf(profile);
    if (!done.program.options.cold && workloadOf(done.experiment()).isPipeline)
        result.textbookTime = attempt([&] { return textbookEstimate(done.program, profile); });
    const bool isOnGpu = done.trace.source == Source::Measured;
    if (isOnGpu)
        result.predictedTime = attempt([&] { return predictTotal(done.program, profile, stop); });
    const std::optional<Nanoseconds> simulated = isOnGpu ? result.predictedTime : done.totalTime();
    if (simulated && done.program.calls.size() <= maxCallsToAdviseOn)
        addSuggestions(result, *simulated, profile, stop);
    reportRaces(result, simulated, profile, stop);
    return std::make_shared<const Result>(std::move(result));
}

ResultPtr focused(const Result& result, const Focus& focus, const std::stop_token& stop)
{
    const Slice slice = sliceOf(result.run->trace, focus);
    Result part{.run = result.run,
                .analysis = analyzePart(slice.trace, *result.run, stop),
                .whole = result.whole,
                .part = Result::Part{focus, slice.extent}};
    part.steps = result.steps;
    if (!slice.trace.ranges.empty())
        part.rangeTotals = std::make_shared<const RangeTotals>(rangeTotalsOf(slice.trace));
    Analysis& analysis = part.analysis;
    // A range's work can start long after the range, behind that of earlier ranges.
    analysis.summary.length = slice.extent.length();
    analysis.summary.basis = focus.range ? analysis.summary.span : slice.extent.length();
    analysis.waits = result.analysis.waits;
    analysis.hostWaits = result.analysis.hostWaits;
    referToWholeTrace(analysis, slice);
    if (!result.run->hasKnobs())
        addReplayedGains(part, stop);
    sortFindings(part);
    return std::make_shared<const Result>(std::move(part));
}

RunPtr partAsRun(const Result& result)
{
    const Run& whole = *result.run;
    const Result::Part& part = result.part.value();
    CaptureFile file = std::get<CaptureFile>(whole.origin);
    file.clock += part.extent.start;
    file.fileName += ", " + describe(whole.trace, part.focus);
    Run run{.id = newRunId(),
            .origin = std::move(file),
            .device = whole.device,
            .repeatTimes = {result.analysis.summary.span},
            .timing = whole.timing,
            .notes = whole.notes,
            .trace = sliceOf(whole.trace, part.focus).trace};
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline
