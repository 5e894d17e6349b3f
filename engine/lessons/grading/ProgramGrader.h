#pragma once

#include "engine/lessons/grading/ProgramChecks.h"

namespace warpline::lessons {

/// Grades answers to a challenge that has a `program`. Several threads may share it.
class ProgramGrader {
public:
    /// Runs the starting program. Where that fails its own check, as one with a part left to write does, the
    /// solution's results are the right ones. Throws an Error where there are no results to compare with.
    ProgramGrader(Challenge challenge, ProgramRunner runner, const std::stop_token& stop = {});

    /// The first file is the program, and the others are its headers. A fault of the program fails it, with
    /// the reason. Any other fault is thrown.
    Grade grade(std::vector<SourceFile> files, const std::stop_token& stop = {}) const;

    /// Runs the program whose results count once more, and throws an Error if they differ. Every answer would
    /// then fail.
    void requireRepeatable(const std::stop_token& stop = {}) const;

    const ResultPtr& start() const { return m_start; }

private:
    ObservedRun run(std::vector<SourceFile> files, const std::stop_token& stop) const;

    Challenge m_challenge;
    ProgramRunner m_runner;
    ResultPtr m_start;
    ReferenceWork m_reference;
};

} // namespace warpline::lessons
