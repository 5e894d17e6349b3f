#pragma once

#include "engine/simulator/Tasks.h"

namespace warpline::simulator {

/// What a capture says of one call. The simulator takes these lengths in place of its own estimates, and
/// still works out every wait.
struct RecordedCall {
    /// The thread works for this long before the call.
    Nanoseconds hostWork = 0;
    /// If this is set, that work begins when this call of another thread has returned.
    CallId follows = none<CallId>;
    /// If this is set, the driver holds the thread in the call until that work has ended.
    CallId heldUntil = none<CallId>;
    /// The call's own time before it hands its work over, and after that and after any wait.
    Nanoseconds untilIssue = 0;
    Nanoseconds untilReturn = 0;

    /// The work's length with the GPU to itself.
    Nanoseconds length = 0;
    /// For this last part of its length, a kernel leaves the SMs to others.
    Nanoseconds tail = 0;
    /// Unless it is negative, this replaces the usual latency after the work that this work follows.
    Nanoseconds handOver = -1;
    /// Until then, the GPU is busy with work that is not in the Program.
    Nanoseconds notBefore = 0;
    /// From 0 to 1: how much of the GPU a kernel uses. Kernels slow each other once their shares exceed 1.
    float share = 1;
    HostWait hostWait = HostWait::Nothing;
    /// The copy does not queue for the engine of its direction.
    bool passesEngine = false;
};

/// Goes with a Program that was made from a capture.
struct Recording {
    Table<CallId, RecordedCall> calls;
    /// The order that the capture shows besides that of its streams. `awaited` comes first in the Program.
    std::vector<StatedWait> waits;
    HandOvers handOvers;
};

Tasks planTasks(const Program& program, const Recording& recording, const DeviceProfile& device);

} // namespace warpline::simulator
