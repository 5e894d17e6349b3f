#pragma once

#include "engine/recorder/clock/Past.h"

namespace warpline::recorder::timing {

struct CallTime {
    Interval host;
    /// It counts only for a call that goes into a stream.
    Nanoseconds gpuEnd = 0;
};

/// Simulates the calls that follow `past`, and returns their times in order. Its cost does not grow with the
/// past. The times are those of the whole Program's simulation if the GPUs were idle when the past ended.
/// Otherwise the past's work holds up what waits for it, but no longer competes for the engines.
std::vector<CallTime> simulateTail(const Program& program, const Past& past, const DeviceProfile& device);

} // namespace warpline::recorder::timing
