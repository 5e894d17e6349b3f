#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/KernelDefinition.h"
#include "engine/program/Program.h"

namespace warpline {

constexpr Parameter spinLength{"nanoseconds", ParameterType::LongLong, 0, 10 * second};

/// Stands in for a kernel of a stated length. Its arguments are that length, and maxResidentBlocks() its
/// blocks.
const KernelDefinition& busyKernel();

/// For figures that a person typed. Throws an Error where no GPU could take them.
BlockResources checkedResources(const KernelDefinition& kernel, std::int64_t threads, Bytes shared,
                                int registers);
/// How many such blocks the GPU holds at once. Throws an Error where it holds none.
std::int64_t maxResidentBlocks(const BlockResources& block, const DeviceProfile& device);
/// The one of kernels::registerClasses that stands in for this many.
int registerClassFor(int registers);

} // namespace warpline
