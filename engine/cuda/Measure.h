#pragma once

#include "engine/base/Progress.h"
#include "engine/cuda/Workspace.h"
#include "engine/run/Run.h"

namespace warpline::cuda {

/// Fills in the times, the verification and the Trace of a Run whose other parts are set. `setup` holds the
/// steps of a cold start so far.
void measure(Run& run, const BufferDataTable& data, Workspace& workspace, std::vector<SetupStep> setup,
             const std::stop_token& stop, const ProgressCallback& progress);

} // namespace warpline::cuda
