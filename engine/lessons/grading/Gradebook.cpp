#include "engine/lessons/grading/Gradebook.h"

#include "engine/base/Text.h"
#include "engine/reports/Csv.h"

namespace warpline::lessons {
namespace {

std::string csvLine(const std::vector<std::string>& texts)
{
    // Excel cuts a cell at 32,767 characters, and spills the rest into the next row.
    constexpr std::size_t maxCellBytes = 8000;
    std::vector<std::string> cells;
    for (const std::string& text : texts)
        cells.push_back(csvCell(shortened(printable(text), maxCellBytes)));
    return joined(cells, ",") + '\n';
}

/// Says why a person should look at a challenge's points, or returns nothing.
std::string doubtAt(const StudentGrade& student, std::size_t challenge)
{
    const auto [file, attempt] = student.bestAt(challenge);
    if (!attempt->passed)
        return file->doubt;
    std::vector<std::string> failing;
    for (const FileGrade& other : student.files) {
        if (!other.attempts.empty() && !other.passed() && other.attempts.front().challenge == challenge)
            failing.push_back(printable(other.path));
    }
    if (failing.empty())
        return "";
    return fmt::format("Other files fail it: {}. See whether they are guesses, or other students'.",
                       joined(failing, "; "));
}

} // namespace

std::string_view nameOf(Standing standing)
{
    constexpr std::array names{"passed", "not passed", "partly graded", "not graded", "in doubt"};
    return names.at(indexOf(standing));
}

Score scoreOf(const StudentGrade& student, const Lesson& lesson)
{
    Score score;
    bool passedAll = true;
    bool isInDoubt = false;
    const bool hasGrade =
        std::ranges::any_of(student.files, [](const FileGrade& file) { return file.error.empty(); });
    for (std::size_t i = 0; i < lesson.challenges.size(); ++i) {
        const Challenge& challenge = lesson.challenges[i];
        const std::string label =
            lesson.challenges.size() > 1 ? fmt::format("Challenge {}: ", challenge.name) : "";
        const auto [file, attempt] = student.bestAt(i);
        const bool passed = attempt != nullptr && attempt->passed;
        passedAll = passedAll && passed;
        score.pointsByChallenge.push_back(passed ? challenge.points : 0);
        score.points += score.pointsByChallenge.back();
        if (attempt == nullptr) {
            if (hasGrade)
                score.reasons.push_back(label + "No file answers it.");
            continue;
        }
        score.graded.push_back(fmt::format("{}{}: {}", label, printable(file->path), file->description));
        for (const Verdict& check : attempt->checks) {
            if (!check.holds)
                score.reasons.push_back(label + check.text);
        }
        if (const std::string doubt = doubtAt(student, i); !doubt.empty()) {
            isInDoubt = true;
            score.reasons.push_back(label + doubt);
        }
    }

    bool hasError = false;
    for (const FileGrade& file : student.files) {
        hasError = hasError || !file.error.empty();
        if (!file.error.empty())
            score.reasons.push_back(file.error);
    }
    if (isInDoubt)
        score.standing = Standing::InDoubt;
    else if (passedAll)
        score.standing = Standing::Passed;
    else if (hasGrade)
        score.standing = hasError ? Standing::PartlyGraded : Standing::NotPassed;
    return score;
}

std::string gradebookHeading(const Lesson& lesson)
{
    std::vector<std::string> columns{"student", "id", "status", "points", "max_points"};
    for (const Challenge& challenge : lesson.challenges) {
        if (lesson.challenges.size() > 1)
            columns.push_back("points_" + challenge.name);
    }
    columns.insert(columns.end(), {"graded", "reasons"});
    // Without a byte order mark, Excel garbles any name with an accent.
    return "\xEF\xBB\xBF" + csvLine(columns);
}

std::string gradebookRow(const StudentGrade& student, const Lesson& lesson)
{
    const Score score = scoreOf(student, lesson);
    // A 0 would say that the answer was wrong.
    const auto cellOf = [&](int points) {
        return score.standing == Standing::NotGraded ? std::string() : std::to_string(points);
    };
    std::vector<std::string> cells{student.name, student.id, std::string(nameOf(score.standing)),
                                   cellOf(score.points), std::to_string(lesson.totalPoints())};
    if (lesson.challenges.size() > 1)
        std::ranges::transform(score.pointsByChallenge, std::back_inserter(cells), cellOf);
    cells.insert(cells.end(), {joined(score.graded, " | "), joined(score.reasons, " | ")});
    return csvLine(cells);
}

} // namespace warpline::lessons
