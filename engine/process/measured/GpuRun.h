#pragma once

#include "engine/process/source/Supervisor.h"
#include "engine/run/Backend.h"

namespace warpline {

/// Compiles `request.source` for those of `devices` that --gpus names, and runs it twice: on the CPU for its
/// races and counts, and then for real. However the program ends, the Run's Execution says so. Throws an
/// Error where there is no such GPU, no nvcc or no CUPTI, or a stop is requested.
RunPtr runOnGpu(const Request& request, const DeviceList& devices, const Supervision& terms,
                const std::stop_token& stop, const ProgressCallback& progress);

} // namespace warpline
