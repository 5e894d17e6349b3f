#pragma once

#include "engine/cuda/CallIssuer.h"
#include "engine/gpu/DeviceProfile.h"
#include "engine/run/BlockTrace.h"

namespace warpline::cuda {

/// Runs the Program's watched launches again on an idle GPU, with instrumented kernels. Returns nothing
/// where there are none, or where the instrumented kernel needs too many registers to launch.
std::optional<BlockTrace> watchBlocks(const Program& program, const CallIssuer& issuer,
                                      const DeviceProfile& device);

} // namespace warpline::cuda
