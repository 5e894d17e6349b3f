#pragma once

#include "engine/run/Slice.h"

// Chooses the parts of a trace that a Replay reads.
namespace warpline::whatif {

/// The part in focus, or else everything. A stretch of time keeps the calls that issued its work, however far
/// the host ran ahead.
Slice sliceToReplay(const Trace& whole, const std::optional<Focus>& focus);

struct Sample {
    /// They are spread evenly over the operations in focus. There are none where those are few.
    std::vector<Focus> stretches;
    /// These are of all that is in focus.
    std::int64_t operations = 0;
    Nanoseconds span = 0;
};

Sample sampleOf(const Trace& whole, const std::optional<Focus>& focus);

} // namespace warpline::whatif
