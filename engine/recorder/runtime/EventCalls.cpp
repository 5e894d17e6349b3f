#include "engine/recorder/runtime/EventCalls.h"

namespace warpline::recorder {

Handle EventCalls::create(bool hasTiming)
{
    const EventId id = m_journal.addEvent(thisThread().gpu);
    m_events[++m_lastHandle] = {id, hasTiming};
    return m_lastHandle;
}

void EventCalls::destroy(Handle event)
{
    const EventId id = find(event).id;
    m_captures.forget(id);
    m_journal.retire(id);
    m_events.erase(event);
}

void EventCalls::destroyAll(GpuOrdinal gpu)
{
    for (const auto& [handle, event] : std::map(m_events)) {
        if (m_journal.program.events[event.id] == gpu)
            destroy(handle);
    }
}

EventCalls::Event& EventCalls::find(Handle event)
{
    const auto found = m_events.find(event);
    require(found != m_events.end(), Status::InvalidResourceHandle);
    return found->second;
}

const EventCalls::Event& EventCalls::findUncaptured(Handle event)
{
    const Event& found = find(event);
    m_captures.requireUncaptured(found.id);
    return found;
}

void EventCalls::record(Handle event, Handle stream)
{
    Event& recorded = find(event);
    const StreamId id = m_streams.find(stream);
    require(m_journal.program.events[recorded.id] == m_journal.program.streams[id].gpu,
            Status::InvalidResourceHandle);
    if (m_captures.takeRecord(recorded.id, id))
        return;
    recorded.isRecorded = true;
    m_journal.add(program::Record{recorded.id}, id);
}

void EventCalls::wait(Handle event, Handle stream)
{
    const Event& awaited = find(event);
    const StreamId id = m_streams.find(stream);
    if (!awaited.isRecorded && !m_captures.holds(awaited.id))
        return;
    if (!m_captures.takeWait(awaited.id, id))
        m_journal.add(program::Wait{awaited.id}, id);
}

const StreamWork& EventCalls::externalRecord(Handle event)
{
    const auto run = [this, event](const StreamWork::Context&) {
        Event& recorded = find(event);
        recorded.isRecorded = true;
        m_captures.forget(recorded.id);
        return program::Record{recorded.id};
    };
    return m_journal.prepare({.type = layer::NodeType::Record,
                              .run = run,
                              .site = m_journal.site(),
                              .gpu = m_journal.program.events[find(event).id]});
}

const StreamWork& EventCalls::externalWait(Handle event)
{
    find(event);
    const auto run = [this, event](const StreamWork::Context&) -> std::optional<program::Action> {
        const Event& awaited = find(event);
        if (!awaited.isRecorded)
            return std::nullopt;
        return program::Wait{awaited.id};
    };
    return m_journal.prepare({.type = layer::NodeType::Wait, .run = run, .site = m_journal.site()});
}

void EventCalls::synchronize(Handle event)
{
    const Event& awaited = findUncaptured(event);
    if (!awaited.isRecorded)
        return;
    m_journal.addOnHost(program::SyncEvent{awaited.id});
    m_devices.finishWaiting();
}

void EventCalls::query(Handle event)
{
    const Event& asked = findUncaptured(event);
    if (!asked.isRecorded)
        return;
    m_polling.ask({asked.id, m_journal.legacyStream(thisThread().gpu), m_journal.clock.eventTime(asked.id),
                   program::QueryEvent{asked.id}, program::SyncEvent{asked.id}});
}

std::int64_t EventCalls::nanosecondsBetween(Handle start, Handle end)
{
    const Event& from = findUncaptured(start);
    const Event& to = findUncaptured(end);
    const bool isOnOneGpu = m_journal.program.events[from.id] == m_journal.program.events[to.id];
    require(from.isRecorded && to.isRecorded && from.hasTiming && to.hasTiming && isOnOneGpu,
            Status::InvalidResourceHandle);
    m_journal.addOnHost(program::Elapsed{from.id, to.id});
    const Nanoseconds first = m_journal.clock.eventTime(from.id);
    const Nanoseconds last = m_journal.clock.eventTime(to.id);
    if (std::max(first, last) > m_journal.now()) {
        m_journal.note("cudaEventElapsedTime failed, because the GPU had not yet reached an event. Call "
                       "cudaEventSynchronize first.");
        throw CallFailed(Status::NotReady);
    }
    return last - first;
}

} // namespace warpline::recorder
