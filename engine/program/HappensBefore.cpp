#include "engine/program/HappensBefore.h"

#include <algorithm>

// What makes the host wait follows "API synchronization behavior" in the CUDA runtime's reference.
namespace warpline::races {
namespace {

void join(Clock& clock, const Clock& other)
{
    clock.resize(std::max(clock.size(), other.size()));
    for (std::size_t i = 0; i < other.size(); ++i)
        clock[i] = std::max(clock[i], other[i]);
}

} // namespace

Use HappensBefore::Step::useOf(const program::Touch& touch) const
{
    const bool writes = touch.writes || touch.isAtomic;
    return {call, writes ? track : readingTrack, writes, touch.isAtomic};
}

HappensBefore::HappensBefore(const Program& program)
    : m_program(program), m_ordering(Table<StreamId, Stream>())
{
}

HappensBefore::Step HappensBefore::add(CallId id)
{
    followTables();
    const Call& call = m_program.calls[id];
    const CallRole role = roleOf(call);
    const Track host = trackOf(call.thread);
    const Track own = isQueued(role) ? m_streamTracks[call.stream] : host;
    m_clocks[host][host] = static_cast<std::uint32_t>(indexOf(id) + 1);

    // These calls only may wait for the GPU, so no later call can count on what they waited for.
    const bool isPassing = program::holdsOneOf<program::Free, program::Unregister>(call.action);
    m_passing.clear();
    Clock& clock = isPassing ? m_passing : m_clocks[own];
    join(clock, m_clocks[host]);
    // A free does keep the memory for as long as its own GPU uses it.
    const std::span<const Edge> edges = m_ordering.addAndForget(role, call.stream, eventOf(call));
    if (const auto* unpinned = std::get_if<program::Unregister>(&call.action))
        m_registered.erase(unpinned->buffer);
    else
        follow(edges, call, clock);
    if (const auto* pinned = std::get_if<program::Register>(&call.action))
        m_registered.insert(pinned->buffer);

    const HostPromise promise = promiseOf(call);
    if (promise == HostPromise::SourceRead)
        join(m_clocks[host], clock);
    clock[own] = m_clocks[host][host];
    if (promise == HostPromise::Finished)
        join(m_clocks[host], clock);
    if (role == CallRole::Record)
        m_events[eventOf(call)] = clock;
    const bool isStaged = promise == HostPromise::SourceStaged || promise == HostPromise::SourceRead;
    return {id, own, isStaged ? host : own, &clock};
}

const Clock& HappensBefore::hostClock(HostThread thread)
{
    const Track track = trackOf(thread);
    return m_clocks[track];
}

Track HappensBefore::addTrack()
{
    m_clocks.emplace_back(m_clocks.size() + 1);
    return static_cast<Track>(m_clocks.size() - 1);
}

Track HappensBefore::trackOf(HostThread thread)
{
    // A recorded program's joins and locks are unseen, so its calls count as ordered as they were made.
    const auto [entry, isNew] =
        m_threadTracks.try_emplace(m_program.options.isRecorded ? HostThread{0} : thread);
    if (isNew)
        entry->second = addTrack();
    return entry->second;
}

void HappensBefore::followTables()
{
    while (m_streamTracks.size() < m_program.streams.size())
        m_ordering.addStream(m_program.streams[m_streamTracks.add(addTrack())]);
    while (m_events.size() < m_program.events.size())
        m_events.add({});
}

/// An edge comes from its event's last record, or else from the last call of a stream.
void HappensBefore::follow(std::span<const Edge> edges, const Call& call, Clock& clock)
{
    for (const Edge& edge : edges) {
        const Track source = m_streamTracks[m_program.calls[edge.from].stream];
        if (Use{edge.from, source, false}.isBefore(clock))
            continue;
        join(clock, edge.kind == CauseKind::Event ? m_events[eventOf(call)] : m_clocks[source]);
        m_effort += std::ssize(clock) / 16;
    }
}

HappensBefore::HostPromise HappensBefore::promiseOf(const Call& call) const
{
    if (const auto* memset = std::get_if<program::Memset>(&call.action)) {
        const bool blocks = !memset->async && isPageLocked(memoryOf(memset->target));
        return blocks ? HostPromise::Finished : HostPromise::Nothing;
    }
    const auto* copy = std::get_if<program::Copy>(&call.action);
    if (copy == nullptr)
        return HostPromise::Nothing;
    const MemoryKind source = memoryOf(copy->source);
    const MemoryKind target = memoryOf(copy->target);
    const auto isOnHost = [](MemoryKind kind) { return kind == MemoryKind::Pageable || isPageLocked(kind); };
    if (isOnHost(source) && isOnHost(target))
        return HostPromise::Finished;
    if (source == MemoryKind::Device && target == MemoryKind::Device)
        return HostPromise::Nothing;
    if (!copy->async)
        return source == MemoryKind::Pageable ? HostPromise::SourceRead : HostPromise::Finished;
    // An asynchronous copy of pageable memory only might block. Drivers do, and a recorded program gets the
    // benefit of that, since its pageable memory is freed and used again unseen.
    if (!m_program.options.isRecorded)
        return HostPromise::Nothing;
    if (target == MemoryKind::Pageable)
        return HostPromise::Finished;
    return source == MemoryKind::Pageable ? HostPromise::SourceStaged : HostPromise::Nothing;
}

MemoryKind HappensBefore::memoryOf(const program::Range& range) const
{
    return isRegistered(range.buffer) ? MemoryKind::Pinned : m_program.buffers[range.buffer].memory;
}

} // namespace warpline::races
