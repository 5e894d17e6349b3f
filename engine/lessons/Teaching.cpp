#include "engine/lessons/Teaching.h"

#include "engine/base/Text.h"
#include "engine/lessons/NumberAnswers.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

#include <set>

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
    for (const Question& question : lesson.questions) {
        QuestionResult& result = outcome.questions.emplace_back();
        result.choices = verdictsOf(question.choices, outcome.runs);
        if (question.number)
            result.number = rightNumber(*question.number, outcome.runs);
    }
    outcome.claims = verdictsOf(lesson.claims, outcome.runs);
    return outcome;
}

std::string describeSources(const LessonResult& outcome)
{
    std::map<Source, std::set<std::string>> places;
    for (const auto& [name, result] : outcome.runs) {
        const Run& run = *result->run;
        places[run.trace.source].insert(run.captureFile() != nullptr ? run.captureFile()->fileName
                                                                     : run.whereItRan());
    }
    std::vector<std::string> sources;
    for (const auto& [source, names] : places)
        sources.push_back(fmt::format("{} {} {}", nameOf(source), source == Source::Imported ? "from" : "on",
                                      listed({names.begin(), names.end()}, "and")));
    if (sources.empty())
        return "";
    return fmt::format("The figures are {}.", joined(sources, ", or "));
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
    for (std::size_t i = 0; i < outcome.questions.size(); ++i) {
        const QuestionResult& question = outcome.questions[i];
        if (std::isnan(question.number))
            surprises.push_back(fmt::format("These runs lack the figure that question {} asks for.", i + 1));
        if (!question.choices.empty() && std::ranges::none_of(question.choices, &Verdict::holds))
            surprises.push_back(fmt::format("None of the choices of question {} fits these runs.", i + 1));
    }
    return surprises;
}

} // namespace warpline::lessons
