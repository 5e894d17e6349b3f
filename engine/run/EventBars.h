#pragma once

#include "engine/run/RunRecorder.h"

namespace warpline {

/// The two events around one operation.
struct EventPair {
    Interval raw;
    /// Pairs with the same number cannot have run at once. A kernel that leaves room for others has none.
    std::optional<int> engine;
    /// For a kernel, this is how long an event took at that moment. A third event after the pair measures it.
    Nanoseconds eventCost = 0;
};

/// Returns the part of each pair in which the operation worked.
/// - A raw pair opens when the operation reaches the head of its stream, so it includes the wait for the
///   engine. An operation starts no earlier than the end of the one before it on that engine.
/// - A kernel's pair also holds a delay at each end, which grows severalfold while copies load the link, as
///   an event's own cost does. That cost comes off each end.
std::vector<Interval> workedParts(const std::vector<EventPair>& pairs);

} // namespace warpline
