#include "engine/recorder/clock/Past.h"

#include "engine/program/Touches.h"
#include "engine/simulator/HostFaults.h"

namespace warpline::recorder::timing {

void Times::take(const Call& call, Nanoseconds hostEnd, Nanoseconds gpuEnd)
{
    threads[call.thread] = hostEnd;
    const CallRole role = roleOf(call);
    if (isQueued(role))
        streams[call.stream] = gpuEnd;
    if (role == CallRole::Record)
        events[eventOf(call)] = gpuEnd;
}

void Past::takeNext(const Program& program, const DeviceProfile& device, Nanoseconds hostEnd,
                    Nanoseconds gpuEnd)
{
    const Call& call = program.calls[idAt<CallId>(calls++)];
    times.take(call, hostEnd, gpuEnd);
    moveFor(program, call, device);
    if (const auto* pinned = std::get_if<program::Register>(&call.action))
        registered.insert(pinned->buffer);
    else if (const auto* unpinned = std::get_if<program::Unregister>(&call.action))
        registered.erase(unpinned->buffer);
    else if (const auto* graph = std::get_if<program::GraphLaunch>(&call.action))
        m_graphEnd = calls + graph->length;
    if (calls <= m_graphEnd)
        return;
    if (const auto* made = std::get_if<program::PoolAllocate>(&call.action))
        poolBytes[program.gpuOf(call)] += program.buffers[made->buffer].bytes;
    if (const auto* freed = std::get_if<program::PoolFree>(&call.action)) {
        Bytes& used = poolBytes[program.gpuOf(call)];
        used -= std::min(used, program.buffers[freed->buffer].bytes);
    }
}

void Past::moveFor(const Program& program, const Call& call, const DeviceProfile& device)
{
    const GpuOrdinal gpu = program.gpuOf(call);
    if (const auto* pages = std::get_if<program::Prefetch>(&call.action)) {
        move(program, pages->range, pages->toDevice ? std::optional(gpu) : std::nullopt);
    } else if (const auto* read = std::get_if<program::HostRead>(&call.action)) {
        move(program, read->range, std::nullopt);
    } else if (const auto* work = std::get_if<program::HostWork>(&call.action)) {
        for (const program::Range& range : simulator::hostFaultsOf(program, *work))
            move(program, range, std::nullopt);
    } else if (std::holds_alternative<program::Launch>(call.action)) {
        for (const program::Touch& touch : touchesOf(program, call)) {
            const program::Range whole{touch.range.buffer, 0, program.buffers[touch.range.buffer].bytes};
            move(program, device.concurrentManagedAccess ? hullOf(touch) : whole, gpu);
        }
    }
}

void Past::move(const Program& program, const program::Range& range, std::optional<GpuOrdinal> place)
{
    if (program.buffers[range.buffer].memory != MemoryKind::Managed || range.bytes == 0)
        return;
    Residency& parts = residency.try_emplace(range.buffer, Residency{{0, std::nullopt}}).first->second;
    const Bytes end = range.offset + range.bytes;
    const std::optional<GpuOrdinal> after = std::prev(parts.upper_bound(end))->second;
    const auto next = parts.erase(parts.lower_bound(range.offset), parts.upper_bound(end));
    if (next == parts.begin() || std::prev(next)->second != place)
        parts[range.offset] = place;
    if (after != place)
        parts[end] = after;
}

} // namespace warpline::recorder::timing
