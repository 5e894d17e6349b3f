#pragma once

#include "engine/analysis/Prerequisites.h"

#include <array>

namespace warpline {

/// The chain of waits that leads from the start to the last operation's end.
struct CriticalPath {
    /// The earliest comes first.
    std::vector<OpId> operations;
    /// Each operation's time counts towards the cause for which the next one on the path waited for it.
    /// All the time for which a ready operation stood in a shared queue counts towards that queue.
    std::array<Nanoseconds, causeKindCount> byCause{};
    /// The last operation's own time, for which nothing waits.
    Nanoseconds lastOperation = 0;
    /// The sum of the above.
    Nanoseconds length = 0;

    double shareOf(CauseKind cause) const { return ratio(byCause.at(indexOf(cause)), length); }
};

/// The trace must have an operation in a stream.
CriticalPath criticalPathOf(const Trace& trace, const Table<OpId, Wait>& waits,
                            const Prerequisites& prerequisites);

/// "62% waiting for a busy engine, 33% for stream order, 5% in the last operation"
std::string describe(const CriticalPath& path);

} // namespace warpline
