#pragma once

#include "engine/files/session/Session.h"
#include "engine/lessons/Lesson.h"
#include "engine/lessons/grading/SubmittedFile.h"

namespace warpline::lessons {

/// From a command or a session.
struct KnobAnswer {
    Experiment experiment;
    std::optional<DeviceProfile> device = {};
    /// It is set for a session that was saved at a challenge.
    std::optional<LessonReference> savedAt = {};
};

struct ScriptAnswer {
    std::string text;
};

/// What a file holds for grading.
struct Answer {
    std::variant<KnobAnswer, ScriptAnswer, ProgramFile> content;
    /// Whole sentences that say what was taken from the file.
    std::string description;
    /// The file has other commands, of which the student may have meant one.
    bool isOneOfSeveral = false;
};

/// No script, program or text with a command is larger.
constexpr Bytes maxAnswerBytes = mib;

/// Reads a session, a text with a command, a script or a CUDA program, as far as the lesson has a challenge
/// for it. Throws an Error that says why the file is none of them, and leaves naming it to the caller.
Answer readAnswer(const SubmittedFile& file, const Lesson& lesson);

bool takesScript(const Challenge& challenge);
bool takesProgram(const Challenge& challenge);

} // namespace warpline::lessons
