#pragma once

#include "engine/run/Trace.h"
#include "engine/simulator/Recording.h"

// A trace is read into Steps, the changes edit those, and each Step then becomes one call of a Program.
namespace warpline::whatif {

enum class StepKind : std::uint8_t {
    Work,
    SyncDevice,
    SyncStream,
    SyncWork, ///< The host waits for the Steps in `awaits` alone.
    Marker,   ///< It takes a place in its stream, and does no work there.
    HostOnly,
    Removed, ///< A change took the call away. The host's work before it stays.
};

/// Why the program made a call that is no work.
enum class Purpose : std::uint8_t { Other, Wait, Free, Allocate };

/// One call that matters to the order of the GPU's work, with the host's work before it. A call that issued
/// several operations has a Step for each.
struct Step {
    /// Steps refer to one another by this. It is the Step's index until a change adds Steps.
    CallId id{};
    StepKind kind = StepKind::HostOnly;
    Purpose purpose = Purpose::Other;
    HostThread thread = 0;
    StreamId stream{};
    /// These are rows of the part's trace, and either may be `none`.
    HostCallId call = none<HostCallId>;
    OpId operation = none<OpId>;

    OpKind work = OpKind::Kernel;
    MemoryKind memory = MemoryKind::Device;
    /// The copy's function has "Async" in its name.
    bool isAsync = true;
    /// It belongs to the same call as the work before it.
    bool continuesCall = false;
    bool isInGraph = false;
    ChunkIndex chunk = noChunk;
    Bytes bytes = 0;

    /// When the thread was in the call.
    Interval recorded;
    simulator::RecordedCall times;
    /// The work that it waits for, besides what its stream's order demands.
    std::vector<CallId> awaits;

    bool is(OpKind wanted) const { return kind == StepKind::Work && work == wanted; }
    bool crossesLink() const { return is(OpKind::Upload) || is(OpKind::Download); }
    bool blocksHost() const
    {
        return kind == StepKind::SyncDevice || kind == StepKind::SyncStream || kind == StepKind::SyncWork ||
               times.hostWait != simulator::HostWait::Nothing;
    }
};

/// What the changes edit.
struct Plan {
    Table<StreamId, Stream> streams;
    std::vector<Step> steps;
    /// No Step has this id or a higher one.
    std::size_t idCount = 0;
};

/// The costs that a trace shows. The device holds the link's rates, the calls' costs and the latencies.
struct Costs {
    DeviceProfile device;
    /// The trace has no large pinned copy, so the link's rates are those of a profile.
    bool isLinkAssumed = false;
    simulator::HandOvers handOvers;
    /// From the end of a graph's node to the start of the next, and from the work before a graph to its
    /// start.
    Nanoseconds nodeGap = 0;
    Nanoseconds graphGap = 0;
};

/// All that is read from a part of a trace.
struct Model {
    Trace trace;
    Plan plan;
    Costs costs;
    /// Threads that take turns, as PyTorch's main and backward threads do, have the same number here.
    std::vector<HostThread> teams;
    /// Page faults and the like, which no call issued. They move with the work or the call around them.
    std::vector<OpId> passengers;
    /// For this long a GPU stood idle, or the host waited, for no cause that the trace shows.
    Nanoseconds unexplained = 0;
    bool hasInferredWaits = false;
};

/// Whether such work runs on the SMs, rather than on a copy engine or the host.
constexpr bool runsOnSms(OpKind kind)
{
    return kind == OpKind::Kernel || kind == OpKind::Memset || kind == OpKind::DeviceCopy ||
           kind == OpKind::Graph;
}

} // namespace warpline::whatif
