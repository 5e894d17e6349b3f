#pragma once

#include "engine/analysis/Prerequisites.h"

// Many captures hold the calls of cudaEventRecord and cudaStreamWaitEvent, but not their streams and events.
// The waits between streams are then inferred here, for the explanations and for the what-if alike.
namespace warpline {

/// `waiter` could not start until `awaited`, in another stream, had ended. The times never contradict it.
struct StreamWait {
    OpId waiter{};
    OpId awaited{};

    bool operator==(const StreamWait&) const = default;
};

/// Infers a wait for each cudaStreamWaitEvent whose stream or record the capture does not give. The waiter is
/// the next operation issued, and the awaited one is the latest, of those that an event was recorded
/// after, that ended in time. This also finds waits that delayed nothing, which can bind once the program is
/// changed.
std::vector<StreamWait> waitsFromUnlinkedCalls(const Trace& trace);

/// Gives a probable cause to those of a capture's operations whose delay the records do not explain.
void addProbableCauses(const Trace& trace, const Prerequisites& prerequisites, Table<OpId, Wait>& waits);

/// Every wait between streams that a capture does not record: those above, and those that only the times
/// show, where a delayed operation started just as another stream's ended. They are sorted by their waiters.
std::vector<StreamWait> probableStreamWaits(const Trace& trace);

} // namespace warpline
