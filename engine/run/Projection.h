#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// Follows each NVTX range through the calls that its thread made inside it, to their operations.
std::vector<Projection> projectRanges(const Trace& trace);

} // namespace warpline
