#pragma once

#include "engine/program/Schedule.h"

namespace warpline {

/// The kernels have no costs yet, since only checked arguments are safe to give to a cost function.
/// Throws an Error where an index or a range lies outside what was declared, or a loop is too long.
Program unroll(const Schedule& schedule);

/// Gives each launch a row of the kernels with the cost that its arguments make.
void addCosts(Program& program, const KernelDefinitions& definitions);

/// The rows match the buffers of the Program that unroll() gives.
BufferDataTable bufferDataOf(const Schedule& schedule);

} // namespace warpline
