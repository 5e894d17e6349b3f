#pragma once

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/lessons/Teaching.h"
#include "tests/engine/Expect.h"
#include "tests/support/PretendGpu.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {

using testing::HasSubstr;

/// Replaces the first `old`, which must be there.
inline std::string replaced(std::string text, const std::string& old, const std::string& with)
{
    return text.replace(text.find(old), old.size(), with);
}

inline Experiment scriptOf(const std::string& text)
{
    return makeExperiment({{"script", text}});
}

/// Joins what the grade holds against an answer. It is empty for one that passes.
inline std::string complaintsOf(const lessons::Grade& graded)
{
    std::string text;
    for (const lessons::Verdict& check : graded.checks)
        text += check.holds ? "" : check.text;
    return text;
}

/// Whether an operation of each kind runs at some one time.
inline bool runBeside(const Trace& trace, OpKind kind, OpKind otherKind)
{
    for (const Operation& first : trace.operations) {
        const auto meets = [&](const Operation& other) {
            return other.kind == otherKind && &other != &first && other.start < first.end &&
                   first.start < other.end;
        };
        if (first.kind == kind && std::ranges::any_of(trace.operations, meets))
            return true;
    }
    return false;
}

inline bool isPipelined(const Trace& trace)
{
    return runBeside(trace, OpKind::Upload, OpKind::Kernel) &&
           (runBeside(trace, OpKind::Download, OpKind::Kernel) ||
            runBeside(trace, OpKind::Download, OpKind::Upload));
}

inline lessons::LessonResult simulateLesson(const lessons::Lesson& lesson)
{
    PretendGpu unused;
    return runLesson(lesson, unused, {}, {}, ignoreProgress);
}

} // namespace warpline::test
