#pragma once

#include "engine/base/Error.h"
#include "engine/gpu/Occupancy.h"
#include "engine/program/Calls.h"
#include "engine/program/Kernel.h"

#include <array>
#include <map>
#include <string>

namespace warpline {

enum class LabelId : std::uint32_t {};
/// Counts the Schedule's calls in the order in which they are written.
enum class StatementId : std::uint32_t {};

/// No Program is longer.
constexpr std::int64_t maxCalls = 1'100'000;
constexpr std::size_t maxLoopDepth = 4;

struct Buffer {
    std::string name;
    MemoryKind memory = MemoryKind::Device;
    Bytes bytes = 0;
    GpuOrdinal gpu = 0;
    /// It stands for any memory of its kind, where the source names no buffers. Its ranges give only sizes.
    bool isPlaceholder = false;
};

/// What a process must be told before the first call.
struct LaunchOptions {
    int connections = 8;
    /// The calls before the first synchronization are captured and launched as one CUDA graph.
    bool graph = false;
    /// The run includes the set-up of a fresh process.
    bool cold = false;
    /// The first launch's blocks are the parents of the later launches.
    bool launchesAreFamily = false;
    /// The calls were recorded from a person's own program. Its host threads may wait for one another unseen,
    /// and no call's time may depend on later calls, since the program read its clocks as it went.
    bool isRecorded = false;
};

struct Call {
    program::Action action;
    StreamId stream{};
    LabelId label{};
    ChunkIndex chunk = noChunk;
    HostThread thread = 0;
    StatementId statement{};
    /// The outermost loop comes first. Entries beyond the call's depth are -1.
    std::array<std::int32_t, maxLoopDepth> loopIndices{-1, -1, -1, -1};
};

/// Calls that the host makes with one cudaGraphLaunch, whose time is that of the first.
struct GraphSpan {
    std::size_t first = 0;
    std::size_t count = 0;
    GraphId graph{};

    std::size_t end() const { return first + count; }
};

/// Host calls in issue order, with the tables that they refer to. It is plain data: sessions and the worker
/// carry it.
struct Program {
    Table<BufferId, Buffer> buffers;
    Table<StreamId, Stream> streams;
    Table<EventId, GpuOrdinal> events;
    Table<KernelId, Kernel> kernels;
    Table<LabelId, std::string> labels;
    Table<CallId, Call> calls;
    LaunchOptions options;
    /// Every line is 0 where the Program has no source text.
    Table<StatementId, SourceLocation> locations;

    GpuOrdinal gpuOf(const Call& call) const { return streams[call.stream].gpu; }
    /// Lists its GPUs in ascending order, each once.
    std::vector<GpuOrdinal> gpus() const;
    int threadCount() const;
    /// Returns a label such as "A3", or the CUDA function's name for a call without one.
    std::string labelOf(const Call& call) const;
    /// Names the NVTX range in which the executor makes the call, such as "op 7 K3".
    std::string rangeNameOf(CallId call) const;
    /// Names the CUDA function that the call stands for.
    std::string_view functionOf(const Call& call) const;
    /// Counts what `gpu` must hold, managed memory included.
    Bytes deviceBytes(GpuOrdinal gpu) const;
    Bytes hostBytes() const;
    /// Counts every buffer once, for a GPU that shares the host's memory.
    Bytes allBytes() const;
    /// Lists the launches of graphs in order. `options.graph` makes one, of the leading calls.
    std::vector<GraphSpan> graphSpans() const;
    /// Returns the span that begins with this call, if one does.
    std::optional<GraphSpan> graphLaunchedBy(CallId call) const;
};

enum class Lifetime : std::uint8_t {
    Kept,      ///< Made before the run and kept after it.
    Freed,     ///< Made before each repeat, because the Program frees it.
    Allocated, ///< Made by the Program itself.
};
Table<BufferId, Lifetime> lifetimesOf(const Program& program);

/// Says what kind of memory a buffer is when a call is made. Pageable memory is pinned while it is
/// registered.
class MemoryKinds {
public:
    explicit MemoryKinds(const Program& program);
    MemoryKind at(CallId call, BufferId buffer) const;

private:
    const Program& m_program;
    /// Lists the calls that register or unregister each buffer.
    std::map<BufferId, std::vector<CallId>> m_changes;
};

/// "cudaMallocHost A"
std::string allocationLabel(const Buffer& buffer);

/// Lists every range that the call reads or writes, apart from those of placeholders.
std::vector<program::Touch> touchesOf(const Program& program, const Call& call);

std::vector<std::int64_t> integersOf(const program::Launch& launch);
/// The registers are those compiled for compute capability 9.0.
BlockResources nominalResources(const Program& program, const program::Launch& launch);

/// Picks the launches whose blocks are traced: the first of the largest, or all with `launchesAreFamily`.
std::vector<CallId> watchedLaunches(const Program& program);

CallRole roleOf(const Call& call);
/// Says whether the call has role Work and is no host function.
bool isGpuWork(const Call& call);
/// Returns the event that a call records or waits for, or else `none`.
EventId eventOf(const Call& call);

/// For a Program that comes from a file or another process. Throws an Error unless every id and range lies
/// within its table or buffer, and every figure within what the simulator and the race checker can count.
void requireValid(const Program& program);

} // namespace warpline
