#include "engine/lessons/Teaching.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/CommandText.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

#include <fmt/ranges.h>

#include <deque>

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

/// Two calls have the same signature if they do the same work, whatever their stream and whether they block.
/// It is empty for a call that only orders others.
std::string signatureOf(const Program& program, const Call& call)
{
    const auto* work = std::get_if<program::HostWork>(&call.action);
    if (roleOf(call) != CallRole::Work && work == nullptr &&
        !std::holds_alternative<program::HostRead>(call.action))
        return "";
    std::string text =
        fmt::format("{} {} {}", call.action.index(), program.gpuOf(call), work != nullptr ? work->time : 0);
    if (const auto* launch = std::get_if<program::Launch>(&call.action))
        text += fmt::format(" {} {} {} {} {}", program.kernels[launch->kernel].name, launch->grid.count(),
                            launch->block.count(), launch->statedTime, fmt::join(integersOf(*launch), " "));
    for (const program::Touch& touch : touchesOf(program, call))
        text += fmt::format(" {}:{}:{}:{}:{}", indexOf(touch.range.buffer),
                            indexOf(program.buffers[touch.range.buffer].memory), touch.range.offset,
                            touch.range.bytes, touch.writes);
    return text;
}

bool conflict(const Program& program, const Call& first, const Call& other)
{
    for (const program::Touch& a : touchesOf(program, first)) {
        for (const program::Touch& b : touchesOf(program, other)) {
            if ((a.writes || b.writes) && a.range.buffer == b.range.buffer &&
                a.range.offset < b.range.offset + b.range.bytes &&
                b.range.offset < a.range.offset + a.range.bytes)
                return true;
        }
    }
    return false;
}

/// A script could meet a goal by doing other work, or by using data before they exist. This says how the
/// answer does so, and is empty if it does neither.
std::string describeChangedWork(const Program& start, const Program& answer, const std::stop_token& stop)
{
    std::map<std::string, std::deque<CallId>> unmatched;
    for (const CallId id : answer.calls.ids())
        unmatched[signatureOf(answer, answer.calls[id])].push_back(id);
    std::vector<std::pair<const Call*, CallId>> matched;
    for (const Call& call : start.calls) {
        throwIfStopped(stop);
        const std::string signature = signatureOf(start, call);
        if (signature.empty())
            continue;
        std::deque<CallId>& candidates = unmatched[signature];
        if (candidates.empty())
            return fmt::format("{} is missing or changed (its buffers too must be declared as they were)",
                               start.labelOf(call));
        for (const auto& [earlier, match] : matched) {
            if (match > candidates.front() && conflict(start, *earlier, call))
                return fmt::format("{} comes before {}, whose data it needs or overwrites",
                                   start.labelOf(call), start.labelOf(*earlier));
        }
        matched.emplace_back(&call, candidates.front());
        candidates.pop_front();
    }
    unmatched.erase("");
    for (const auto& each : unmatched) {
        if (!each.second.empty())
            return fmt::format("{} is added", answer.labelOf(answer.calls[each.second.front()]));
    }
    return "";
}

void checkLocks(const Challenge& challenge, const Experiment& answer, std::vector<Verdict>& checks)
{
    for (const auto& [knob, value] : challenge.start.experiment.settings()) {
        // These say how a run is measured, and on which GPU, which a simulation ignores.
        const bool isHarmless =
            knob == &knobs::timing || knob == &knobs::repeats ||
            (knob == &knobs::gpus && answer.gpus(*knob).size() == 1 && std::get<GpuList>(value).size() == 1);
        if (!answer.has(*knob) || answer.value(*knob) == value || challenge.isFree(knob->name) || isHarmless)
            continue;
        if (knob->type == KnobType::Text)
            checks.push_back({"The script is locked."});
        else
            checks.push_back({fmt::format("{} is locked at {}, and yours is {}.", knob->name,
                                          knob->format(value), knob->format(answer.value(*knob)))});
    }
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
        std::string source = run.captureFile() != nullptr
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

Grade grade(const Challenge& challenge, const Experiment& answer, const std::optional<DeviceProfile>& device,
            const std::stop_token& stop)
{
    Grade graded;
    checkLocks(challenge, answer, graded.checks);
    const DeviceProfile& own = challenge.start.device.value();
    // A file can hold any profile, so only the built-in ones count.
    const bool mayChoose = challenge.isFree("device") && device && !builtInNameOf(*device).empty();
    const ResultPtr start = analyzeRun(simulate(challenge.start.experiment, own, stop), nullptr, stop);
    try {
        const bool hasOneGpu = answer.gpus(knobs::gpus).size() == 1;
        const Experiment experiment = hasOneGpu ? answer.with(knobs::gpus, GpuList{0}) : answer;
        graded.result = analyzeRun(simulate(experiment, mayChoose ? *device : own, stop), nullptr, stop);
    } catch (const Error& error) {
        throwIfStopped(stop);
        graded.checks.push_back({fmt::format("It does not run. {}", error.what())});
        return graded;
    }
    if (hasSourceText(answer) && hasSourceText(challenge.start.experiment)) {
        const std::string change =
            describeChangedWork(start->run->program, graded.result->run->program, stop);
        if (!change.empty())
            graded.checks.push_back({fmt::format("The script must do the same work, but {}.", change)});
    }
    if (!graded.result->races.empty())
        graded.checks.push_back({"It has a data race. " + graded.result->analysis.findings.front().text});
    const Runs runs{{"you", graded.result}, {"start", start}};
    std::ranges::move(verdictsOf(challenge.goals, runs), std::back_inserter(graded.checks));
    return graded;
}

Submission readSubmission(const std::filesystem::path& path, const Challenge& challenge)
{
    if (isSessionFile(path)) {
        const Session session = openFile(path).session;
        // The window grades the knobs as they are set, which may not have run yet.
        if (session.knobs)
            return {*session.knobs, session.profile, session.answerTo ? session.answerTo->id : ""};
        const SessionRun& shown =
            session.current ? session.numbered(*session.current + 1) : session.numbered({});
        const Run& run = shown.run.outline();
        if (run.sourceProgram() != nullptr)
            fail(ErrorKind::File, "{} shows a program of a person's own, which grading never runs.",
                 printable(path.string()));
        if (!run.hasKnobs())
            fail(ErrorKind::File, "{} shows an imported trace, which cannot be run again.",
                 printable(path.string()));
        return {run.experiment(), run.device};
    }
    const std::string text = plainText(readFile(path, mib));
    // A name may stand above a command line.
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto line = std::ranges::find_if(lines, isCommand);
    if (line == lines.end() && !hasSourceText(challenge.start.experiment))
        fail(ErrorKind::File, "{} is no session, and has no line that begins with \"warpline run\".",
             printable(path.string()));
    if (line == lines.end())
        return {withKnobs(challenge.start.experiment, {{"script", text}})};
    const CommandText command = parseCommand(
        line->ends_with('\\') ? std::string_view(text).substr(line->data() - text.data()) : *line);
    return {command.experiment,
            command.device.empty() ? std::nullopt : std::optional(builtInProfile(command.device))};
}

} // namespace warpline::lessons
