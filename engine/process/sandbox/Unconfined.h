#pragma once

#include "engine/lessons/grading/ProgramRunner.h"
#include "engine/process/source/CpuRun.h"

namespace warpline {

/// A ProgramRunner for a person's own answer, which runs with their rights.
lessons::ObservedRun runUnconfined(const lessons::ProgramJob& job, const std::stop_token& stop);

/// Saves the job's files in a temporary folder, compiles them, and runs every block. A time limit of 0 is
/// never.
recorder::Recording recordJob(const lessons::ProgramJob& job, const Supervision& terms,
                              GradingOptions options, const std::stop_token& stop);

/// The Recording must be valid.
lessons::ObservedRun simulateJob(const lessons::ProgramJob& job, recorder::Recording recording,
                                 const std::stop_token& stop);

} // namespace warpline
