#include "app/Commands.h"
#include "app/Console.h"
#include "app/Inputs.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/lessons/Handout.h"
#include "engine/lessons/NumberAnswers.h"
#include "engine/lessons/Teaching.h"
#include "engine/process/Nsys.h"
#include "engine/reports/CommandText.h"
#include "engine/reports/TextReport.h"
#include "engine/workloads/Workloads.h"

#include <nlohmann/json.hpp>

namespace warpline::app {
namespace {

using namespace lessons;
using Json = nlohmann::ordered_json;

std::string dumped(const Json& object)
{
    return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json jsonOf(const std::vector<Verdict>& verdicts)
{
    Json list = Json::array();
    for (const Verdict& verdict : verdicts)
        list.push_back({{"text", verdict.text}, {"holds", verdict.holds}});
    return list;
}

std::string textOf(const std::vector<Verdict>& verdicts, std::string_view yes, std::string_view no)
{
    std::string lines;
    for (const Verdict& verdict : verdicts)
        lines += text::entry(verdict.holds ? yes : no, verdict.text);
    return lines;
}

std::optional<GpuOrdinal> gpuForLesson(Backend& backend, const Options& options)
{
    if (options.backend == "sim")
        return std::nullopt;
    const DeviceList devices = backend.devices();
    if (!devices.gpus.empty())
        return devices.gpus.front().ordinal;
    if (options.backend == "cuda")
        fail(ErrorKind::NoGpu, "There is no GPU to run on. {}", devices.whyNoGpu);
    if (!devices.withoutCode.empty())
        tell(devices.whyNoGpu + " Simulating the lesson instead.");
    return std::nullopt;
}

/// What a challenge's words and hints take their figures from. A program is never run for them.
Runs startOf(const Challenge& challenge)
{
    return {{"start", challenge.program ? nullptr : Judge(challenge).start()}};
}

std::vector<std::string> textsOf(const std::vector<Passage>& passages, const Runs& runs)
{
    std::vector<std::string> texts;
    for (const Passage& passage : passages)
        texts.push_back(filledIn(passage, runs));
    return texts;
}

std::string startingCommand(const Challenge& challenge)
{
    return commandFor(CommandText{challenge.start.experiment, builtInNameOf(challenge.start.device.value())});
}

void tellOfFaultyChallenges(const Lesson& lesson)
{
    for (const Challenge& challenge : lesson.challenges) {
        if (challenge.program)
            continue;
        const Judge judge(challenge);
        const Result& start = *judge.start();
        if (challenge.isFree("script") && start.whole.copies > 0 &&
            !uncheckedLaunches(start.run->program).empty())
            tell(fmt::format("A kernel of challenge {} has neither \"reads\" nor \"writes\", so an answer "
                             "may run it before its data arrive.",
                             challenge.name));
        if (!challenge.solution)
            continue;
        for (const Verdict& check : judge.grade(*challenge.solution).checks) {
            if (!check.holds)
                tell(fmt::format("The lesson's own solution does not pass challenge {}. {}", challenge.name,
                                 check.text));
        }
    }
}

void tellOfFaults(const Lesson& lesson, const LessonResult& outcome)
{
    tellOfFaultyChallenges(lesson);
    for (const std::string& unanswered : describeSurprises({.questions = outcome.questions}))
        tell(unanswered);
}

Json jsonOfQuestion(const Question& question, const QuestionResult& result, const Runs& runs)
{
    Json json{{"text", filledIn(question.words, runs)}, {"hints", textsOf(question.hints, runs)}};
    if (const std::optional<NumberAnswer>& number = question.number) {
        const double scale = number->isRelative ? std::abs(result.number) : 1;
        json.update(
            {{"answer", result.number}, {"unit", number->unit}, {"tolerance", number->tolerance * scale}});
    } else {
        json["choices"] = jsonOf(result.choices);
    }
    return json;
}

Json jsonOfLesson(const Lesson& lesson, const LessonResult& outcome)
{
    Json json{{"id", lesson.id}, {"title", lesson.title}, {"runs", Json::object()}, {"question", ""}};
    for (const char* list : {"choices", "explanation", "claims", "introduction", "questions", "challenges"})
        json[list] = Json::array();
    for (const auto& [name, result] : outcome.runs)
        json["runs"][name] = {{"source", nameOf(result->run->trace.source)},
                              {"device", result->run->device.name},
                              {"total_ns", result->run->totalTime()}};
    for (const Page& page : lesson.pages) {
        if (page.kind == PageKind::Introduction || page.kind == PageKind::Explanation)
            json[page.kind == PageKind::Introduction ? "introduction" : "explanation"].push_back(
                filledIn(page.words, outcome.runs));
    }
    for (std::size_t i = 0; i < lesson.questions.size(); ++i) {
        const Json question = jsonOfQuestion(lesson.questions[i], outcome.questions[i], outcome.runs);
        json["questions"].push_back(question);
        if (json["choices"].empty() && question.contains("choices"))
            json.update({{"question", question["text"]}, {"choices", question["choices"]}});
    }
    json["claims"] = jsonOf(outcome.claims);
    for (const Challenge& challenge : lesson.challenges) {
        const Runs start = startOf(challenge);
        json["challenges"].push_back(
            {{"name", challenge.name},
             {"text", filledIn(challenge.words, start)},
             {"points", challenge.points},
             {"hints", textsOf(challenge.hints, start)},
             {"free", challenge.free},
             {"program", challenge.program ? Json(challenge.program->name) : Json()}});
    }
    return json;
}

/// Sets each paragraph beside the name.
std::string paragraphsOf(std::string_view name, std::string_view words)
{
    std::string lines;
    for (const std::string_view paragraph : split(words, '\n')) {
        if (!paragraph.empty())
            lines += text::entry(lines.empty() ? name : "", paragraph);
    }
    return lines;
}

std::string textOfQuestion(const Question& question, const QuestionResult& result, const Runs& runs)
{
    std::string lines = paragraphsOf("Predict", filledIn(question.words, runs));
    for (const std::string& hint : textsOf(question.hints, runs))
        lines += paragraphsOf("  hint", hint);
    if (question.number)
        lines += text::entry("  right", fmt::format("{}, {}", formatNumber(*question.number, result.number),
                                                    describeTolerance(*question.number)));
    return lines + textOf(result.choices, "  right", "  wrong");
}

std::string textOfChallenge(const Challenge& challenge)
{
    const Runs start = startOf(challenge);
    std::string lines = paragraphsOf("Challenge", filledIn(challenge.words, start));
    for (const std::string& hint : textsOf(challenge.hints, start))
        lines += paragraphsOf("  hint", hint);
    lines += textOf(verdictsOf(challenge.goals, {{"you", start.at("start")}, {"start", start.at("start")}}),
                    "  goal", "  goal");
    lines += text::entry("  points", std::to_string(challenge.points));
    if (challenge.program)
        return lines + fmt::format("\nIt starts from {}, which \"warpline lessons start\" prints.\n",
                                   challenge.program->name);
    lines += text::entry("  free", joined(challenge.free, ", "));
    return lines + fmt::format("\nIt starts from:\n{}\n", startingCommand(challenge));
}

std::string textOfLesson(const Lesson& lesson, const LessonResult& outcome)
{
    std::string lines = fmt::format("{}\n{}\n", lesson.title, describeSources(outcome));
    std::string challenges;
    for (const Page& page : lesson.pages) {
        switch (page.kind) {
        case PageKind::Introduction:
            lines += '\n' + paragraphsOf("Read", filledIn(page.words, outcome.runs));
            break;
        case PageKind::Question:
            lines += '\n' + textOfQuestion(lesson.questions[*page.question],
                                           outcome.questions[*page.question], outcome.runs);
            break;
        case PageKind::Explanation: lines += paragraphsOf("Why", filledIn(page.words, outcome.runs)); break;
        case PageKind::Challenge:
            challenges += '\n' + textOfChallenge(lesson.challenges[*page.challenge]);
            break;
        }
    }
    return lines + textOf(outcome.claims, "Holds", "DOES NOT HOLD") + challenges;
}

void saveOrPrint(const Options& options, std::string_view contents)
{
    if (options.output)
        writeFile(*options.output, contents);
    else
        print(contents);
}

} // namespace

void listLessonsCommand(const Options& options)
{
    Json list = Json::array();
    std::string lines;
    for (const LessonPtr& lesson : builtInLessons()) {
        list.push_back({{"id", lesson->id},
                        {"title", lesson->title},
                        {"topic", lesson->topic},
                        {"summary", lesson->summary},
                        {"points", lesson->totalPoints()}});
        lines += fmt::format("{:<20}{}\n", lesson->id, lesson->title);
    }
    print(options.json ? dumped({{"lessons", list}}) : lines);
}

void showLessonCommand(const Options& options)
{
    print(loadLesson(options.lesson, nsys::exportReport)->source);
}

void runLessonCommand(const Options& options)
{
    const LessonPtr lesson = loadLesson(options.lesson, nsys::exportReport);
    const std::unique_ptr<Backend> backend = backendFor(options.remote);
    const LessonResult outcome =
        runLesson(*lesson, *backend, gpuForLesson(*backend, options), {}, consoleProgress());
    tellOfFaults(*lesson, outcome);
    print(options.json ? dumped(jsonOfLesson(*lesson, outcome)) : textOfLesson(*lesson, outcome));
}

void handOutLessonCommand(const Options& options)
{
    const LessonPtr lesson = loadLesson(options.lesson, nsys::exportReport);
    const Handout handout = handoutOf(*lesson, nsys::exportReport);
    tellOfFaultyChallenges(*lesson);
    saveOrPrint(options, handout.text);
    for (const std::string& warning : handout.warnings)
        tell(warning);
}

void startChallengeCommand(const Options& options)
{
    const LessonPtr lesson = loadLesson(options.lesson, nsys::exportReport);
    const Challenge* challenge = lesson->findChallenge(options.challenge.value_or("1"));
    if (challenge == nullptr)
        fail(ErrorKind::Usage, "The lesson has {}, and none is \"{}\".",
             counted(std::ssize(lesson->challenges), "challenge"),
             printable(options.challenge.value_or("1")));
    if (std::error_code ignored; options.output && std::filesystem::exists(*options.output, ignored))
        fail(ErrorKind::File, "{} exists, and may hold your answer. Choose another name.",
             printable(*options.output));
    if (challenge->program)
        saveOrPrint(options, challenge->program->text);
    else if (challenge->isFree("script"))
        saveOrPrint(options, sourceTextOf(challenge->start.experiment) + '\n');
    else
        saveOrPrint(options, startingCommand(*challenge) + '\n');
}

} // namespace warpline::app
