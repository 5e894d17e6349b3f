#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"

namespace warpline {

/// The formula that courses teach: the longest stage, plus one chunk's share of the others; but no less
/// than any one stream's work. It knows the device's plain rates, and no fixed cost, queue or contention.
Nanoseconds textbookBound(const Program& program, const DeviceProfile& device);

} // namespace warpline
