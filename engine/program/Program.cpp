#include "engine/program/Program.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

std::string_view allocator(MemoryKind memory, bool freeing)
{
    switch (memory) {
    case MemoryKind::Device: return freeing ? "cudaFree" : "cudaMalloc";
    case MemoryKind::Managed: return freeing ? "cudaFree" : "cudaMallocManaged";
    case MemoryKind::Pageable: return freeing ? "free" : "malloc";
    case MemoryKind::Unknown:
    case MemoryKind::Pinned:
    case MemoryKind::Mapped: break;
    }
    return freeing ? "cudaFreeHost" : "cudaMallocHost";
}

/// Counts the managed memory that calls bring to one of several GPUs, each byte once.
Bytes managedBytesOn(const Program& program, GpuOrdinal gpu)
{
    std::map<BufferId, std::set<std::pair<Bytes, Bytes>>> stretches;
    const auto add = [&](const program::Touch& touch) {
        const auto& [buffer, offset, bytes] = touch.range;
        if (program.buffers[buffer].memory == MemoryKind::Managed)
            stretches[buffer].emplace(offset, offset + (touch.count - 1) * touch.stride + bytes);
    };
    for (const Call& call : program.calls) {
        if (!isGpuWork(call) || program.gpuOf(call) != gpu)
            continue;
        std::ranges::for_each(touchesOf(program, call), add);
        if (const auto* pages = std::get_if<program::Prefetch>(&call.action);
            pages != nullptr && pages->toDevice)
            add({pages->range});
    }
    Bytes total = 0;
    for (const auto& [buffer, sorted] : stretches) {
        Bytes reached = 0;
        for (const auto& [start, end] : sorted) {
            total += std::max<Bytes>(end - std::max(start, reached), 0);
            reached = std::max(reached, end);
        }
    }
    return total;
}

/// Counts the most that a recorded program's buffers of these kinds held at once.
template <class Test>
Bytes peakBytes(const Program& program, Test counts)
{
    const auto bytesOf = [&](BufferId id) {
        return counts(program.buffers[id]) ? program.buffers[id].bytes : 0;
    };
    const Table<BufferId, Lifetime> lifetimes = lifetimesOf(program);
    Table<BufferId, Bytes> held(program.buffers.size());
    Bytes live = 0;
    const auto hold = [&](BufferId id, Bytes bytes) { live += bytes - std::exchange(held[id], bytes); };
    for (const BufferId id : program.buffers.ids())
        hold(id, lifetimes[id] == Lifetime::Allocated ? 0 : bytesOf(id));
    Bytes peak = live;
    for (const Call& call : program.calls) {
        if (const auto* made = std::get_if<program::Allocate>(&call.action))
            hold(made->buffer, bytesOf(made->buffer));
        else if (const auto* pooled = std::get_if<program::PoolAllocate>(&call.action))
            hold(pooled->buffer, bytesOf(pooled->buffer));
        else if (const auto* freed = std::get_if<program::Free>(&call.action))
            hold(freed->buffer, 0);
        else if (const auto* returned = std::get_if<program::PoolFree>(&call.action))
            hold(returned->buffer, 0);
        peak = std::max(peak, live);
    }
    return peak;
}

} // namespace

std::vector<GpuOrdinal> Program::gpus() const
{
    std::set<GpuOrdinal> ordinals;
    for (const Stream& stream : streams)
        ordinals.insert(stream.gpu);
    return {ordinals.begin(), ordinals.end()};
}

int Program::threadCount() const
{
    int count = 1;
    for (const Call& call : calls)
        count = std::max(count, call.thread + 1);
    return count;
}

std::string Program::labelOf(const Call& call) const
{
    const std::string& name = labels[call.label];
    if (name.empty())
        return std::string(functionOf(call));
    return call.chunk == noChunk ? name : name + std::to_string(call.chunk);
}

std::string Program::rangeNameOf(CallId call) const
{
    // With --graph, the first call stands for the launch of them all.
    if (options.graph && call == CallId{})
        return "graph launch";
    return fmt::format("op {} {}", indexOf(call), labelOf(calls[call]));
}

std::string_view Program::functionOf(const Call& call) const
{
    return std::visit<std::string_view>(
        Overloaded{
            [](const program::Copy& copy) { return copy.async ? "cudaMemcpyAsync" : "cudaMemcpy"; },
            [](const program::Memset& set) { return set.async ? "cudaMemsetAsync" : "cudaMemset"; },
            [](const program::Launch&) { return "cudaLaunchKernel"; },
            [](const program::Prefetch&) { return "cudaMemPrefetchAsync"; },
            [](const program::Record&) { return "cudaEventRecord"; },
            [](const program::Wait&) { return "cudaStreamWaitEvent"; },
            [](const program::Query&) { return "cudaStreamQuery"; },
            [](const program::SyncStream&) { return "cudaStreamSynchronize"; },
            [](const program::SyncEvent&) { return "cudaEventSynchronize"; },
            [](const program::SyncDevice&) { return "cudaDeviceSynchronize"; },
            [this](const program::Allocate& made) { return allocator(buffers[made.buffer].memory, false); },
            [this](const program::Free& freed) { return allocator(buffers[freed.buffer].memory, true); },
            [](const program::HostRead&) { return "host reads the result"; },
            [](const program::HostWork&) { return "host work"; },
            [](const program::Timer& timer) { return timer.stops ? "stop timer" : "start timer"; },
            [](const program::Elapsed&) { return "cudaEventElapsedTime"; },
            [](const program::PeerCopy&) { return "cudaMemcpyPeerAsync"; },
            [](const program::PoolAllocate&) { return "cudaMallocAsync"; },
            [](const program::PoolFree& freed) { return freed.async ? "cudaFreeAsync" : "cudaFree"; },
            [](const program::HostFunction&) { return "cudaLaunchHostFunc"; },
            [](const program::Register&) { return "cudaHostRegister"; },
            [](const program::Unregister&) { return "cudaHostUnregister"; },
            [](const program::QueryEvent&) { return "cudaEventQuery"; },
            [](const program::Annotate& range) { return range.ends ? "nvtxRangePop" : "nvtxRangePush"; },
            [](const program::GraphLaunch&) { return "cudaGraphLaunch"; },
        },
        call.action);
}

Bytes Program::deviceBytes(GpuOrdinal gpu) const
{
    if (options.isRecorded) {
        return peakBytes(*this, [&](const Buffer& buffer) {
            return buffer.gpu == gpu &&
                   (buffer.memory == MemoryKind::Device || buffer.memory == MemoryKind::Managed);
        });
    }
    // Memory from cudaMallocAsync counts at its peak, since the pool uses what was freed again.
    std::set<BufferId> pooled;
    Bytes live = 0;
    Bytes total = 0;
    for (const Call& call : calls) {
        if (const auto* made = std::get_if<program::PoolAllocate>(&call.action);
            made != nullptr && buffers[made->buffer].gpu == gpu) {
            pooled.insert(made->buffer);
            live = std::min(live + buffers[made->buffer].bytes, std::numeric_limits<Bytes>::max() / 4);
            total = std::max(total, live);
        } else if (const auto* freed = std::get_if<program::PoolFree>(&call.action);
                   freed != nullptr && pooled.contains(freed->buffer)) {
            live = std::max<Bytes>(live - buffers[freed->buffer].bytes, 0);
        }
    }
    Bytes managed = 0;
    for (const BufferId id : buffers.ids()) {
        const Buffer& buffer = buffers[id];
        if (buffer.memory == MemoryKind::Device && buffer.gpu == gpu && !pooled.contains(id))
            total += buffer.bytes;
        else if (buffer.memory == MemoryKind::Managed)
            managed += buffer.bytes;
    }
    return total + (managed > 0 && gpus().size() > 1 ? managedBytesOn(*this, gpu) : managed);
}

Bytes Program::hostBytes() const
{
    Bytes total = 0;
    for (const Buffer& buffer : buffers)
        total += buffer.memory == MemoryKind::Device ? 0 : buffer.bytes;
    return total;
}

Bytes Program::allBytes() const
{
    Bytes total = 0;
    for (const Buffer& buffer : buffers)
        total += buffer.bytes;
    return total;
}

std::vector<GraphSpan> Program::graphSpans() const
{
    std::vector<GraphSpan> spans;
    for (const CallId id : calls.ids()) {
        if (const std::optional<GraphSpan> span = graphLaunchedBy(id))
            spans.push_back(*span);
    }
    return spans;
}

std::optional<GraphSpan> Program::graphLaunchedBy(CallId call) const
{
    if (options.graph) {
        if (call != CallId{} || isSync(roleOf(calls[call])))
            return std::nullopt;
        const auto wait = std::ranges::find_if(calls, [](const Call& each) { return isSync(roleOf(each)); });
        return GraphSpan{0, static_cast<std::size_t>(wait - calls.begin())};
    }
    if (const auto* launch = std::get_if<program::GraphLaunch>(&calls[call].action))
        return GraphSpan{indexOf(call), std::size_t{launch->length} + 1, launch->graph};
    return std::nullopt;
}

Table<BufferId, Lifetime> lifetimesOf(const Program& program)
{
    Table<BufferId, Lifetime> lifetimes(program.buffers.size(), Lifetime::Kept);
    const auto firstUse = [&](BufferId buffer, Lifetime lifetime) {
        if (lifetimes[buffer] == Lifetime::Kept)
            lifetimes[buffer] = lifetime;
    };
    for (const Call& call : program.calls) {
        if (const auto* made = std::get_if<program::Allocate>(&call.action))
            firstUse(made->buffer, Lifetime::Allocated);
        else if (const auto* freed = std::get_if<program::Free>(&call.action))
            firstUse(freed->buffer, Lifetime::Freed);
        else if (const auto* pooled = std::get_if<program::PoolAllocate>(&call.action))
            firstUse(pooled->buffer, Lifetime::Allocated);
        else if (const auto* returned = std::get_if<program::PoolFree>(&call.action))
            firstUse(returned->buffer, Lifetime::Freed);
    }
    return lifetimes;
}

MemoryKinds::MemoryKinds(const Program& program) : m_program(program)
{
    if (std::ranges::count(program.buffers, MemoryKind::Pageable, &Buffer::memory) == 0)
        return;
    for (const CallId id : program.calls.ids()) {
        const program::Action& action = program.calls[id].action;
        if (const auto* registered = std::get_if<program::Register>(&action))
            m_changes[registered->buffer].push_back(id);
        else if (const auto* unregistered = std::get_if<program::Unregister>(&action))
            m_changes[unregistered->buffer].push_back(id);
    }
}

MemoryKind MemoryKinds::at(CallId call, BufferId buffer) const
{
    if (const auto changes = m_changes.find(buffer); changes != m_changes.end()) {
        const auto next = std::ranges::lower_bound(changes->second, call);
        if (next != changes->second.begin() &&
            std::holds_alternative<program::Register>(m_program.calls[*std::prev(next)].action))
            return MemoryKind::Pinned;
    }
    return m_program.buffers[buffer].memory;
}

std::string allocationLabel(const Buffer& buffer)
{
    return std::string(allocator(buffer.memory, false)) + " " + buffer.name;
}

CallRole roleOf(const Call& call)
{
    using namespace program;
    return std::visit(
        Overloaded{
            [](const OneOf<Copy, Memset, Launch, Prefetch, PeerCopy, HostFunction> auto&) {
                return CallRole::Work;
            },
            [](const OneOf<Record, GraphLaunch> auto&) { return CallRole::Record; },
            [](const program::Wait&) { return CallRole::Wait; },
            [](const SyncStream&) { return CallRole::SyncStream; },
            [](const SyncEvent&) { return CallRole::SyncEvent; },
            [](const OneOf<SyncDevice, Free, Unregister> auto&) { return CallRole::SyncDevice; },
            [](const PoolAllocate&) { return CallRole::Marker; },
            [](const PoolFree& freed) { return freed.async ? CallRole::Marker : CallRole::HostOnly; },
            [](const OneOf<Query, Allocate, HostRead, HostWork, Timer, Elapsed, Register, QueryEvent,
                           Annotate> auto&) { return CallRole::HostOnly; },
        },
        call.action);
}

bool isGpuWork(const Call& call)
{
    return roleOf(call) == CallRole::Work && !std::holds_alternative<program::HostFunction>(call.action);
}

EventId eventOf(const Call& call)
{
    using namespace program;
    return std::visit(
        Overloaded{
            [](const OneOf<Record, program::Wait, SyncEvent> auto& action) { return action.event; },
            [](const GraphLaunch& launch) { return launch.start; },
            [](const OneOf<Copy, Memset, Launch, Prefetch, Query, SyncStream, SyncDevice, Allocate, Free,
                           HostRead, HostWork, Timer, Elapsed, PeerCopy, PoolAllocate, PoolFree, HostFunction,
                           Register, Unregister, QueryEvent, Annotate> auto&) { return none<EventId>; },
        },
        call.action);
}

std::vector<program::Touch> touchesOf(const Program& program, const Call& call)
{
    using namespace program;
    std::vector<Touch> touches;
    const auto addLaunch = [&](const Launch& launch) {
        touches = launch.touches;
        const std::vector<ParameterType>& parameters = program.kernels[launch.kernel].parameters;
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            if (const auto* range = std::get_if<Range>(&launch.arguments[i]))
                touches.push_back({*range, parameters[i] != ParameterType::Read});
        }
    };
    std::visit(Overloaded{
                   addLaunch,
                   [&](const OneOf<Copy, PeerCopy> auto& copy) {
                       touches = {{copy.source, false}, {copy.target, true}};
                       if (!copy.rows.empty())
                           touches = copy.rows;
                   },
                   [&](const Memset& memset) {
                       touches = {{memset.target, true}};
                       if (!memset.rows.empty())
                           touches = memset.rows;
                   },
                   [&](const HostRead& read) {
                       touches = {{read.range, false}};
                   },
                   [&](const OneOf<HostWork, HostFunction> auto& work) { touches = work.touches; },
                   [](const OneOf<Prefetch, Record, program::Wait, Query, SyncStream, SyncEvent, SyncDevice,
                                  Allocate, Free, Timer, Elapsed, PoolAllocate, PoolFree, Register,
                                  Unregister, QueryEvent, Annotate, GraphLaunch> auto&) {},
               },
               call.action);
    std::erase_if(touches,
                  [&](const Touch& touch) { return program.buffers[touch.range.buffer].isPlaceholder; });
    return touches;
}

std::vector<std::int64_t> integersOf(const program::Launch& launch)
{
    std::vector<std::int64_t> integers;
    integers.reserve(launch.arguments.size());
    for (const program::Argument& argument : launch.arguments) {
        if (const auto* integer = std::get_if<std::int64_t>(&argument))
            integers.push_back(*integer);
    }
    return integers;
}

BlockResources nominalResources(const Program& program, const program::Launch& launch)
{
    const Kernel& kernel = program.kernels[launch.kernel];
    return {.threads = static_cast<int>(launch.block.count()),
            .registersPerThread = std::max(kernel.registers, launch.registers),
            .shared = kernel.staticShared + launch.shared,
            .barriers = kernel.usesBarrier ? 1 : 0};
}

std::vector<CallId> watchedLaunches(const Program& program)
{
    std::vector<CallId> watched;
    std::int64_t largest = 0;
    const Table<BufferId, Lifetime> lifetimes = lifetimesOf(program);
    // The watched launch comes after the run, when such a buffer is gone.
    const auto isTransient = [&](const program::Argument& argument) {
        const auto* range = std::get_if<program::Range>(&argument);
        return range != nullptr && lifetimes[range->buffer] != Lifetime::Kept;
    };
    for (const CallId id : program.calls.ids()) {
        const auto* launch = std::get_if<program::Launch>(&program.calls[id].action);
        if (launch == nullptr || program.gpuOf(program.calls[id]) != program.streams[StreamId{}].gpu ||
            std::ranges::any_of(launch->arguments, isTransient))
            continue;
        if (program.options.launchesAreFamily)
            watched.push_back(id);
        else if (launch->grid.count() > largest)
            watched = {id};
        largest = std::max(largest, launch->grid.count());
    }
    return watched;
}

} // namespace warpline
