#pragma once

#include "engine/cuda/CallIssuer.h"
#include "engine/gpu/DeviceProfile.h"
#include "engine/run/BlockTrace.h"

namespace warpline::cuda {

/// Runs the Program's watched launches again on an idle GPU, as their instrumented twins. Empty where there
/// are none, or where a twin's few more registers keep it from launching.
std::optional<BlockTrace> watchBlocks(const Program& program, const CallIssuer& issuer,
                                      const DeviceProfile& device);

} // namespace warpline::cuda
