#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/run/BlockTrace.h"

namespace warpline {

/// The time from a block's end until the next block has its slot, as measured on an H200.
constexpr Nanoseconds blockSlotHandover = 300;

/// A block can note the time only once it runs, and a busy SM keeps new warps waiting behind older ones. This
/// moves each start back to when the block got its slot, for one launch that ran alone. It leaves a launch
/// whose blocks end about as fast as the GPU can start them, since its slots do stand empty.
void correctBlockStarts(BlockTrace& trace, const DeviceProfile& device);

} // namespace warpline
