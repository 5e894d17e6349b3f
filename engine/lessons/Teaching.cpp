#include "engine/lessons/Teaching.h"

#include "engine/base/Text.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>

namespace warpline::lessons {
namespace {

bool needsSimulating(const LessonRun& run, const DeviceProfile& device)
{
    const Program program = buildProgram(run.experiment, device);
    const auto hasStatedTime = [](const Call& call) {
        const auto* launch = std::get_if<program::Launch>(&call.action);
        return launch != nullptr && launch->statedTime > 0;
    };
    return run.device || program.gpus().size() > 1 || std::ranges::any_of(program.calls, hasStatedTime) ||
           std::ranges::count(program.buffers, MemoryKind::Managed, &Buffer::memory) > 0;
}

std::vector<Verdict> verdictsOf(const std::vector<Assertion>& assertions, const Runs& runs)
{
    std::vector<Verdict> verdicts;

    for (const Assertion& each : assertions)
        verdicts.push_back({filledIn(each.words, runs), holds(each.condition, runs)});
    return verdicts;
}

} // namespace

LessonResult runLesson(const Lesson& lesson, Backend& backend, std::optional<GpuOrdinal> gpu,
                       const std::stop_token& stop, const ProgressCallback& progress)
{
    LessonResult outcome;
    for (const LessonRun& run : lesson.runs) {
        const ProgressCallback step = reportStep(
            progress, {ratio(std::ssize(outcome.runs), std::ssize(lesson.runs)), "Running the lesson"});
        RunPtr done = run.trace;
        if (!done && gpu && !needsSimulating(run, lesson.device)) {
            done = backend.run({run.experiment.with(knobs::gpus, GpuList{*gpu})}, stop, step);
            outcome.gpu = done->device.name;
        } else if (!done) {
            done = simulate(run.experiment, run.device.value_or(lesson.device), stop);
        }
        outcome.runs[run.name] = analyzeRun(done, nullptr, stop);
    }
    outcome.choices = verdictsOf(lesson.choices, outcome.runs);
    outcome.claims = verdictsOf(lesson.claims, outcome.runs);
    return outcome;
}

std::string describeSources(const LessonResult& outcome)
{
    std::vector<std::string> sources;
    for (const auto& [name, result] : outcome.runs) {
        const Run& run = *result->run;
        std::string source = run.captureFile()
                                 ? "imported from " + run.captureFile()->fileName
                                 : fmt::format("{} on {}", nameOf(run.trace.source), run.whereItRan());
        if (std::ranges::find(sources, source) == sources.end())
            sources.push_back(std::move(source));
    }
    return fmt::format("The figures are {}.", listed(sources, "and"));
}

std::vector<std::string> describeSurprises(const LessonResult& outcome)
{
    std::vector<std::string> surprises;
    for (const Verdict& claim : outcome.claims) {
        if (!claim.holds)
            surprises.push_back(fmt::format("{} behaves otherwise. The lesson expects: {}",
                                            outcome.gpu.empty() ? "The simulation" : "This " + outcome.gpu,
                                            claim.text));
    }
    if (std::ranges::none_of(outcome.choices, &Verdict::holds))
        surprises.emplace_back("None of the choices fits these runs.");
    return surprises;
}

} // namespace warpline::lessons
