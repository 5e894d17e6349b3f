#pragma once

#include "engine/run/Trace.h"

#include <optional>

namespace warpline {

/// A part of a Trace to look at alone.
struct Focus {
    Interval time;
    /// With one, the part is all that this range's process issued during `time`, however late that ran. The
    /// time is the range's own, or runs on to the end of a later range. Without one, the part is whatever
    /// lies in `time`, cut off at the ends.
    std::optional<std::uint32_t> range = {};

    bool operator==(const Focus&) const = default;
};

Focus focusOnRange(const Trace& trace, std::uint32_t range);

/// Finds the `nth` range of this name, counted from 1. Throws an Error that says what the trace has instead.
Focus focusOnRange(const Trace& trace, std::string_view name, std::int64_t nth);

/// "the range “step 3”", "the 1.50 ms from 1.00 ms"
std::string describe(const Trace& trace, const Focus& focus);

struct Slice {
    /// Its time 0 is the start of `extent`.
    Trace trace;
    /// Where it lies in the whole.
    Interval extent;
    /// Each operation's id in the whole.
    Table<OpId, OpId> originals;
};

Slice sliceOf(const Trace& whole, const Focus& focus);

/// Moves every record. What would then begin before 0 begins at 0.
void shiftTimes(Trace& trace, Nanoseconds shift);

} // namespace warpline
