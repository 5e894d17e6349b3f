#pragma once

#include "engine/base/Ids.h"
#include "engine/base/Units.h"
#include "engine/program/Terms.h"

#include <variant>
#include <vector>

namespace warpline {

enum class BufferId : std::uint32_t {};
enum class KernelId : std::uint32_t {};
/// Counts a Program's stream captures.
enum class GraphId : std::uint32_t {};

/// The way that a copy between two GPUs takes. Sessions store the numbers, so add only at the end.
enum class PeerLink : std::uint8_t {
    Best, ///< NVLink where the GPUs have it, else PCIe where they have peer access, else through the host.
    Pcie, ///< As if they had no NVLink.
    Host, ///< Peer access is off, so the driver stages the copy in host memory.
};

/// The sides of a grid or a block, as in CUDA's dim3.
struct Dim3 {
    // NOLINTNEXTLINE(google-explicit-constructor): A number converts, as it does to a dim3.
    Dim3(std::int64_t width = 1, int height = 1, int depth = 1) : x(width), y(height), z(depth) {}

    std::int64_t count() const { return x * y * z; }
    bool operator==(const Dim3&) const = default;

    std::int64_t x;
    int y;
    int z;
};

/// The host calls that a Program can make.
namespace program {

struct Range {
    BufferId buffer{};
    Bytes offset = 0;
    Bytes bytes = 0;
    bool operator==(const Range&) const = default;
};

/// Memory that a call reads or writes: `count` ranges like the first, each `stride` bytes after the last.
struct Touch {
    Range range;
    bool writes = false;
    std::int64_t count = 1;
    Bytes stride = 0;
    /// It writes with atomics, which do not race with one another.
    bool isAtomic = false;
};

using Argument = std::variant<Range, std::int64_t>;

struct Copy {
    Range target;
    Range source;
    /// It is cudaMemcpyAsync rather than cudaMemcpy.
    bool async = true;
    /// Above 0, the simulator takes this as the copy's length on an idle GPU.
    Nanoseconds statedTime = 0;
    /// A pitched copy lists its rows here. Its ranges then give only its buffers and its size.
    std::vector<Touch> rows = {};
};
struct Memset {
    Range target;
    bool async = true;
    /// As in a Copy.
    std::vector<Touch> rows = {};
};
struct Launch {
    KernelId kernel{};
    Dim3 grid;
    Dim3 block;
    std::vector<Argument> arguments;
    /// Above 0, the simulator takes this as the launch's length on an idle GPU.
    Nanoseconds statedTime = 0;
    /// The dynamic shared memory.
    Bytes shared = 0;
    /// Above 0, the registers that a thread holds. A real GPU has only kernels::registerClasses.
    int registers = 0;
    /// What it reads and writes besides its arguments.
    std::vector<Touch> touches = {};
};
struct Prefetch {
    Range range;
    bool toDevice = true;
};
struct Record {
    EventId event;
};
struct Wait {
    EventId event;
};
struct Query {};
struct SyncStream {};
struct SyncEvent {
    EventId event;
};
struct SyncDevice {};
struct Allocate {
    BufferId buffer;
};
struct Free {
    BufferId buffer;
};
/// The host reads one value from each page of the range.
struct HostRead {
    Range range;
};
/// The host is busy for a time.
struct HostWork {
    Nanoseconds time = 0;
    std::vector<Touch> touches = {};
};
/// Reads the host's clock, for the timer that the call's label names.
struct Timer {
    bool stops = false;
};
struct Elapsed {
    EventId from;
    EventId to;
};
struct PeerCopy {
    Range target;
    Range source;
    PeerLink link = PeerLink::Best;
    /// As in a Copy.
    std::vector<Touch> rows = {};
};
/// cudaMallocAsync
struct PoolAllocate {
    BufferId buffer;
};
/// Gives back what PoolAllocate made.
struct PoolFree {
    BufferId buffer;
    /// It is cudaFreeAsync rather than cudaFree, which for such memory waits for nothing.
    bool async = true;
};
/// A thread of the driver is busy for a time, when the stream reaches this call.
struct HostFunction {
    Nanoseconds time = 0;
    std::vector<Touch> touches = {};
};
/// Pins a pageable buffer.
struct Register {
    BufferId buffer;
};
struct Unregister {
    BufferId buffer;
};
struct QueryEvent {
    EventId event;
};
/// Opens an NVTX range that the call's label names, or closes the thread's innermost one.
struct Annotate {
    bool ends = false;
};
/// Launches a graph, whose work is the next `length` calls. They are written as ordinary calls in streams of
/// the graph's own, so that whatever follows the order of streams and events follows a graph's too. This call
/// records `start`, the first of them waits for it, and the last makes this call's stream wait for the rest.
struct GraphLaunch {
    GraphId graph{};
    EventId start{};
    std::uint32_t length = 0;
};

/// Sessions store the alternative's index, so add only at the end.
using Action =
    std::variant<Copy, Memset, Launch, Prefetch, Record, Wait, Query, SyncStream, SyncEvent, SyncDevice,
                 Allocate, Free, HostRead, HostWork, Timer, Elapsed, PeerCopy, PoolAllocate, PoolFree,
                 HostFunction, Register, Unregister, QueryEvent, Annotate, GraphLaunch>;

/// Lets one case of a visitor name several calls. A catch-all would let a new call go unhandled.
template <class Type, class... Types>
concept OneOf = (std::is_same_v<Type, Types> || ...);

template <class... Types, class Variant>
bool holdsOneOf(const Variant& action)
{
    return (std::holds_alternative<Types>(action) || ...);
}

} // namespace program
} // namespace warpline
