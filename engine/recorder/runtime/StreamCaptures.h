#pragma once

#include "engine/recorder/runtime/Journal.h"

#include <thread>

namespace warpline::recorder {

struct GraphNode {
    StreamWork work;
    /// The indices of the nodes that it follows.
    std::set<std::size_t> dependencies;
    StreamId capturedIn = none<StreamId>;
};
using GraphNodes = std::vector<GraphNode>;

/// Turns the work of captured streams into the nodes of graphs. Whatever CUDA refuses during a capture fails
/// with CUDA's status, and spoils the capture as it does there.
class StreamCaptures {
public:
    explicit StreamCaptures(const Program& program) : m_program(program) {}

    void begin(StreamId stream, layer::CaptureMode mode, Handle graph);
    /// Returns the handle that begin() was given, and the graph's nodes.
    std::pair<Handle, GraphNodes> end(StreamId stream);
    layer::CaptureFacts facts(StreamId stream) const;

    /// Each returns false for a call that is not captured, and so must be made now.
    bool take(const StreamWork& work, StreamId stream);
    bool takeRecord(EventId event, StreamId stream);
    bool takeWait(EventId event, StreamId stream);

    /// For calls with which the host waits for a stream, an event or a GPU, or asks about it.
    void requireUncaptured(StreamId stream);
    void requireUncaptured(EventId event);
    void requireUncaptured(GpuOrdinal gpu);
    /// For cudaMalloc and its like, which only a relaxed capture allows.
    void requireSafeBesideCaptures();
    bool holds(EventId event) const { return m_events.contains(event); }
    void forget(EventId event) { m_events.erase(event); }

private:
    struct Open {
        Handle graph = 0;
        StreamId origin{};
        layer::CaptureMode mode{};
        std::thread::id thread;
        bool isInvalidated = false;
        bool hasEnded = false;
        GraphNodes nodes = {};
    };
    /// What the next work of a stream would follow, or what an event stands for.
    struct Point {
        std::shared_ptr<Open> capture;
        std::set<std::size_t> dependencies = {};
    };

    [[noreturn]] static void invalidate(Open& capture, Status status);
    /// Returns null for a stream that is not being captured.
    Point* pointOf(StreamId stream);

    const Program& m_program;
    std::map<StreamId, Point> m_streams;
    std::map<EventId, Point> m_events;
};

} // namespace warpline::recorder
