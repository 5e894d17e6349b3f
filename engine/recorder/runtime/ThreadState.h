#pragma once

#include "engine/program/Program.h"
#include "resources/recorder/Interface.h"

namespace warpline::recorder {

/// Time that a thread spends without a CUDA call. It becomes one HostWork when the next call is recorded.
struct HostWait {
    std::string_view label;
    StatementId site{};
};

/// What the runtime keeps for each of the program's threads. It has no destructor, because a program's own
/// destructors may still call CUDA.
struct ThreadState {
    bool hasBegun = false;
    bool isInCall = false;
    /// The call that it is making, and its site once that has been asked for.
    layer::Entry entry{};
    std::optional<StatementId> site;
    /// A thread gets a number with its first recorded call.
    std::optional<HostThread> id;
    GpuOrdinal gpu = 0;
    layer::Status lastError = layer::Status::Success;
    layer::CaptureMode captureMode = layer::CaptureMode::Global;
    int openRanges = 0;

    /// The thread's clock shows at least this.
    Nanoseconds notBefore = 0;
    std::optional<HostWait> wait;
    /// Where it last read a clock, if it has recorded no call since.
    StatementId lastClockSite = none<StatementId>;
    /// While it runs a stream's host function, this is its clock.
    std::optional<Nanoseconds> hostFunctionTime;
};

inline ThreadState& thisThread()
{
    thread_local ThreadState state;
    return state;
}

} // namespace warpline::recorder
