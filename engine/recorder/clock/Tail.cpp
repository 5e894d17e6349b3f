#include "engine/recorder/clock/Tail.h"

#include "engine/recorder/BufferUses.h"
#include "engine/simulator/Simulation.h"

#include <algorithm>

namespace warpline::recorder::timing {
namespace {

/// The tail's Program begins this much earlier, which leaves time for the calls that restore the past.
constexpr Nanoseconds leadTime = 1000 * second;
/// Each mark of unfinished work takes a host thread of the simulator.
constexpr std::size_t maxMarks = 1024;

/// Makes a Program of the calls after the past, with only the rows that they use, behind a preamble that
/// restores what the past left.
class TailBuilder {
public:
    TailBuilder(const Program& whole, const Past& past, const DeviceProfile& device)
        : m_whole(whole), m_past(past), m_device(device)
    {
        m_tail.options = whole.options;
        m_tail.labels.add("");
        m_tail.locations.add({});
    }

    Program build() &&
    {
        std::vector<Call> calls;
        for (std::size_t i = m_past.calls; i < m_whole.calls.size(); ++i)
            calls.push_back(renumbered(m_whole.calls[idAt<CallId>(i)]));
        m_nextThread = static_cast<HostThread>(m_threads.size());
        Nanoseconds earliest = simulator::never;
        for (const auto& [thread, inTail] : m_threads) {
            const Nanoseconds time = timeOf(m_past.times.threads, thread);
            earliest = std::min(earliest, time);
            add(program::HostWork{leadTime + time}, calls.front().stream, inTail);
        }
        restoreMemory();
        markUnfinishedWork(earliest);
        for (Call& call : calls)
            m_tail.calls.add(std::move(call));
        return std::move(m_tail);
    }

private:
    template <class Id, class Row>
    static void renumber(Id& id, std::map<Id, Id>& known, const Table<Id, Row>& from, Table<Id, Row>& to)
    {
        const auto [entry, isNew] = known.try_emplace(id);
        if (isNew)
            entry->second = to.add(from[id]);
        id = entry->second;
    }
    void renumber(BufferId& id) { renumber(id, m_buffers, m_whole.buffers, m_tail.buffers); }
    void renumber(StreamId& id) { renumber(id, m_streams, m_whole.streams, m_tail.streams); }
    void renumber(EventId& id) { renumber(id, m_events, m_whole.events, m_tail.events); }

    Call renumbered(const Call& original)
    {
        using namespace program;
        const auto thread = m_threads.try_emplace(original.thread, static_cast<HostThread>(m_threads.size()));
        Call call{.action = original.action, .stream = original.stream, .thread = thread.first->second};
        renumber(call.stream);
        forEachBufferUse(call, [this](BufferId& id, Bytes&) { renumber(id); });
        std::visit(
            Overloaded{
                [&](Launch& launch) { renumber(launch.kernel, m_kernels, m_whole.kernels, m_tail.kernels); },
                [&](OneOf<Record, Wait, SyncEvent, QueryEvent> auto& action) { renumber(action.event); },
                [&](Elapsed& pair) {
                    renumber(pair.from);
                    renumber(pair.to);
                },
                [&](GraphLaunch& launch) { renumber(launch.start); },
                [](OneOf<Copy, PeerCopy, Memset, Prefetch, HostRead, Allocate, Free, PoolAllocate, PoolFree,
                         Register, Unregister, HostWork, HostFunction, Query, SyncStream, SyncDevice, Timer,
                         Annotate> auto&) {},
            },
            call.action);
        return call;
    }

    void add(program::Action action, StreamId stream, HostThread thread)
    {
        m_tail.calls.add({.action = std::move(action), .stream = stream, .thread = thread});
    }

    StreamId addStream(GpuOrdinal gpu)
    {
        return m_tail.streams.add({.name = "", .kind = StreamKind::NonBlocking, .gpu = gpu});
    }

    void restoreMemory()
    {
        const HostThread thread = m_nextThread++;
        std::map<GpuOrdinal, StreamId> streams;
        const auto streamOn = [&](GpuOrdinal gpu) {
            if (!streams.contains(gpu))
                streams[gpu] = addStream(gpu);
            return streams[gpu];
        };
        for (const auto& [buffer, inTail] : m_buffers) {
            if (m_past.registered.contains(buffer))
                add(program::Register{inTail}, StreamId{}, thread);
            const auto parts = m_past.residency.find(buffer);
            if (parts == m_past.residency.end())
                continue;
            // The last part is always the host's.
            for (auto part = parts->second.begin(); part != parts->second.end(); ++part) {
                if (const auto& [offset, gpu] = *part; gpu)
                    add(program::Prefetch{{inTail, offset, std::next(part)->first - offset}}, streamOn(*gpu),
                        thread);
            }
        }
        for (const auto& [gpu, bytes] : m_past.poolBytes) {
            if (bytes > 0)
                add(program::PoolAllocate{m_tail.buffers.add({"", MemoryKind::Device, bytes, gpu})},
                    streamOn(gpu), thread);
        }
    }

    /// Records an event at the time at which each stream's past work ends, and each past event happens.
    void markUnfinishedWork(Nanoseconds earliest)
    {
        std::vector<std::tuple<Nanoseconds, StreamId, EventId>> marks;
        for (const auto& [event, inTail] : m_events) {
            if (const Nanoseconds time = timeOf(m_past.times.events, event); time > earliest)
                marks.emplace_back(time, addStream(m_tail.events[inTail]), inTail);
        }
        for (const auto& [stream, time] : m_past.times.streams) {
            if (time <= earliest)
                continue;
            StreamId inTail = stream;
            renumber(inTail);
            marks.emplace_back(time, inTail, m_tail.events.add(m_tail.streams[inTail].gpu));
        }
        // In this order, no mark is held up by another through the default stream.
        std::ranges::sort(marks);
        const Nanoseconds delay =
            fromMicroseconds(m_device.eventCall) + fromMicroseconds(m_device.issueLatency);
        for (const auto& [time, stream, event] : std::span(marks).last(std::min(marks.size(), maxMarks))) {
            const HostThread thread = m_nextThread++;
            add(program::HostWork{leadTime + time - delay}, stream, thread);
            add(program::Record{event}, stream, thread);
        }
    }

    const Program& m_whole;
    const Past& m_past;
    const DeviceProfile& m_device;
    Program m_tail;
    /// These give the tail's number for each of the whole Program's.
    std::map<BufferId, BufferId> m_buffers;
    std::map<StreamId, StreamId> m_streams;
    std::map<EventId, EventId> m_events;
    std::map<KernelId, KernelId> m_kernels;
    std::map<HostThread, HostThread> m_threads;
    HostThread m_nextThread = 0;
};

} // namespace

std::vector<CallTime> simulateTail(const Program& program, const Past& past, const DeviceProfile& device)
{
    const std::size_t count = program.calls.size() - past.calls;
    if (count == 0)
        return {};
    const Program tail = TailBuilder(program, past, device).build();
    const simulator::CallTimes times =
        simulator::runEvents(tail, simulator::planTasks(tail, device), device, {});
    std::vector<CallTime> result;
    result.reserve(count);
    // The simulator times a graph's launch at its first call.
    Interval host;
    std::size_t graphEnd = 0;
    for (std::size_t i = tail.calls.size() - count; i < tail.calls.size(); ++i) {
        const auto id = idAt<CallId>(i);
        if (i >= graphEnd)
            host = {times.host[id].start - leadTime, times.host[id].end - leadTime};
        if (const auto* graph = std::get_if<program::GraphLaunch>(&tail.calls[id].action))
            graphEnd = i + 1 + graph->length;
        result.push_back({host, times.gpu[id].end - leadTime});
    }
    return result;
}

} // namespace warpline::recorder::timing
