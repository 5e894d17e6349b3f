#pragma once

#include "engine/program/Program.h"

#include <map>
#include <optional>
#include <set>

namespace warpline {

/// A graph's work, in streams and events of its own.
struct GraphBody {
    GraphId id{};
    /// The stream in which the work begins, and which waits for all of it.
    StreamId origin{};
    EventId start{};
    EventId done{};
    std::vector<Call> calls;
};

/// Writes out one launch of a graph. `launch` gives its stream, thread and statement.
std::vector<Call> callsOfLaunch(const GraphBody& graph, const Call& launch);

/// Follows stream capture while a Schedule is unrolled. It takes the calls that CUDA would capture, and
/// writes them out again at each launch of their graph. Whatever CUDA would refuse throws an Error.
class Capture {
public:
    /// One element of a script's graphs, on one GPU.
    struct Variable {
        std::size_t index = 0;
        std::string name;
    };

    explicit Capture(Program& program) : m_program(program) {}

    void begin(StreamId stream, SourceLocation location);
    void end(StreamId stream, const Variable& variable);
    /// Adds the call to the graph that is being captured, or else to the Program.
    void issue(Call call);
    /// `call` gives the launch's stream, thread and statement.
    void launch(const Call& call, const Variable& variable);
    /// Throws an Error for a capture that never ends, or whose graph is never launched.
    void requireAllLaunched() const;

private:
    /// For each stream of a capture, counts the pieces of its work that something is known to follow.
    using Progress = std::map<StreamId, std::size_t>;

    struct Open {
        StreamId origin;
        SourceLocation location;
        std::vector<Call> calls = {};
        std::map<StreamId, Progress> streams = {};
        std::map<EventId, Progress> events = {};
    };

    /// A graph runs in streams and events of its own, which stand for those that it was captured in.
    struct Graph : GraphBody {
        std::map<StreamId, StreamId> streams;
        std::map<EventId, EventId> events;
    };

    struct Unlaunched {
        std::string name;
        SourceLocation location;
    };

    bool isCaptured(const Call& call) const;
    void requireAllowedBeside(const Call& call) const;
    void requireNoCapturedEvent(const Call& call) const;
    void requireCapturable(const Call& call) const;
    void capture(Call call);
    StreamId standIn(Graph& graph, StreamId stream, const std::string& name);
    EventId standIn(Graph& graph, EventId event);
    void add(Call call);

    Program& m_program;
    std::optional<Open> m_open;
    std::map<std::size_t, Graph> m_graphs;
    std::map<GraphId, Unlaunched> m_unlaunched;
    std::size_t m_captures = 0;
    /// These were last recorded in a capture, so they mark no point in any stream.
    std::set<EventId> m_capturedEvents;
};

/// How a statement's calls reach the Program. In a loop over streams it can be both ways.
struct StatementUse {
    /// The host makes the call when it gets there.
    bool isDirect = false;
    /// A launched graph holds the call.
    bool isInGraph = false;
};
Table<StatementId, StatementUse> statementUses(const Program& program);

} // namespace warpline
