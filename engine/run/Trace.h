#pragma once

#include "engine/base/Ids.h"
#include "engine/gpu/Occupancy.h"
#include "engine/program/Calls.h"
#include "engine/program/Terms.h"
#include "engine/run/KernelNames.h"

#include <array>
#include <map>
#include <string>
#include <unordered_map>

namespace warpline {

enum class OpId : std::uint32_t {};
enum class HostCallId : std::uint32_t {};
enum class NameId : std::uint32_t {};
enum class ShapeId : std::uint32_t {};

// Sessions store the enumerations' numbers: add only at the end.
enum class Source : std::uint8_t { Measured, Simulated, Imported };

enum class OpKind : std::uint8_t {
    Upload,
    Kernel,
    Download,
    DeviceCopy,
    Memset,
    MigrationUp,
    MigrationDown,
    MigrationAcross,
    OtherCopy, ///< Within the host, or of unknown direction.
    Graph,     ///< A whole graph launch, in a capture that lacks its nodes.
    PeerCopy,
    HostFunction, ///< It runs on a thread of the driver, in its stream's order.
};
constexpr std::size_t opKindCount = 12;

/// Every link may be `none`.
struct Operation {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    /// The part of an event pair before `start`, in which the operation waited for its engine.
    Nanoseconds waited = 0;
    Bytes bytes = 0;
    NameId name{};
    ChunkIndex chunk = noChunk;
    StreamId stream = none<StreamId>;
    HostCallId hostCall = none<HostCallId>;
    CallId call = none<CallId>;
    ShapeId shape = none<ShapeId>;
    /// Only a simulation knows this and `cause`.
    OpId blocker = none<OpId>;
    CauseKind cause = CauseKind::Unknown;
    OpKind kind = OpKind::Kernel;
    /// The memory at the host's end of a copy, or of a kernel's first array.
    MemoryKind memory = MemoryKind::Device;
    GpuOrdinal gpu = 0;

    Nanoseconds duration() const { return end - start; }
    bool operator==(const Operation&) const = default;
};
static_assert(sizeof(Operation) <= 64);

/// Host calls stand in issue order.
struct HostCall {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    NameId name{};
    StreamId stream = none<StreamId>;
    EventId event = none<EventId>;
    CallRole role = CallRole::HostOnly;
    HostThread thread = 0;

    Nanoseconds duration() const { return end - start; }
    bool operator==(const HostCall&) const = default;
};
static_assert(sizeof(HostCall) <= 32);

enum class RangeKind : std::uint8_t {
    Staging,  ///< The driver's part of a pageable copy.
    Nvtx,     ///< Or a framework's annotation.
    Operator, ///< A framework's own operator, such as aten::conv2d.
    Overhead, ///< The driver held the thread within a call, as CUPTI reports. Its name is one of those below.
};

constexpr std::string_view commandBufferFullName = "Command Buffer Full";
constexpr std::string_view lazyLoadingName = "Lazy Function Loading";
constexpr std::string_view moduleLoadingName = "Runtime Triggered Module Loading";

/// A named stretch of one host thread's time.
struct HostRange {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    NameId name{};
    HostThread thread = 0;
    RangeKind kind = RangeKind::Staging;
    NameId domain = none<NameId>;

    bool operator==(const HostRange&) const = default;
};

/// From the start of the first operation that an NVTX range issued on one GPU to the end of the last.
struct Projection {
    Interval time;
    std::uint32_t range = 0;
    GpuOrdinal gpu = 0;
};

struct Thread {
    std::string name;
    ProcessIndex process = 0;
};

/// x, y and z.
using Dimensions = std::array<std::int64_t, 3>;

struct LaunchShape {
    NameId kernel{};
    /// This and the block's threads are 0 where a file does not give them.
    std::int64_t grid = 0;
    BlockResources block;
    /// These are all 0 where the source gives only the totals.
    Dimensions gridSides{};
    Dimensions blockSides{};

    Dimensions gridDimensions() const { return gridSides[0] > 0 ? gridSides : Dimensions{grid, 1, 1}; }
    Dimensions blockDimensions() const
    {
        return blockSides[0] > 0 ? blockSides : Dimensions{block.threads, 1, 1};
    }
    bool operator==(const LaunchShape&) const = default;
};

struct TraceDevice {
    GpuOrdinal ordinal = 0;
    std::string name;
    /// Both are 0 where a file does not give them.
    ComputeCapability capability;
    int sms = 0;
    int copyEngines = 0;
    int concurrentKernels = 0;
    /// Counts the queues in use, which the number of connections may limit.
    int kernelQueues = 0;
    bool copiesInIssueOrder = false;
    bool delayedKernelSignals = false;
    bool integrated = false;
    bool operator==(const TraceDevice&) const = default;
};

/// What happened, in nanoseconds from the first record. A stream's operations may overlap.
struct Trace {
    Source source = Source::Simulated;
    std::vector<TraceDevice> devices;
    Table<StreamId, Stream> streams;
    Table<OpId, Operation> operations;
    Table<HostCallId, HostCall> hostCalls;
    std::vector<HostRange> ranges;
    Table<NameId, std::string> names;
    Table<ShapeId, LaunchShape> shapes;
    /// A HostThread indexes this. Only a capture names its threads.
    std::vector<Thread> threads;
    /// These are computed from the other tables.
    std::vector<Projection> projections;

    ProcessIndex processOf(HostThread thread) const { return threads.empty() ? 0 : threads[thread].process; }

    const TraceDevice& device(GpuOrdinal ordinal) const;
    /// "K3"
    std::string labelOf(const Operation& operation) const;
    /// Returns the latest end of any row.
    Nanoseconds end() const;
};

/// Makes a Trace, interning its names and shapes.
class TraceBuilder {
public:
    TraceBuilder(Source source, std::vector<TraceDevice> devices, Table<StreamId, Stream> streams);

    NameId intern(std::string_view name);
    ShapeId intern(const LaunchShape& shape);
    OpId add(const Operation& operation) { return m_trace.operations.add(operation); }
    HostCallId add(const HostCall& call) { return m_trace.hostCalls.add(call); }
    void add(const HostRange& range) { m_trace.ranges.push_back(range); }

    /// Gives the unfinished Trace, for a caller that adds devices and streams as it goes or links rows last.
    Trace& draft() { return m_trace; }
    Trace finish() &&;

private:
    using ShapeKey = std::array<std::int64_t, 10>;
    struct HashText {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };
    Trace m_trace;
    std::unordered_map<std::string, NameId, HashText, std::equal_to<>> m_names;
    std::map<ShapeKey, ShapeId> m_shapes;
};

std::string_view nameOf(Source source);
std::string_view nameOf(OpKind kind);

constexpr bool isMigration(OpKind kind)
{
    return kind == OpKind::MigrationUp || kind == OpKind::MigrationDown || kind == OpKind::MigrationAcross;
}

constexpr bool isExplicitCopy(OpKind kind)
{
    return kind == OpKind::Upload || kind == OpKind::Download || kind == OpKind::DeviceCopy ||
           kind == OpKind::OtherCopy || kind == OpKind::PeerCopy;
}

/// `Copy` is the one engine that serves both directions. `Host` is the thread that runs host functions.
enum class Engine : std::uint8_t { Upload, Copy, Compute, Download, OnDevice, Other, Peer, Host };
constexpr std::size_t engineCount = 8;

Engine engineOf(OpKind kind, int copyEngines);
std::string_view nameOf(Engine engine);

/// Follows each NVTX range through the calls that its thread made inside it, to their operations.
std::vector<Projection> projectRanges(const Trace& trace);

} // namespace warpline
