#pragma once

#include "engine/program/Program.h"

#include <map>
#include <span>

namespace warpline {

/// The call that owns the edge cannot take effect before `from` has finished on the GPU.
struct Edge {
    CallId from;
    CauseKind kind; ///< Stream, Event or DefaultStream
};

/// CUDA's ordering rules, in one place for the simulator, the explanations and the race checker. It takes
/// calls in issue order, from a Program or from a Trace, and gives each its direct edges.
class Ordering {
public:
    explicit Ordering(const Table<StreamId, Stream>& streams);
    static Ordering of(const Program& program);

    /// For a table of streams that grows.
    void addStream(const Stream& stream);

    /// `stream` may be `none` for a role without one, and `event` likewise.
    void add(CallRole role, StreamId stream, EventId event);

    std::span<const Edge> edgesOf(CallId call) const;
    /// Like add(), for a reader that needs each call's edges only once. They are valid until the next call.
    std::span<const Edge> addAndForget(CallRole role, StreamId stream, EventId event);

private:
    struct StreamState {
        StreamKind kind;
        std::size_t context;
        CallId last = none<CallId>;
        /// Another stream of its GPU waits for `last`, so a wait for the whole GPU needs no edge from here.
        bool isAwaited = false;
    };
    struct Record {
        CallId call = none<CallId>;
        StreamId stream = none<StreamId>;
    };
    /// One process's use of one GPU.
    struct Context {
        CallId lastLegacy = none<CallId>;
        /// Streams with work that the legacy default stream, or the host, has yet to wait for.
        std::vector<StreamId> sinceLegacy;
        std::vector<StreamId> streams;
    };

    void enqueue(StreamId id, CallId call);
    void link(CallId from, CauseKind kind);
    Record& lastRecord(EventId event);

    Table<StreamId, StreamState> m_streams;
    std::vector<Context> m_contexts;
    std::map<std::pair<ProcessIndex, GpuOrdinal>, std::size_t> m_contextIndices;
    std::size_t m_calls = 0;
    std::vector<Record> m_lastRecords;
    std::vector<Edge> m_edges;
    std::vector<std::uint32_t> m_firstEdge{0};
};

} // namespace warpline
