#pragma once

#include "engine/analysis/whatif/Change.h"
#include "engine/analysis/whatif/Playback.h"
#include "engine/run/Slice.h"

namespace warpline::whatif {

/// What some changes did to one Part.
struct Outcome {
    Plan plan;
    /// It is empty where nothing changed.
    simulator::CallTimes times;
    Nanoseconds span = 0;
    /// For each change, how many operations or calls it touched.
    std::vector<std::int64_t> touched;
};

/// One stretch of a trace, read and replayed unchanged.
class Part {
public:
    /// The stretch must have work that a call issued.
    Part(const Trace& whole, Slice slice, const DeviceProfile* device, const std::stop_token& stop);

    const Model& model() const { return m_model; }
    /// Where its time 0 lies in the whole trace.
    Nanoseconds origin() const { return m_origin; }
    Nanoseconds recordedSpan() const { return m_recordedSpan; }
    Nanoseconds replayedSpan() const { return m_replayedSpan; }

    Outcome change(const std::vector<Change>& changes, const std::stop_token& stop) const;

private:
    Model m_model;
    /// Each host call's id in the whole trace.
    Table<HostCallId, HostCallId> m_originalCalls;
    Nanoseconds m_origin;
    Nanoseconds m_recordedSpan = 0;
    Nanoseconds m_replayedSpan = 0;
};

/// From the first operation's start to the last one's end.
Interval extentOfWork(const Trace& trace);

} // namespace warpline::whatif
