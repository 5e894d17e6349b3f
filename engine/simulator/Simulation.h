#pragma once

#include "engine/run/RunRecorder.h"
#include "engine/simulator/EngineEvents.h"
#include "engine/simulator/Tasks.h"

#include <stop_token>

namespace warpline::simulator {

/// When each call ran on the host and on the GPU, and why not sooner.
struct CallTimes {
    Table<CallId, Interval> host;
    Table<CallId, Interval> gpu;
    Table<CallId, Cause> causes;
    /// When the last host thread was done.
    Nanoseconds end = 0;
};

CallTimes runEvents(const Program& program, const Tasks& tasks, const DeviceProfile& device,
                    const std::stop_token& stop);

} // namespace warpline::simulator
