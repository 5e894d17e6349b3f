#pragma once

#include "engine/lessons/Judge.h"
#include "engine/run/Backend.h"

namespace warpline::lessons {

struct QuestionResult {
    std::vector<Verdict> choices;
    /// The answer to a question that asks for a number, in its unit.
    double number = 0;
};

struct LessonResult {
    Runs runs;
    std::vector<QuestionResult> questions;
    std::vector<Verdict> claims;
    /// The name of the real GPU, if any run used one.
    std::string gpu;
};

/// Without a `gpu`, every run is simulated. So is any with a device of its own, a stated time, managed memory
/// or several GPUs.
LessonResult runLesson(const Lesson& lesson, Backend& backend, std::optional<GpuOrdinal> gpu,
                       const std::stop_token& stop, const ProgressCallback& progress);

/// Says where the figures come from. It is empty for a lesson without runs.
std::string describeSources(const LessonResult& outcome);
/// Lists each claim that did not hold there, and each question that the runs leave without an answer.
std::vector<std::string> describeSurprises(const LessonResult& outcome);

} // namespace warpline::lessons
