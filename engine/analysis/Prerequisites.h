#pragma once

#include "engine/program/Program.h"
#include "engine/run/Trace.h"

#include <span>

namespace warpline {

/// Why a host call blocked.
enum class Hold : std::uint8_t {
    Nothing,
    Sync,         ///< The program asked for the wait.
    OwnCopy,      ///< The call waited for the copy that it issued.
    ImplicitSync, ///< The driver waited for the whole GPU, as in cudaFree and cudaHostUnregister.
    FullQueue,    ///< The stream's launch queue had no room.
    LazyLoading,  ///< The driver waited for the GPU before it loaded a kernel for its first launch.
    Poll,         ///< The last of a loop of queries, in which the host waited.
};

struct HostWait {
    Hold hold = Hold::Nothing;
    /// The call blocked until this operation ended or was under way.
    OpId awaited = none<OpId>;
};

/// Why an operation did not start sooner, and the operation behind that where there is one.
struct Wait {
    CauseKind cause = CauseKind::Unknown;
    OpId blocker = none<OpId>;
    /// Where the host was late because the driver held it unasked, these say why and in which call.
    Hold hold = Hold::Nothing;
    HostCallId heldIn = none<HostCallId>;
    /// The file lacks the record that would prove the cause.
    bool isProbable = false;

    bool operator==(const Wait&) const = default;
};

/// The order that a Trace's host calls demand of its operations. An event stands for the work before it.
struct Prerequisites {
    /// For each operation, the one that ended last of those that it had to follow.
    Table<OpId, Wait> latest;
    Table<HostCallId, HostWait> hostWaits;
    /// The operations in the order in which the host issued them.
    std::vector<OpId> issueOrder;
    /// The same operations, sorted by their starts.
    std::vector<OpId> startOrder;
    /// Whether the capture has calls of cudaStreamWaitEvent, but does not say what they wait for.
    bool lacksEventRecords = false;
};

/// A graph's launch is one host call, so the order of its nodes comes from `program`, which may be null.
Prerequisites prerequisitesOf(const Trace& trace, const Program* program = nullptr);

/// When the host had issued the operation and the work that it depends on was done.
Nanoseconds readyTime(const Trace& trace, const Prerequisites& prerequisites, OpId operation);

/// The operations in streams, sorted by their ends, to ask what ended last before some time.
class EndOrder {
public:
    EndOrder(const Trace& trace, const Prerequisites& prerequisites);

    /// Returns those that ended at `time` or before it, the latest last.
    std::span<const OpId> endedBy(Nanoseconds time);

private:
    const Trace& m_trace;
    const Prerequisites& m_prerequisites;
    /// Many traces never need it, so it is made at the first question.
    std::vector<OpId> m_order;
};

/// Says for each of the trace's names whether it contains `part`.
std::vector<bool> namesContaining(const Trace& trace, std::string_view part);

/// Whether the operation is a node of one of Warpline's own graphs.
bool isInGraph(const Trace& trace, const Operation& operation);

/// What each operation waited for. The simulator records it. For other traces it is inferred from times,
/// streams and host calls, and is Unknown where those show no cause.
Table<OpId, Wait> waitsOf(const Trace& trace, const Prerequisites& prerequisites);

/// "K4 waited for upload B4 in its own stream."
std::string explain(const Trace& trace, OpId operation, const Wait& wait);
/// "The host waited here until kernel K4 ended."
std::string explain(const Trace& trace, HostCallId call, const HostWait& wait);

/// "a busy engine"
std::string_view describe(CauseKind cause);
/// The name in JSON.
std::string_view nameOf(CauseKind cause);

} // namespace warpline
