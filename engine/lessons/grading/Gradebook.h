#pragma once

#include "engine/lessons/grading/ClassGrader.h"

/// A student's points and the reasons for them, and their row in a spreadsheet.
namespace warpline::lessons {

enum class Standing : std::uint8_t {
    Passed,
    NotPassed,
    /// Points are missing, and a file that could not be graded may hold the answer.
    PartlyGraded,
    NotGraded,
    /// The points rest on a guess at which file or command is the student's answer.
    InDoubt,
};

std::string_view nameOf(Standing standing);

struct Score {
    Standing standing = Standing::NotGraded;
    int points = 0;
    /// There is one entry for each challenge.
    std::vector<int> pointsByChallenge = {};
    /// Each says which file counted for a challenge, and what was taken from it.
    std::vector<std::string> graded = {};
    /// Each check that was not met, and each file that was not graded.
    std::vector<std::string> reasons = {};
};

/// A challenge gives all its points if any of the student's files passes it.
Score scoreOf(const StudentGrade& student, const Lesson& lesson);

/// The first line of the CSV, and one student's.
std::string gradebookHeading(const Lesson& lesson);
std::string gradebookRow(const StudentGrade& student, const Lesson& lesson);

} // namespace warpline::lessons
