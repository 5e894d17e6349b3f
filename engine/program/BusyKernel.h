#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/KernelDefinition.h"
#include "engine/program/Program.h"

namespace warpline {

constexpr Parameter spinLength{"nanoseconds", ParameterType::LongLong, 0, 10 * second};

/// Stands in for a kernel of a stated length. Its arguments are that length and maxResidentBlocks().
const KernelDefinition& busyKernel();

/// Throws an Error for figures that no GPU could take.
BlockResources checkedResources(const KernelDefinition& kernel, std::int64_t threads, Bytes shared,
                                int registers);
/// Counts the blocks that the GPU holds at once. Throws an Error where it holds none.
std::int64_t maxResidentBlocks(const BlockResources& block, const DeviceProfile& device);
/// Rounds a number of registers to one of kernels::registerClasses.
int registerClassFor(int registers);

} // namespace warpline
