#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"
#include "engine/run/BlockTrace.h"

namespace warpline {

/// The Program's watched launches alone on the GPU, in even waves. Empty where it has none.
std::optional<BlockTrace> simulateBlocks(const Program& program, const DeviceProfile& device,
                                         bool withRecords);

} // namespace warpline
