#include "engine/program/Ordering.h"

#include <algorithm>

namespace warpline {

Ordering::Ordering(const Table<StreamId, Stream>& streams)
{
    for (const Stream& stream : streams)
        addStream(stream);
}

void Ordering::addStream(const Stream& stream)
{
    const std::size_t context =
        m_contextIndices.try_emplace({stream.process, stream.gpu}, m_contextIndices.size()).first->second;
    m_contexts.resize(m_contextIndices.size());
    m_contexts[context].streams.push_back(m_streams.add({stream.kind, context}));
}

Ordering Ordering::of(const Program& program)
{
    Ordering ordering(program.streams);
    // Most calls have one edge, from the call before them in their stream.
    ordering.m_edges.reserve(program.calls.size());
    ordering.m_firstEdge.reserve(program.calls.size() + 1);
    for (const Call& call : program.calls)
        ordering.add(roleOf(call), call.stream, eventOf(call));
    return ordering;
}

void Ordering::add(CallRole role, StreamId stream, EventId event)
{
    const auto call = idAt<CallId>(m_calls++);
    if (isSet(event) && role == CallRole::Record) {
        lastRecord(event) = {call, stream};
    } else if (isSet(event)) {
        const auto [record, recordedIn] = lastRecord(event);
        link(record, CauseKind::Event);
        if (role == CallRole::Wait && isSet(stream) && isSet(recordedIn)) {
            StreamState& awaited = m_streams[recordedIn];
            awaited.isAwaited =
                awaited.isAwaited || (awaited.last == record && awaited.context == m_streams[stream].context);
        }
    }

    if (isSet(stream)) {
        if (isQueued(role)) {
            enqueue(stream, call);
        } else if (role == CallRole::SyncStream) {
            link(m_streams[stream].last, CauseKind::Stream);
            if (m_streams[stream].kind == StreamKind::LegacyDefault) {
                for (const StreamId other : m_contexts[m_streams[stream].context].sinceLegacy)
                    link(m_streams[other].last, CauseKind::DefaultStream);
            }
        } else if (role == CallRole::SyncDevice) {
            for (const StreamId each : m_contexts[m_streams[stream].context].streams) {
                if (!m_streams[each].isAwaited)
                    link(m_streams[each].last, CauseKind::Stream);
            }
        }
    }
    m_firstEdge.push_back(static_cast<std::uint32_t>(m_edges.size()));
}

std::span<const Edge> Ordering::addAndForget(CallRole role, StreamId stream, EventId event)
{
    m_edges.clear();
    m_firstEdge.clear();
    add(role, stream, event);
    return m_edges;
}

void Ordering::enqueue(StreamId id, CallId call)
{
    StreamState& stream = m_streams[id];
    Context& gpu = m_contexts[stream.context];
    link(stream.last, CauseKind::Stream);
    if (stream.kind == StreamKind::LegacyDefault) {
        for (const StreamId other : gpu.sinceLegacy)
            link(m_streams[other].last, CauseKind::DefaultStream);
        gpu.sinceLegacy.clear();
        gpu.lastLegacy = call;
    } else if (stream.kind != StreamKind::NonBlocking) {
        // Only a stream's first call after a legacy one needs the edge: the rest follow that call.
        if (!isSet(stream.last) || (isSet(gpu.lastLegacy) && stream.last < gpu.lastLegacy)) {
            link(gpu.lastLegacy, CauseKind::DefaultStream);
            gpu.sinceLegacy.push_back(id);
        }
    }
    stream.last = call;
    stream.isAwaited = false;
}

void Ordering::link(CallId from, CauseKind kind)
{
    if (isSet(from))
        m_edges.push_back({from, kind});
}

Ordering::Record& Ordering::lastRecord(EventId event)
{
    m_lastRecords.resize(std::max(m_lastRecords.size(), indexOf(event) + 1));
    return m_lastRecords[indexOf(event)];
}

std::span<const Edge> Ordering::edgesOf(CallId call) const
{
    const std::size_t first = m_firstEdge[indexOf(call)];
    return std::span(m_edges).subspan(first, m_firstEdge[indexOf(call) + 1] - first);
}

} // namespace warpline
