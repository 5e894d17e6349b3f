#include "engine/lessons/grading/ClassGrader.h"

#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"

#include <condition_variable>

namespace warpline::lessons {
namespace {

/// No simulation of an answer takes longer. A program has the limits of its sandbox.
constexpr auto maxSimulationTime = std::chrono::seconds(60);
constexpr std::size_t maxFilesOfStudent = 100;

/// Requests a stop once the time has passed.
class Deadline {
public:
    explicit Deadline(std::chrono::seconds time)
        : m_timer([this, time](const std::stop_token& isOver) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, isOver, time, [] { return false; });
              m_source.request_stop();
          })
    {
    }

    std::stop_token token() const { return m_source.get_token(); }

private:
    std::stop_source m_source;
    std::jthread m_timer;
};

Attempt attemptOf(std::size_t challenge, Grade graded)
{
    const bool passed = graded.passed();
    Attempt attempt{challenge, passed, std::move(graded.checks)};
    if (graded.result) {
        attempt.device = graded.result->run->device.name;
        attempt.totalTime = graded.result->run->totalTime();
    }
    return attempt;
}

/// The lower, the nearer to passing.
std::pair<bool, std::ptrdiff_t> distanceOf(const Attempt& attempt)
{
    return {!attempt.totalTime, std::ranges::count(attempt.checks, false, &Verdict::holds)};
}

std::string doubtAbout(const Answer& answer, const SubmittedFile& file, const std::vector<Attempt>& attempts)
{
    if (answer.isOneOfSeveral)
        return "See whether another of the file's commands was meant.";
    const bool hasRun = !attempts.empty() && attempts.front().totalTime;
    if (std::holds_alternative<ScriptAnswer>(answer.content) && !hasRun &&
        !lowerCase(file.name()).ends_with(".wls"))
        return "See whether the file has other text around its script.";
    return "";
}

/// Puts the contents of a student's own zip in its place.
std::vector<SubmittedFile> unpackedFiles(const Student& student)
{
    std::vector<SubmittedFile> files;
    for (const SubmittedFile& file : student.files) {
        try {
            const std::vector<SubmittedFile> inner =
                hasZipSuffix(file.name()) && files.size() <= maxFilesOfStudent ? filesInZip(file)
                                                                               : std::vector{file};
            files.insert(files.end(), inner.begin(), inner.end());
        } catch (const std::exception& thrown) {
            files.push_back(unreadableFile(file.path, file.innerPath, asError(thrown).what()));
        }
    }
    if (files.size() <= maxFilesOfStudent)
        return files;
    const SubmittedFile& first = student.files.front();
    return {unreadableFile(
        first.path, "",
        fmt::format("Its student has more than {} files, which is the limit.", maxFilesOfStudent))};
}

} // namespace

StudentGrade::Best StudentGrade::bestAt(std::size_t challenge) const
{
    Best best;
    for (const FileGrade& file : files) {
        const auto found = std::ranges::find(file.attempts, challenge, &Attempt::challenge);
        if (found != file.attempts.end() &&
            (best.attempt == nullptr || distanceOf(*found) <= distanceOf(*best.attempt)))
            best = {&file, &*found};
    }
    return best;
}

ClassGrader::ClassGrader(LessonPtr lesson, const ProgramRunner& runner, const std::stop_token& stop)
    : m_lesson(std::move(lesson))
{
    for (std::size_t i = 0; i < m_lesson->challenges.size(); ++i) {
        const Challenge& challenge = m_lesson->challenges[i];
        if (!challenge.program)
            m_judges.try_emplace(i, challenge, stop);
        else if (runner)
            m_programGraders.try_emplace(i, challenge, runner, stop).first->second.requireRepeatable(stop);
    }
}

std::vector<Attempt> ClassGrader::tryKnobs(const KnobAnswer& answer, const std::stop_token& stop) const
{
    const bool isOfOtherLesson = answer.savedAt && answer.savedAt->id != m_lesson->id;
    const Challenge* named =
        answer.savedAt && !isOfOtherLesson ? m_lesson->findChallenge(answer.savedAt->challenge) : nullptr;
    std::vector<Attempt> attempts;
    for (const auto& [index, judge] : m_judges) {
        if (named != nullptr && !named->program && named != &m_lesson->challenges[index])
            continue;
        Grade graded = judge.grade(answer.experiment, answer.device, stop);
        // A copy of a lesson under another id can have the same answer, so this alone fails nobody.
        if (isOfOtherLesson && !graded.passed())
            graded.checks.insert(graded.checks.begin(),
                                 {fmt::format("It was saved as an answer to another lesson, \"{}\".",
                                              printable(answer.savedAt->id))});
        attempts.push_back(attemptOf(index, std::move(graded)));
    }
    return attempts;
}

std::vector<Attempt> ClassGrader::tryScript(const ScriptAnswer& answer, const std::stop_token& stop) const
{
    std::vector<Attempt> attempts;
    for (const auto& [index, judge] : m_judges) {
        if (takesScript(judge.challenge())) {
            const Experiment experiment =
                withKnobs(judge.challenge().start.experiment, {{"script", answer.text}});
            attempts.push_back(attemptOf(index, judge.grade(experiment, {}, stop)));
        }
    }
    return attempts;
}

std::vector<Attempt> ClassGrader::tryProgram(const ProgramFile& answer,
                                             const std::vector<SubmittedFile>& headers,
                                             const std::stop_token& stop) const
{
    if (m_programGraders.empty())
        fail(ErrorKind::Usage, "It is a CUDA program, which is compiled and run only with --run-programs.");
    std::vector<SourceFile> files{{answer.name, answer.text}};
    for (const SubmittedFile& header : headers) {
        files.push_back(
            {header.name(), withContext("Its header " + printable(header.name()) + " cannot be read", [&] {
                 return std::string(asUtf8(limitedTo(header.open(), maxAnswerBytes)).peekAll());
             })});
    }
    // Compiling takes seconds, so a file that is named for one challenge is tried only there.
    const auto isNamedFor = [&](const auto& entry) {
        return answer.name.ends_with(m_lesson->challenges[entry.first].program->name);
    };
    const bool hasName = std::ranges::any_of(m_programGraders, isNamedFor);
    std::vector<Attempt> attempts;
    for (const auto& entry : m_programGraders) {
        if (!hasName || isNamedFor(entry))
            attempts.push_back(attemptOf(entry.first, entry.second.grade(files, stop)));
    }
    return attempts;
}

FileGrade ClassGrader::gradeFile(const SubmittedFile& file, const std::vector<SubmittedFile>& headers) const
try {
    const Answer answer = readAnswer(file, *m_lesson);
    const Deadline deadline(maxSimulationTime);
    FileGrade graded{.path = file.path, .description = answer.description};
    graded.attempts =
        std::visit(Overloaded{[&](const KnobAnswer& knobs) { return tryKnobs(knobs, deadline.token()); },
                              [&](const ScriptAnswer& script) { return tryScript(script, deadline.token()); },
                              [&](const ProgramFile& program) { return tryProgram(program, headers, {}); }},
                   answer.content);
    std::ranges::stable_sort(graded.attempts, {}, distanceOf);
    graded.doubt = doubtAbout(answer, file, graded.attempts);
    return graded;
} catch (const std::exception& thrown) {
    const Error error = asError(thrown);
    const std::string reason =
        error.kind() == ErrorKind::Cancelled
            ? fmt::format("Simulating it takes more than {} s.", maxSimulationTime.count())
            : error.what();
    return {.path = file.path, .error = printable(fmt::format("Cannot grade {}. {}", file.path, reason))};
}

StudentGrade ClassGrader::grade(const Student& student) const
{
    std::vector<SubmittedFile> files = unpackedFiles(student);
    std::vector<SubmittedFile> headers;
    if (!std::ranges::all_of(files, isHeader)) {
        std::ranges::copy_if(files, std::back_inserter(headers), isHeader);
        std::erase_if(files, isHeader);
    }
    StudentGrade graded{student.name, student.id, {}};
    for (const SubmittedFile& file : files) {
        FileGrade fileGrade = gradeFile(file, headers);
        // Blackboard adds a receipt to every attempt, and it counts only where an answer was typed into it.
        const bool hasRun = !fileGrade.attempts.empty() && fileGrade.attempts.front().totalTime;
        if (hasRun || file.name() != receiptName || files.size() == 1)
            graded.files.push_back(std::move(fileGrade));
    }
    return graded;
}

void ClassGrader::gradeAll(const std::vector<Student>& students, int threads,
                           const std::function<void(const StudentGrade&)>& report,
                           const ProgressCallback& progress) const
{
    // So many grades may wait for a slow one before them.
    constexpr std::size_t maxWaiting = 1000;
    std::mutex mutex;
    std::condition_variable_any changed;
    std::map<std::size_t, StudentGrade> waiting;
    std::size_t started = 0;
    std::size_t reported = 0;

    const auto work = [&](const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        while (changed.wait(lock, stop, [&] { return started < reported + maxWaiting; }) &&
               !stop.stop_requested() && started < students.size()) {
            const std::size_t index = started++;
            lock.unlock();
            StudentGrade graded = grade(students[index]);
            lock.lock();
            waiting.emplace(index, std::move(graded));
            changed.notify_all();
        }
    };
    std::vector<std::jthread> workers;
    while (std::ssize(workers) < std::min<std::ptrdiff_t>(threads, std::ssize(students)))
        workers.emplace_back(work);

    std::unique_lock lock(mutex);
    while (reported < students.size()) {
        changed.wait_for(lock, std::chrono::seconds(1), [&] { return waiting.contains(reported); });
        const auto next = waiting.extract(reported);
        reported += next.empty() ? 0 : 1;
        const auto done = static_cast<std::int64_t>(reported + waiting.size());
        changed.notify_all();
        lock.unlock();
        if (!next.empty())
            report(next.mapped());
        progress({ratio(done, std::ssize(students)), fmt::format("Graded {} of {}", withCommas(done),
                                                                 counted(std::ssize(students), "student"))});
        lock.lock();
    }
}

} // namespace warpline::lessons
