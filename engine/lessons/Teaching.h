#pragma once

#include "engine/lessons/Lesson.h"
#include "engine/run/Backend.h"

namespace warpline::lessons {

/// A sentence with its figures filled in, and whether the runs bear it out.
struct Verdict {
    std::string text;
    bool holds = false;
};

struct LessonResult {
    Runs runs;
    std::vector<Verdict> choices;
    std::vector<Verdict> claims;
    /// The name of the real GPU, if any run used one.
    std::string gpu;
};

/// Without a `gpu`, every run is simulated. So is any with a device of its own, a stated time, managed memory
/// or several GPUs.
LessonResult runLesson(const Lesson& lesson, Backend& backend, std::optional<GpuOrdinal> gpu,
                       const std::stop_token& stop, const ProgressCallback& progress);

/// Where the figures come from, and each claim that did not hold there.
std::string describeSources(const LessonResult& outcome);
std::vector<std::string> describeSurprises(const LessonResult& outcome);

struct Grade {
    /// The goals, after any rule that was broken.
    std::vector<Verdict> checks;
    /// This is null if the answer could not be run.
    ResultPtr result;

    bool passed() const { return std::ranges::all_of(checks, &Verdict::holds); }
};

/// Simulates the answer again, on the challenge's device. `device` counts only where that is free.
Grade grade(const Challenge& challenge, const Experiment& answer, const std::optional<DeviceProfile>& device,
            const std::stop_token& stop = {});

struct Submission {
    Experiment experiment;
    std::optional<DeviceProfile> device = {};
    /// The lesson's id, if this is a session that was saved at a challenge.
    std::string lesson = {};
};

/// What a file holds: a session's run on screen, a command line or a script. Throws an Error that names the
/// file.
Submission readSubmission(const std::filesystem::path& path, const Challenge& challenge);

} // namespace warpline::lessons
