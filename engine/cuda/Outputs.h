#pragma once

#include "engine/cuda/Executor.h"

namespace warpline::cuda {

/// Makes sure that what verifyOutputs() finds is the next repeat's own work.
void poisonOutputs(const Program& program, const BufferDataTable& data, const Executor& executor);

/// Sets the run's verification, and its snapshots. Where no buffer has expected contents, the Program runs
/// twice more: the right result is then that of the same calls, made one at a time.
void verifyOutputs(Run& run, const BufferDataTable& data, Executor& executor, const std::stop_token& stop);

} // namespace warpline::cuda
