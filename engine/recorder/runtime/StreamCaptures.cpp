#include "engine/recorder/runtime/StreamCaptures.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

/// Says whether `last` and what they follow are all the nodes. A captured node follows only earlier ones.
bool followsAll(const std::set<std::size_t>& last, const GraphNodes& nodes)
{
    std::vector<bool> isFollowed(nodes.size());
    for (std::size_t i = nodes.size(); i-- > 0;) {
        if (!isFollowed[i] && !last.contains(i))
            return false;
        for (const std::size_t dependency : nodes[i].dependencies)
            isFollowed[dependency] = true;
    }
    return true;
}

} // namespace

void StreamCaptures::invalidate(Open& capture, Status status)
{
    capture.isInvalidated = true;
    throw CallFailed(status);
}

StreamCaptures::Point* StreamCaptures::pointOf(StreamId stream)
{
    if (const auto found = m_streams.find(stream); found != m_streams.end()) {
        require(!found->second.capture->isInvalidated, Status::StreamCaptureInvalidated);
        return &found->second;
    }
    const Stream& used = m_program.streams[stream];
    for (const auto& [id, point] : m_streams) {
        const Stream& captured = m_program.streams[id];
        if (used.kind == StreamKind::LegacyDefault && captured.kind != StreamKind::NonBlocking &&
            captured.gpu == used.gpu)
            invalidate(*point.capture, Status::StreamCaptureImplicit);
    }
    return nullptr;
}

void StreamCaptures::begin(StreamId stream, layer::CaptureMode mode, Handle graph)
{
    require(m_program.streams[stream].kind != StreamKind::LegacyDefault, Status::StreamCaptureUnsupported);
    require(!m_streams.contains(stream), Status::IllegalState);
    m_streams[stream] = {std::make_shared<Open>(Open{graph, stream, mode, std::this_thread::get_id()})};
}

std::pair<Handle, GraphNodes> StreamCaptures::end(StreamId stream)
{
    require(m_streams.contains(stream), Status::IllegalState);
    const Point last = m_streams[stream];
    Open& capture = *last.capture;
    if (capture.origin != stream)
        invalidate(capture, Status::StreamCaptureUnmatched);
    capture.hasEnded = true;
    std::erase_if(m_streams, [&](const auto& member) { return member.second.capture == last.capture; });
    require(!capture.isInvalidated, Status::StreamCaptureInvalidated);
    require(followsAll(last.dependencies, capture.nodes), Status::StreamCaptureUnjoined);
    return {capture.graph, std::move(capture.nodes)};
}

layer::CaptureFacts StreamCaptures::facts(StreamId stream) const
{
    const auto found = m_streams.find(stream);
    if (found == m_streams.end())
        return {};
    return {found->second.capture->graph, found->second.capture->isInvalidated};
}

bool StreamCaptures::take(const StreamWork& work, StreamId stream)
{
    Point* point = pointOf(stream);
    if (point == nullptr)
        return false;
    if (work.blocks)
        invalidate(*point->capture, Status::StreamCaptureUnsupported);
    GraphNodes& nodes = point->capture->nodes;
    nodes.push_back({work, std::exchange(point->dependencies, {nodes.size()}), stream});
    return true;
}

bool StreamCaptures::takeRecord(EventId event, StreamId stream)
{
    const Point* point = pointOf(stream);
    if (point == nullptr) {
        forget(event);
        return false;
    }
    m_events[event] = *point;
    return true;
}

bool StreamCaptures::takeWait(EventId event, StreamId stream)
{
    Point* point = pointOf(stream);
    const auto recorded = m_events.find(event);
    if (recorded == m_events.end()) {
        if (point != nullptr)
            invalidate(*point->capture, Status::StreamCaptureIsolation);
        return false;
    }

    const Point& awaited = recorded->second;
    require(!awaited.capture->hasEnded);
    if (m_program.streams[stream].kind == StreamKind::LegacyDefault)
        invalidate(*awaited.capture, Status::StreamCaptureImplicit);
    if (point == nullptr)
        m_streams[stream] = awaited;
    else if (point->capture == awaited.capture)
        point->dependencies.insert(awaited.dependencies.begin(), awaited.dependencies.end());
    else
        invalidate(*point->capture, Status::StreamCaptureMerge);
    return true;
}

void StreamCaptures::requireUncaptured(StreamId stream)
{
    if (const Point* point = pointOf(stream))
        invalidate(*point->capture, Status::StreamCaptureUnsupported);
}

void StreamCaptures::requireUncaptured(EventId event)
{
    if (const auto recorded = m_events.find(event); recorded != m_events.end()) {
        require(!recorded->second.capture->hasEnded);
        invalidate(*recorded->second.capture, Status::CapturedEvent);
    }
}

void StreamCaptures::requireUncaptured(GpuOrdinal gpu)
{
    for (const auto& [stream, point] : m_streams) {
        if (m_program.streams[stream].gpu == gpu)
            invalidate(*point.capture, Status::StreamCaptureUnsupported);
    }
}

void StreamCaptures::requireSafeBesideCaptures()
{
    using layer::CaptureMode;
    const CaptureMode ownMode = thisThread().captureMode;
    for (const auto& [stream, point] : m_streams) {
        Open& capture = *point.capture;
        const bool isOwn = capture.thread == std::this_thread::get_id();
        const bool forbids = isOwn ? capture.mode != CaptureMode::Relaxed && ownMode != CaptureMode::Relaxed
                                   : capture.mode == CaptureMode::Global && ownMode == CaptureMode::Global;
        if (forbids)
            invalidate(capture, Status::StreamCaptureUnsupported);
    }
}

} // namespace warpline::recorder
