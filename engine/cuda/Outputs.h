#pragma once

#include "engine/cuda/Executor.h"

namespace warpline::cuda {

/// So that what verifyOutputs() finds is the next repeat's own work.
void poisonOutputs(const Program& program, const Executor& executor);

/// Sets the run's verification, and its snapshots. A Program that checks itself runs twice more for this.
void verifyOutputs(Run& run, Executor& executor, const std::stop_token& stop);

} // namespace warpline::cuda
