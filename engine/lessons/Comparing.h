#pragma once

#include "engine/lessons/Lesson.h"

// What differs between a lesson's runs.
namespace warpline::lessons {

/// Lists the knobs of `run` that have another value in some run of the same workload.
std::vector<std::string> variedKnobs(const LessonRun& run, const std::vector<LessonRun>& runs);

/// Titles a run by what sets it apart from the other: "Stride = 16". It is empty where the run's usual title
/// says that already.
std::string titleBeside(const Run& run, const Run& other);

} // namespace warpline::lessons
