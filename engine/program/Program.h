#pragma once

#include "engine/base/SourceLocation.h"
#include "engine/gpu/Occupancy.h"
#include "engine/program/Calls.h"

#include <array>
#include <string>

namespace warpline {

enum class BufferId : std::uint32_t {};
enum class LabelId : std::uint32_t {};
/// Counts the Schedule's calls in the order in which they are written.
enum class StatementId : std::uint32_t {};

struct ProgramTerms {
    using Number = std::int64_t;
    using Buffer = BufferId;
    using Event = EventId;
};
namespace program {
using Range = Actions<ProgramTerms>::Range;
using Argument = Actions<ProgramTerms>::Argument;
using Touch = Actions<ProgramTerms>::Touch;
using Copy = Actions<ProgramTerms>::Copy;
using Memset = Actions<ProgramTerms>::Memset;
using Launch = Actions<ProgramTerms>::Launch;
using Prefetch = Actions<ProgramTerms>::Prefetch;
using Record = Actions<ProgramTerms>::Record;
using Wait = Actions<ProgramTerms>::Wait;
using Query = Actions<ProgramTerms>::Query;
using SyncStream = Actions<ProgramTerms>::SyncStream;
using SyncEvent = Actions<ProgramTerms>::SyncEvent;
using SyncDevice = Actions<ProgramTerms>::SyncDevice;
using Allocate = Actions<ProgramTerms>::Allocate;
using Free = Actions<ProgramTerms>::Free;
using HostRead = Actions<ProgramTerms>::HostRead;
using HostWork = Actions<ProgramTerms>::HostWork;
using Timer = Actions<ProgramTerms>::Timer;
using Elapsed = Actions<ProgramTerms>::Elapsed;
using Action = Actions<ProgramTerms>::Action;
} // namespace program

constexpr std::size_t maxLoopDepth = 4;

struct Call {
    program::Action action;
    StreamId stream{};
    LabelId label{};
    ChunkIndex chunk = noChunk;
    HostThread thread = 0;
    StatementId statement{};
    /// Outermost first; -1 beyond the call's depth.
    std::array<std::int32_t, maxLoopDepth> loopIndices{-1, -1, -1, -1};
};

/// A Schedule unrolled into host calls, in issue order.
struct Program {
    Table<BufferId, Buffer> buffers;
    Table<StreamId, Stream> streams;
    Table<EventId, GpuOrdinal> events;
    Table<LabelId, std::string> labels;
    Table<CallId, Call> calls;
    LaunchOptions options;
    /// In a script.
    Table<StatementId, SourceLocation> places;

    GpuOrdinal gpuOf(const Call& call) const { return streams[call.stream].gpu; }
    /// Ascending, each once.
    std::vector<GpuOrdinal> gpus() const;
    int threadCount() const;
    /// "A3" for work, else the CUDA function's name.
    std::string labelOf(const Call& call) const;
    /// The CUDA function that the call stands for.
    std::string_view functionOf(const Call& call) const;
    /// What `gpu` must hold, managed memory included.
    Bytes deviceBytes(GpuOrdinal gpu) const;
    Bytes hostBytes() const;
    /// Every buffer once, for a GPU that shares the host's memory.
    Bytes allBytes() const;
    /// How many calls at the front go into the graph; 0 without one.
    std::size_t graphLength() const;
};

enum class Lifetime : std::uint8_t {
    Kept,      ///< Made before the run and kept after it.
    Freed,     ///< Made before each repeat, because the Program frees it.
    Allocated, ///< Made by the Program itself.
};
Table<BufferId, Lifetime> lifetimesOf(const Program& program);

/// "cudaMallocHost A"
std::string allocationLabel(const Buffer& buffer);

/// Every range that the call reads or writes.
std::vector<program::Touch> touchesOf(const Call& call);

std::vector<std::int64_t> integersOf(const program::Launch& launch);
ThreadCost costOf(const program::Launch& launch);
/// As compiled for compute capability 9.0.
BlockResources nominalResources(const program::Launch& launch);
kernels::Entry entryOf(const program::Launch& launch, bool instrumented = false);

/// The launches whose blocks are watched: the first of the largest, or all of a Program that asks for that.
std::vector<CallId> watchedLaunches(const Program& program);

CallRole roleOf(const Call& call);
/// `none` for a call without an event.
EventId eventOf(const Call& call);

} // namespace warpline
