#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"

#include <memory>

namespace warpline::recorder {

/// Tells the simulator's time while a Program grows. Each answer takes in all the calls made so far, so a
/// graph's launch must be whole. Times count from the first call. It is for one thread at a time.
class Clock {
public:
    /// It keeps both references. The Program may only gain calls and rows, and its buffers may grow.
    /// Its answers are exact until it has simulated `allowance` calls, and 8 more for each of the Program's.
    /// Only a program that keeps asking while its GPU is never idle gets that far, and then they are close.
    Clock(const Program& program, const DeviceProfile& device, std::size_t allowance = 1'000'000);
    ~Clock();

    /// When the thread's last call returned, or 0 before its first. It never goes back.
    Nanoseconds hostTime(HostThread thread);
    /// The time of the thread that is furthest ahead.
    Nanoseconds latestHostTime();
    /// When the GPU passes the event's last record, or 0 without one.
    Nanoseconds eventTime(EventId event);
    /// When the work ends that cudaStreamSynchronize would wait for, or 0 without any.
    Nanoseconds streamEnd(StreamId stream);

    bool isReady(EventId event, HostThread thread) { return eventTime(event) <= hostTime(thread); }
    bool isReady(StreamId stream, HostThread thread) { return streamEnd(stream) <= hostTime(thread); }

private:
    class State;
    std::unique_ptr<State> m_state;
};

} // namespace warpline::recorder
