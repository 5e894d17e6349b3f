#include "engine/lessons/Judge.h"

#include "engine/analysis/RaceFindings.h"
#include "engine/base/Text.h"
#include "engine/lessons/samework/SameWork.h"
#include "engine/reports/CommandText.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons {
namespace {

/// Works out the figures that the goals can name. Findings cost far more than the rest, so a run gets them
/// only where a goal asks for one.
ResultPtr resultFor(const Challenge& challenge, RunPtr run, const std::stop_token& stop)
{
    const auto namesFinding = [](const Assertion& goal) {
        return contains(goal.condition.text, "finds") || contains(goal.words.text, "finds");
    };
    if (std::ranges::any_of(challenge.goals, namesFinding))
        return analyzeRun(std::move(run), nullptr, stop);
    Result result{.run = std::move(run)};
    result.whole = result.analysis.summary = summarize(result.run->trace);
    result.analysis.occupancy = mainOccupancy(result.run->trace);
    result.bandwidth = bandwidthOf(*result.run, result.whole);
    result.races = findRaces(result.run->program, stop);
    return std::make_shared<const Result>(std::move(result));
}

std::vector<Verdict> brokenLocks(const Challenge& challenge, const Experiment& answer)
{
    std::vector<Verdict> broken;
    for (const auto& [knob, value] : challenge.start.experiment.settings()) {
        // These say how a run is measured, and on which GPU, which a simulation ignores.
        const bool isHarmless =
            knob == &knobs::timing || knob == &knobs::repeats ||
            (knob == &knobs::gpus && answer.gpus(*knob).size() == 1 && std::get<GpuList>(value).size() == 1);
        if (!answer.has(*knob) || answer.value(*knob) == value || challenge.isFree(knob->name) || isHarmless)
            continue;
        if (knob->type == KnobType::Text)
            broken.push_back({"The script is locked. Put it back as it was."});
        else
            broken.push_back({fmt::format("{} is locked at {}, and yours is {}.", knob->name,
                                          knob->format(value), knob->format(answer.value(*knob)))});
    }
    return broken;
}

/// A script's lines, without the blank ones at its end.
std::string_view scriptOf(const Experiment& experiment)
{
    return trimmed(sourceTextOf(experiment));
}

Experiment asJudged(const Experiment& answer, const Experiment& start)
{
    Experiment experiment = answer;
    if (answer.gpus(knobs::gpus).size() == 1)
        experiment = experiment.with(knobs::gpus, GpuList{0});
    if (hasSourceText(answer) && hasSourceText(start) && scriptOf(answer) == scriptOf(start))
        experiment = withKnobs(experiment, {{"script", sourceTextOf(start)}});
    return experiment;
}

} // namespace

std::vector<Verdict> verdictsOf(const std::vector<Assertion>& assertions, const Runs& runs)
{
    std::vector<Verdict> verdicts;
    for (const Assertion& each : assertions)
        verdicts.push_back({filledIn(each.words, runs), holds(each.condition, runs)});
    return verdicts;
}

Judge::Judge(Challenge challenge, const std::stop_token& stop) : m_challenge(std::move(challenge))
{
    const LessonRun& start = m_challenge.start;
    m_start = resultFor(m_challenge, simulate(start.experiment, start.device.value(), stop), stop);
}

Grade Judge::grade(const Experiment& answer, const std::optional<DeviceProfile>& device,
                   const std::stop_token& stop) const
{
    const Experiment experiment = asJudged(answer, m_challenge.start.experiment);
    Grade graded{brokenLocks(m_challenge, experiment)};
    // Another workload's figures say nothing about the goals, and may take long to simulate.
    if (!graded.checks.empty() && &workloadOf(experiment) != &workloadOf(m_challenge.start.experiment))
        return graded;
    // A file can hold any profile, so only the built-in ones count.
    const bool mayChoose = m_challenge.isFree("device") && device && !builtInNameOf(*device).empty();
    const DeviceProfile& profile = mayChoose ? *device : m_challenge.start.device.value();
    try {
        graded.result = resultFor(m_challenge, simulate(experiment, profile, stop), stop);
        checkResult(graded, profile, stop);
    } catch (const Error& error) {
        throwIfStopped(stop);
        graded.checks.push_back({(graded.result ? "" : "It does not run. ") + std::string(error.what())});
    }
    return graded;
}

void Judge::checkResult(Grade& graded, const DeviceProfile& device, const std::stop_token& stop) const
{
    const Run& run = *graded.result->run;
    WorkComparison work;
    if (hasSourceText(run.experiment()) && hasSourceText(m_challenge.start.experiment))
        work = compareWork(m_start->run->program, run.program, stop);
    if (!work.difference.empty())
        graded.checks.push_back({"The script must do the same work. " + work.difference});
    if (!graded.result->races.empty())
        graded.checks.push_back({"It has a data race. " + raceFinding(run, graded.result->races).text});
    const std::size_t firstGoal = graded.checks.size();
    std::ranges::move(verdictsOf(m_challenge.goals, {{"you", graded.result}, {"start", m_start}}),
                      std::back_inserter(graded.checks));
    if (!work.widened || !graded.passed())
        return;

    const RunPtr wide = simulate(Request{run.experiment(), device, std::move(work.widened->program)}, stop);
    const Runs runs{{"you", resultFor(m_challenge, wide, stop)}, {"start", m_start}};
    if (!std::ranges::all_of(verdictsOf(m_challenge.goals, runs), &Verdict::holds))
        graded.checks.insert(graded.checks.begin() + static_cast<std::ptrdiff_t>(firstGoal),
                             {"It meets the goals only because " + work.widened->reason});
}

} // namespace warpline::lessons
