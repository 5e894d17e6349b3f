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

/// What each operation waited for. The simulator records it. For other traces it is inferred from times,
/// streams and host calls, and is Unknown where those show no cause.
Table<OpId, Wait> waitsOf(const Trace& trace, const Prerequisites& prerequisites);

/// "K4 waited for upload B4 in its own stream."
std::string explain(const Trace& trace, OpId operation, const Wait& wait);

/// "a busy engine"
std::string_view describe(CauseKind cause);
/// The name in JSON.
std::string_view nameOf(CauseKind cause);

} // namespace warpline
