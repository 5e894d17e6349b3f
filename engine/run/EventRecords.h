#pragma once

#include "engine/run/Run.h"

namespace warpline {

/// How much a capture says of the waits between its streams. What it says is in the `stream` and `event` of
/// its host calls, whose roles are Record, Wait and SyncEvent. Either may be `none`.
struct EventRecords {
    /// The calls of cudaStreamWaitEvent.
    std::int64_t waits = 0;
    /// Those that name an event which an earlier call is known to have recorded.
    std::int64_t linkedWaits = 0;
    /// Whether waits between streams can only be guessed: most waits are not linked, or the capture has
    /// several streams and no host calls. It is false where the program made no stream wait.
    bool areLacking = false;
};

EventRecords eventRecordsOf(const Trace& trace);

/// One sentence on how to capture event records with the profiler that wrote this file.
std::string_view howToCaptureEvents(const CaptureFile& file);

} // namespace warpline
