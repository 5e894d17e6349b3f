#include "app/Commands.h"
#include "app/Console.h"
#include "engine/base/Text.h"
#include "engine/lessons/grading/Gradebook.h"
#include "engine/process/Nsys.h"
#include "engine/process/sandbox/Sandbox.h"
#include "engine/reports/TextReport.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace warpline::app {
namespace {

using namespace lessons;

/// Prints the grades as they come, as text or as one JSON object, and keeps only their counts.
class GradePrinter {
public:
    GradePrinter(const Lesson& lesson, bool asJson) : m_lesson(lesson), m_asJson(asJson)
    {
        if (m_asJson)
            print(fmt::format("{{\n  \"lesson\": {},\n  \"max_points\": {},\n  \"submissions\": [",
                              compact(m_lesson.id), m_lesson.totalPoints()));
    }

    void add(const StudentGrade& student)
    {
        const Score score = scoreOf(student, m_lesson);
        std::string lines;
        for (const FileGrade& file : student.files) {
            if (m_asJson)
                lines +=
                    fmt::format("{}\n    {}", m_files > 0 ? "," : "", compact(entryOf(file, student, score)));
            else
                lines += linesOf(file);
            ++m_files;
            m_passed += file.passed() ? 1 : 0;
            m_ungraded += file.error.empty() ? 0 : 1;
        }
        if (!m_asJson && (student.files.size() > 1 || m_lesson.challenges.size() > 1))
            lines += fmt::format("{} has {} of {}.\n", student.name, score.points,
                                 counted(m_lesson.totalPoints(), "point"));
        // A progress line may be on the same terminal.
        if (standardErrorIsTerminal())
            std::cerr << "\r\x1b[K";
        print(lines);
    }

    void finish() const
    {
        if (m_asJson)
            print(fmt::format("\n  ],\n  \"passed\": {}\n}}\n", m_passed));
        else
            print(fmt::format("\n{} of {} passed, simulated on {}.\n", m_passed, m_files, devicesUsed()));
    }

    std::int64_t ungraded() const { return m_ungraded; }

private:
    using Entry = nlohmann::ordered_json;

    static std::string compact(const Entry& value)
    {
        return value.dump(-1, ' ', false, Entry::error_handler_t::replace);
    }

    std::string devicesUsed() const
    {
        const DeviceProfile& first = m_lesson.challenges.front().start.device.value();
        const bool isOne = std::ranges::all_of(m_lesson.challenges, [&](const Challenge& challenge) {
            return !challenge.isFree("device") && challenge.start.device == first;
        });
        return isOne ? first.name : "the device of each";
    }

    Entry entryOf(const FileGrade& file, const StudentGrade& student, const Score& score) const
    {
        Entry entry{{"file", file.path}, {"passed", file.passed()}, {"student", student.name}};
        entry["student_status"] = nameOf(score.standing);
        if (score.standing != Standing::NotGraded)
            entry["student_points"] = score.points;
        if (!file.error.empty()) {
            entry["error"] = file.error;
            return entry;
        }
        const Attempt& best = file.attempts.front();
        entry["graded"] = file.description;
        entry["challenge"] = m_lesson.challenges[best.challenge].name;
        for (const Verdict& check : best.checks)
            entry["checks"].push_back({{"text", check.text}, {"holds", check.holds}});
        if (best.totalTime)
            entry.update({{"source", "simulated"}, {"device", best.device}, {"total_ns", *best.totalTime}});
        return entry;
    }

    std::string linesOf(const FileGrade& file) const
    {
        if (!file.error.empty())
            return fmt::format("{}: not graded\n{}", printable(file.path), text::entry("", file.error));
        std::string lines =
            fmt::format("{}: {}\n{}", printable(file.path), file.passed() ? "passed" : "not passed",
                        text::entry("  graded", file.description));
        for (const Attempt& attempt : file.attempts) {
            if (!attempt.passed && &attempt != &file.attempts.front())
                break;
            if (m_lesson.challenges.size() > 1)
                lines += text::entry("  challenge", m_lesson.challenges[attempt.challenge].name);
            for (const Verdict& check : attempt.checks)
                lines += text::entry(check.holds ? "  met" : "  NOT MET", check.text);
        }
        if (!file.passed() && !file.doubt.empty())
            lines += text::entry("  in doubt", file.doubt);
        return lines;
    }

    const Lesson& m_lesson;
    bool m_asJson;
    std::int64_t m_files = 0;
    std::int64_t m_passed = 0;
    std::int64_t m_ungraded = 0;
};

sandbox::Limits sandboxLimitsOf(const ClassOptions& options)
{
    sandbox::Limits limits;
    if (options.timeLimit) {
        limits.time =
            parseDecimal(*options.timeLimit, 9).value_or(parseDuration(*options.timeLimit).value_or(0));
        if (limits.time <= 0 || limits.time > 3600 * second)
            fail(ErrorKind::Usage, "--time-limit takes seconds, above 0 and up to 3600, not \"{}\".",
                 printable(*options.timeLimit));
    }
    if (options.memoryLimit) {
        limits.memory = parseBytes(*options.memoryLimit).value_or(0);
        if (limits.memory < 512 * mib)
            fail(ErrorKind::Usage,
                 "--memory-limit takes a size from 512MiB, which the compiler needs, not \"{}\".",
                 printable(*options.memoryLimit));
    }
    return limits;
}

void requireGradable(const Lesson& lesson, const Options& options)
{
    if (lesson.challenges.empty())
        fail(ErrorKind::Usage, "The lesson \"{}\" has no challenge to grade.", lesson.id);
    if (!options.grading.runsPrograms && std::ranges::all_of(lesson.challenges, takesProgram))
        fail(ErrorKind::Usage,
             "The answers to this lesson are CUDA programs, and grading them compiles and runs "
             "them. Add --run-programs to allow that, in a sandbox.");
    if (options.output && !lowerCase(*options.output).ends_with(".csv"))
        fail(ErrorKind::Usage, "-o names the .csv file for the grades, not \"{}\".",
             printable(*options.output));
}

} // namespace

void checkLessonCommand(const Options& options)
{
    const LessonPtr lesson = loadLesson(options.lesson, nsys::exportReport);
    requireGradable(*lesson, options);
    const sandbox::Limits limits = sandboxLimitsOf(options.grading);
    const std::vector<Student> students =
        listStudents(options.submissions, *lesson, options.output.value_or(""));
    std::optional<AtomicFile> gradebook;
    if (options.output) {
        gradebook.emplace(*options.output);
        gradebook->write(gradebookHeading(*lesson));
    }

    std::optional<sandbox::Sandbox> box;
    ProgramRunner runner;
    int threads = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
    if (options.grading.runsPrograms && std::ranges::any_of(lesson->challenges, takesProgram)) {
        box.emplace(limits);
        runner = [&](const ProgramJob& job, const std::stop_token& stop) { return box->run(job, stop); };
        threads = box->maxConcurrentRuns();
    }
    const ClassGrader grader(lesson, runner);

    GradePrinter printer(*lesson, options.json);
    const auto report = [&](const StudentGrade& student) {
        if (gradebook)
            gradebook->write(gradebookRow(student, *lesson));
        printer.add(student);
    };
    grader.gradeAll(students, threads, report, consoleProgress());
    if (gradebook)
        gradebook->commit();
    printer.finish();
    if (printer.ungraded() > 0)
        fail(ErrorKind::File, "{} could not be read.", counted(printer.ungraded(), "file"));
}

} // namespace warpline::app
