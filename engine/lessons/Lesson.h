#pragma once

#include "engine/analysis/Lanes.h"
#include "engine/files/import/Import.h"
#include "engine/lessons/Formula.h"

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

/// One screen of a lesson.
struct Page {
    Passage words;
    /// The names of a baseline, if any, and of the run under it.
    std::vector<std::string> shown;
    /// One of viewNames.
    std::string view = "timeline";
    LaneMode lanes = LaneMode::Engines;
};

constexpr std::array<std::string_view, 6> viewNames{"timeline", "occupancy", "blocks",
                                                    "lab",      "latency",   "snapshots"};

struct Challenge {
    Passage words;
    LessonRun start;
    /// The knobs that a student may change, and "device" where that is not locked.
    std::vector<std::string> free;
    /// These refer to the runs "you" and "start".
    std::vector<Assertion> goals;
    /// An answer that passes, for testing the lesson.
    std::optional<Experiment> solution;

    bool isFree(std::string_view knob) const { return std::ranges::find(free, knob) != free.end(); }
};

struct Lesson {
    std::string id;
    std::string title;
    /// What is simulated on a machine with no GPU, and in the challenge.
    DeviceProfile device;
    std::vector<LessonRun> runs;
    Page question;
    std::vector<Assertion> choices;
    std::vector<Page> explanation;
    std::vector<Assertion> claims;
    Challenge challenge;
    /// The file's text.
    std::string source;
    /// An absolute path. It is empty for a built-in lesson.
    std::filesystem::path file;
};

using LessonPtr = std::shared_ptr<const Lesson>;

bool isLesson(std::string_view text);
/// Throws an Error that names the line at fault. Traces and profiles are looked for in `folder`.
Lesson parseLesson(std::string_view text, const std::filesystem::path& folder = {},
                   const NsysExporter& exporter = {});

/// The lessons come in the order of a course.
const std::vector<LessonPtr>& builtInLessons();
/// Takes a built-in id or a path. Throws an Error that names it.
LessonPtr loadLesson(const std::string& idOrPath, const NsysExporter& exporter = {});

} // namespace warpline::lessons
