#pragma once

#include "engine/lessons/grading/Answer.h"
#include "engine/lessons/grading/ProgramGrader.h"
#include "engine/lessons/grading/Roster.h"

namespace warpline::lessons {

/// One file's grade at one challenge. It keeps little, so that a class takes no memory.
struct Attempt {
    /// An index into the lesson's challenges.
    std::size_t challenge = 0;
    bool passed = false;
    std::vector<Verdict> checks;
    /// These two are set where the answer ran.
    std::string device = {};
    std::optional<Nanoseconds> totalTime = {};
};

struct FileGrade {
    std::string path;
    /// Says why the file was not graded, which is not to say that it is wrong. It has no attempts then.
    std::string error = {};
    /// Says what was taken from the file.
    std::string description = {};
    /// Says why a failure may come from how the file was read. It is mostly empty.
    std::string doubt = {};
    /// The best comes first.
    std::vector<Attempt> attempts = {};

    bool passed() const { return !attempts.empty() && attempts.front().passed; }
};

struct StudentGrade {
    std::string name;
    std::string id;
    std::vector<FileGrade> files;

    /// A file with its attempt at one challenge. Both are null where no file was tried at it.
    struct Best {
        const FileGrade* file = nullptr;
        const Attempt* attempt = nullptr;
    };
    Best bestAt(std::size_t challenge) const;
};

/// Grades whatever was handed in for one lesson.
class ClassGrader {
public:
    /// It runs each challenge's starting point. Without a runner, programs are reported as not graded.
    ClassGrader(LessonPtr lesson, const ProgramRunner& runner, const std::stop_token& stop = {});

    /// Whatever goes wrong with a file is that file's error. Several threads may call it at once.
    StudentGrade grade(const Student& student) const;

    /// Grades on so many threads, and gives each grade to `report` on this one, in the students' order.
    void gradeAll(const std::vector<Student>& students, int threads,
                  const std::function<void(const StudentGrade&)>& report,
                  const ProgressCallback& progress) const;

private:
    FileGrade gradeFile(const SubmittedFile& file, const std::vector<SubmittedFile>& headers) const;
    std::vector<Attempt> tryKnobs(const KnobAnswer& answer, const std::stop_token& stop) const;
    std::vector<Attempt> tryScript(const ScriptAnswer& answer, const std::stop_token& stop) const;
    std::vector<Attempt> tryProgram(const ProgramFile& answer, const std::vector<SubmittedFile>& headers,
                                    const std::stop_token& stop) const;

    LessonPtr m_lesson;
    /// By the challenge's index.
    std::map<std::size_t, Judge> m_judges;
    std::map<std::size_t, ProgramGrader> m_programGraders;
};

} // namespace warpline::lessons
