#pragma once

#include "engine/run/Trace.h"
#include "engine/simulator/KernelDemand.h"

namespace warpline::simulator {

/// What the host waits for after it has issued a call.
enum class HostWait : std::uint8_t { Nothing, Start, End };

/// What one call costs, whenever it runs. Times are in nanoseconds.
struct Task {
    CallRole role = CallRole::HostOnly;
    Engine engine = Engine::Compute;
    bool toDevice = false;
    /// The host's staging sets the pace, so a copy in the other direction does not slow it.
    bool staged = false;
    /// A kernel's first launch in a fresh process, which waits for an idle GPU to load its code.
    bool loadsCode = false;
    HostWait hostWait = HostWait::Nothing;
    GpuOrdinal gpu = 0;
    /// An index into Tasks::kernels.
    std::uint32_t kernel = 0;

    Nanoseconds callTime = 0;
    /// Staging before the work is issued, and after the wait.
    Nanoseconds stageBefore = 0;
    Nanoseconds stageAfter = 0;
    /// A copy's time on its engine, alone.
    double setupTime = 0;
    double moveTime = 0;
    /// Managed bytes that this call's page faults move.
    Bytes faulted = 0;
};

struct Tasks {
    Table<CallId, Task> byCall;
    std::vector<KernelDemand> kernels;
};

Tasks planTasks(const Program& program, const DeviceProfile& device);

Nanoseconds allocationTime(const Buffer& buffer, const DeviceProfile& device);

} // namespace warpline::simulator
