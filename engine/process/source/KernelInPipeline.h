#pragma once

#include "engine/run/Backend.h"

#include <functional>

namespace warpline {

using SourceRunner = std::function<RunPtr(const Request&)>;

/// Runs a request whose source is only a kernel: writes the host code of its pipeline, and gives both to
/// `runSource` as an ordinary program. The Run's verification compares it with the one-chunk serial run.
RunPtr runKernelInPipeline(const Request& request, const DeviceProfile& device,
                           const SourceRunner& runSource);

} // namespace warpline
