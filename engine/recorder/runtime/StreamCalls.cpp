#include "engine/recorder/runtime/StreamCalls.h"

namespace warpline::recorder {
namespace {

// cudaStreamLegacy and cudaStreamPerThread
constexpr Handle legacyHandle = 1;
constexpr Handle perThreadHandle = 2;

} // namespace

Handle StreamCalls::create(bool isNonBlocking, int priority)
{
    const StreamKind kind = isNonBlocking ? StreamKind::NonBlocking : StreamKind::Blocking;
    const StreamId stream =
        m_journal.addStream({"stream", kind, priority, thisThread().gpu}, {m_journal.hintAt(0)});
    m_streams[++m_lastHandle] = stream;
    return m_lastHandle;
}

void StreamCalls::destroy(Handle stream)
{
    require(m_streams.contains(stream), Status::InvalidResourceHandle);
    m_journal.retire(m_streams.extract(stream).mapped());
}

void StreamCalls::destroyAll(GpuOrdinal gpu)
{
    for (const auto& [handle, stream] : std::map(m_streams)) {
        if (m_journal.program.streams[stream].gpu == gpu)
            destroy(handle);
    }
}

StreamId StreamCalls::find(Handle stream)
{
    const GpuOrdinal gpu = thisThread().gpu;
    if (stream == 0)
        stream = m_isDefaultPerThread ? perThreadHandle : legacyHandle;
    if (stream == legacyHandle)
        return m_journal.legacyStream(gpu);
    if (stream == perThreadHandle) {
        const std::pair key{std::this_thread::get_id(), gpu};
        if (!m_perThreadStreams.contains(key))
            m_perThreadStreams[key] =
                m_journal.addStream({"per-thread stream", StreamKind::PerThreadDefault, 0, gpu}, {});
        return m_perThreadStreams[key];
    }
    const auto found = m_streams.find(stream);
    require(found != m_streams.end(), Status::InvalidResourceHandle);
    return found->second;
}

layer::StreamFacts StreamCalls::facts(Handle stream)
{
    const StreamId id = find(stream);
    const Stream& row = m_journal.program.streams[id];
    return {row.gpu, row.priority, row.kind == StreamKind::NonBlocking};
}

void StreamCalls::enqueue(const StreamWork& work, Handle stream)
{
    const StreamId id = find(stream);
    const GpuOrdinal gpu = m_journal.program.streams[id].gpu;
    require(work.gpu.value_or(gpu) == gpu, Status::InvalidResourceHandle);
    if (m_captures.take(work, id))
        return;
    std::optional<program::Action> action = work.run({id});
    if (!action)
        return;

    const StreamId runsIn = work.destination.value_or(gpu) == gpu ? id : guestStream(*work.destination);
    std::vector<StreamId> others{id};
    for (const GpuOrdinal other : work.serializedWith) {
        if (other != gpu)
            others.push_back(m_journal.legacyStream(other));
    }
    std::erase(others, runsIn);
    for (const StreamId other : others)
        chain(other, runsIn);
    m_journal.add({m_journal.callOf(std::move(*action), runsIn, work.site)});
    for (const StreamId other : others)
        chain(runsIn, other);
    if (work.blocks)
        m_devices.finishWaiting();
}

StreamId StreamCalls::guestStream(GpuOrdinal gpu)
{
    if (!m_guestStreams.contains(gpu))
        m_guestStreams[gpu] = m_journal.addStream({"prefetches", StreamKind::NonBlocking, 0, gpu}, {});
    return m_guestStreams[gpu];
}

void StreamCalls::retirePerThreadStreams()
{
    for (int gpu = 0; gpu < m_devices.count(); ++gpu) {
        if (const auto ended = m_perThreadStreams.extract({std::this_thread::get_id(), gpu}))
            m_journal.retire(ended.mapped());
    }
}

void StreamCalls::chain(StreamId leader, StreamId follower)
{
    const EventId event = m_journal.addEvent(m_journal.program.streams[leader].gpu);
    m_journal.add(program::Record{event}, leader, Journal::function());
    m_journal.add(program::Wait{event}, follower, Journal::function());
    m_journal.retire(event);
}

void StreamCalls::synchronize(Handle stream)
{
    const StreamId id = find(stream);
    m_captures.requireUncaptured(id);
    m_journal.add(program::SyncStream{}, id);
    m_devices.finishWaiting();
}

void StreamCalls::synchronizeDevice()
{
    m_captures.requireUncaptured(thisThread().gpu);
    m_journal.addOnHost(program::SyncDevice{});
    m_devices.finishWaiting();
}

void StreamCalls::query(Handle stream)
{
    const StreamId id = find(stream);
    m_captures.requireUncaptured(id);
    m_polling.ask({id, id, m_journal.clock.streamEnd(id), program::Query{}, program::SyncStream{}});
}

} // namespace warpline::recorder
