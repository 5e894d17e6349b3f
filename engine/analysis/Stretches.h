#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// With no work on any GPU for longer than this, a program is doing something else.
constexpr Nanoseconds shortestPause = 2 * millisecond;

/// A capture holds set-up and pauses as well as the work. This tells them apart.
struct Stretches {
    /// Time within the span with no operation at all.
    Nanoseconds idle = 0;
    std::int64_t pauses = 0;
    Interval longestPause;
    /// The span less its pauses.
    Nanoseconds active = 0;
    /// Where the first stretch with a kernel begins. What lies before it is set-up.
    Nanoseconds workStart = 0;
    Nanoseconds activeBeforeWork = 0;
};

/// `startOrder` is not empty.
Stretches stretchesOf(const Trace& trace, const std::vector<OpId>& startOrder);

} // namespace warpline
