#pragma once

#include "engine/analysis/Lanes.h"
#include "engine/files/import/Import.h"
#include "engine/lessons/Formula.h"
#include "engine/lessons/grading/ProgramRules.h"

#include <algorithm>
#include <filesystem>

namespace warpline::lessons {

/// A sentence, and the condition under which it is true.
struct Assertion {
    Passage words;
    Passage condition;
};

struct LessonRun {
    std::string name;
    Experiment experiment;
    /// A run with its own device is always simulated. Others run on a real GPU if there is one.
    std::optional<DeviceProfile> device = {};
    /// An imported trace, which replaces the experiment.
    RunPtr trace = {};
    SourceLocation location = {};
};

/// The answer to a question that asks for a number.
struct NumberAnswer {
    Passage formula;
    /// The unit in which the student answers, such as "ms". It is empty for a plain number.
    std::string unit;
    /// In that unit, or as a share of the right answer.
    double tolerance = 0;
    bool isRelative = false;
};

constexpr std::size_t maxChoices = 6;

/// It has either choices or a number.
struct Question {
    Passage words;
    std::vector<Assertion> choices = {};
    std::optional<NumberAnswer> number = {};
    std::vector<Passage> hints = {};
};

/// One file of CUDA source.
struct ProgramFile {
    /// A file's name without a folder, which ends in ".cu".
    std::string name;
    std::string text;
};

struct Challenge {
    /// It is unique in its lesson. A challenge that the file does not name has its number: "1", "2".
    std::string name;
    Passage words;
    int points = 1;
    std::vector<Passage> hints = {};
    /// Its device is always set. Where the challenge has a `program`, only that device counts.
    LessonRun start = {};
    /// The knobs that a student may change, and "device" where that is not locked.
    std::vector<std::string> free = {};
    /// These refer to the runs "you" and "start".
    std::vector<Assertion> goals = {};
    /// An answer that passes, for testing the lesson. A handout has none.
    std::optional<Experiment> solution = {};
    /// The CUDA program that the student edits. It takes the place of knobs and scripts.
    std::optional<ProgramFile> program = {};
    std::optional<ProgramFile> programSolution = {};
    ProgramRules programRules = {};

    bool isFree(std::string_view knob) const { return std::ranges::find(free, knob) != free.end(); }
};

enum class PageKind : std::uint8_t { Introduction, Question, Explanation, Challenge };

/// One screen of a lesson.
struct Page {
    PageKind kind = PageKind::Introduction;
    /// A blank line separates paragraphs.
    Passage words = {};
    /// The index of the question that the page asks or explains.
    std::optional<std::size_t> question = {};
    /// The index of the challenge that the page sets.
    std::optional<std::size_t> challenge = {};
    /// The names of a baseline, if any, and of the run under it. A challenge shows its own start instead.
    std::vector<std::string> shown = {};
    /// The knobs that the page teaches.
    std::vector<std::string> knobs = {};
    /// One of viewNames.
    std::string view = "timeline";
    LaneMode lanes = LaneMode::Engines;
};

constexpr std::array<std::string_view, 9> viewNames{
    "timeline", "occupancy", "occupancy-arithmetic", "occupancy-curves", "occupancy-grid", "blocks", "lab",
    "latency",  "snapshots"};

struct Lesson {
    std::string id;
    std::string title;
    /// The list of lessons shows this sentence, under the heading of the topic.
    std::string summary;
    std::string topic;
    /// What is simulated on a machine with no GPU, and in the challenges.
    DeviceProfile device;
    std::vector<LessonRun> runs;
    std::vector<Page> pages;
    std::vector<Question> questions;
    std::vector<Assertion> claims;
    /// A lesson of format 1 has exactly one, and others may have none.
    std::vector<Challenge> challenges;
    /// The file's text.
    std::string source;
    /// An absolute path. It is empty for a built-in lesson.
    std::filesystem::path file;

    /// Takes a challenge's name or its number from 1. Returns null where the lesson has no such challenge.
    const Challenge* findChallenge(std::string_view nameOrNumber) const;
    int totalPoints() const;
};

using LessonPtr = std::shared_ptr<const Lesson>;

bool isLesson(std::string_view text);
/// Throws an Error that names the line at fault. Traces, profiles and programs are looked for in `folder`.
/// Without a folder, no file is read.
Lesson parseLesson(std::string_view text, const std::filesystem::path& folder = {},
                   const NsysExporter& exporter = {});

/// The lessons come in the order of a course.
const std::vector<LessonPtr>& builtInLessons();
/// Takes a built-in id or a path. Throws an Error that names it.
LessonPtr loadLesson(const std::string& idOrPath, const NsysExporter& exporter = {});

} // namespace warpline::lessons
