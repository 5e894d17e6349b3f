#include "engine/run/EventRecords.h"

#include <unordered_set>

namespace warpline {

EventRecords eventRecordsOf(const Trace& trace)
{
    EventRecords records;
    std::unordered_set<EventId> recorded;
    for (const HostCall& call : trace.hostCalls) {
        if (call.role == CallRole::Record && isSet(call.event))
            recorded.insert(call.event);
        if (call.role != CallRole::Wait)
            continue;
        ++records.waits;
        if (recorded.contains(call.event))
            ++records.linkedWaits;
    }
    // A few waits are for events that were recorded before the capture began.
    const bool areMostUnlinked = 2 * records.linkedWaits < records.waits;
    const bool hidesItsWaits = trace.hostCalls.empty() && trace.streams.size() > 1;
    records.areLacking = trace.source == Source::Imported && (areMostUnlinked || hidesItsWaits);
    return records;
}

std::string_view howToCaptureEvents(const CaptureFile& file)
{
    if (file.format.starts_with("Kineto"))
        return "To record them, give torch.profiler.profile the argument "
               "experimental_config=torch.profiler._ExperimentalConfig(enable_cuda_sync_events=True).";
    return "To record them, capture with \"nsys profile --cuda-event-trace=true\", and open the report or "
           "its "
           "SQLite export.";
}

} // namespace warpline
