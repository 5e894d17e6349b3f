#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// Why an operation did not start sooner, and the operation behind that where there is one.
struct Wait {
    CauseKind cause = CauseKind::Unknown;
    OpId blocker = none<OpId>;
    bool operator==(const Wait&) const = default;
};

/// The order that a Trace's host calls demand of its operations. An event stands for the work before it.
struct Prerequisites {
    /// For each operation, the one that ended last of those that it had to follow.
    Table<OpId, Wait> latest;
    /// For each host call that blocked until an operation ended or was under way, that operation.
    Table<HostCallId, OpId> awaitedByHost;
    /// The operations in the order in which the host issued them.
    std::vector<OpId> issueOrder;
    /// The same operations, sorted by their starts.
    std::vector<OpId> startOrder;
};

Prerequisites prerequisitesOf(const Trace& trace);

} // namespace warpline
