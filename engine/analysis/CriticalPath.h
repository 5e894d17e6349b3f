#pragma once

#include "engine/analysis/Breakdown.h"

#include <array>

namespace warpline {

/// The chain of operations, each waiting for the one before, that leads to the last operation's end.
struct CriticalPath {
    /// The earliest comes first.
    std::vector<OpId> operations;

    /// What runs on the path, over the span. Where none of its operations runs, it is idle.
    Breakdown work;
    /// The time of `work` by the kind of operation. Communication kernels are left out.
    std::array<Nanoseconds, opKindCount> byKind{};
    /// The part of its idle time in which the path waits for the host.
    Nanoseconds hostTime = 0;

    /// Each operation's time counts towards the cause for which the next one on the path waited for it.
    /// All the time for which a ready operation stood in a shared queue counts towards that queue.
    std::array<Nanoseconds, causeKindCount> byCause{};
    /// The last operation's own time, for which nothing waits.
    Nanoseconds lastOperation = 0;
    /// The sum of those two. In a run of knobs it also covers the time before the first operation.
    Nanoseconds length = 0;

    double shareOf(CauseKind cause) const { return ratio(byCause.at(indexOf(cause)), length); }
};

/// The trace must have an operation in a stream.
CriticalPath criticalPathOf(const Trace& trace, const Table<OpId, Wait>& waits,
                            const Prerequisites& prerequisites);

/// What runs on it: "90% uploads, 5% kernels and 5% downloads"
std::string describe(const CriticalPath& path);
/// What its operations waited for: "62% a busy engine and 33% stream order"
std::string describeWaits(const CriticalPath& path);

} // namespace warpline
