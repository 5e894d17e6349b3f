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
        },
        call.action);
}

Bytes Program::deviceBytes(GpuOrdinal gpu) const
{
    Bytes total = 0;
    for (const Buffer& buffer : buffers) {
        if (buffer.memory == MemoryKind::Device && buffer.gpu == gpu)
            total += buffer.bytes;
        else if (buffer.memory == MemoryKind::Managed)
            total += buffer.bytes / std::ssize(gpus());
    }
    return total;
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

std::size_t Program::graphLength() const
{
    if (!options.graph)
        return 0;
    return std::ranges::find_if(calls, [](const Call& call) { return isSync(roleOf(call)); }) - calls.begin();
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
    }
    return lifetimes;
}

std::string allocationLabel(const Buffer& buffer)
{
    return std::string(allocator(buffer.memory, false)) + " " + buffer.name;
}

CallRole roleOf(const Call& call)
{
    using namespace program;
    return std::visit(Overloaded{
                          [](const OneOf<Copy, Memset, Launch, Prefetch> auto&) { return CallRole::Work; },
                          [](const Record&) { return CallRole::Record; },
                          [](const program::Wait&) { return CallRole::Wait; },
                          [](const SyncStream&) { return CallRole::SyncStream; },
                          [](const SyncEvent&) { return CallRole::SyncEvent; },
                          [](const OneOf<SyncDevice, Free> auto&) { return CallRole::SyncDevice; },
                          [](const OneOf<Query, Allocate, HostRead, HostWork, Timer, Elapsed> auto&) {
                              return CallRole::HostOnly;
                          },
                      },
                      call.action);
}

EventId eventOf(const Call& call)
{
    using namespace program;
    return std::visit(
        Overloaded{
            [](const OneOf<Record, program::Wait, SyncEvent> auto& action) { return action.event; },
            [](const OneOf<Copy, Memset, Launch, Prefetch, Query, SyncStream, SyncDevice, Allocate, Free,
                           HostRead, HostWork, Timer, Elapsed> auto&) { return none<EventId>; },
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
                   [&](const Copy& copy) {
                       touches = {{copy.source, false}, {copy.target, true}};
                   },
                   [&](const Memset& memset) {
                       touches = {{memset.target, true}};
                   },
                   [&](const HostRead& read) {
                       touches = {{read.range, false}};
                   },
                   [&](const HostWork& work) { touches = work.touches; },
                   [](const OneOf<Prefetch, Record, program::Wait, Query, SyncStream, SyncEvent, SyncDevice,
                                  Allocate, Free, Timer, Elapsed> auto&) {},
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
