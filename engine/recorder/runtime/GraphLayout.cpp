#include "engine/recorder/runtime/GraphLayout.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

using Followers = std::vector<std::vector<std::size_t>>;

Followers followersOf(const GraphNodes& nodes)
{
    Followers followers(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for (const std::size_t dependency : nodes[i].dependencies)
            followers[dependency].push_back(i);
    }
    return followers;
}

/// Puts each node after those that it follows, and otherwise keeps the order in which they were added.
std::vector<std::size_t> runningOrder(const GraphNodes& nodes, const Followers& followers)
{
    std::vector<std::size_t> waitingFor(nodes.size());
    std::set<std::size_t> ready;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        waitingFor[i] = nodes[i].dependencies.size();
        if (waitingFor[i] == 0)
            ready.insert(i);
    }
    std::vector<std::size_t> order;
    while (!ready.empty()) {
        order.push_back(ready.extract(ready.begin()).value());
        for (const std::size_t follower : followers[order.back()]) {
            if (--waitingFor[follower] == 0)
                ready.insert(follower);
        }
    }
    require(order.size() == nodes.size());
    return order;
}

class GraphPlanner {
public:
    GraphPlanner(const GraphNodes& nodes, Journal& journal)
        : m_nodes(nodes), m_journal(journal), m_followers(followersOf(nodes)), m_streamOf(nodes.size())
    {
    }

    GraphLayout plan() &&
    {
        const std::vector<std::size_t> order = runningOrder(m_nodes, m_followers);
        for (const std::size_t node : order) {
            m_streamOf[node] = branchFor(m_nodes[node]);
            m_lastNodes[m_streamOf[node]] = node;
        }
        if (m_layout.streams.empty())
            addBranch(thisThread().gpu, none<StreamId>);
        const StreamId origin = m_layout.streams.front();
        m_layout.body.origin = origin;
        m_layout.body.start = addEvent(origin);
        m_layout.body.done = addEvent(origin);

        // Every branch follows the first, which follows the graph's previous launch.
        if (m_layout.streams.size() > 1)
            m_fork = record(origin);
        for (const std::size_t node : order)
            place(node);
        for (const auto& [stream, last] : m_lastNodes) {
            if (stream != origin && m_followers[last].empty())
                wait(origin, record(stream));
        }
        return std::move(m_layout);
    }

private:
    /// Captured work keeps its stream. Another node carries on a branch that ends in one that it follows.
    StreamId branchFor(const GraphNode& node)
    {
        if (isSet(node.capturedIn)) {
            if (!m_standIns.contains(node.capturedIn))
                m_standIns[node.capturedIn] = addBranch(gpuOf(node.capturedIn), node.capturedIn);
            return m_standIns[node.capturedIn];
        }
        for (const std::size_t dependency : node.dependencies) {
            const StreamId stream = m_streamOf[dependency];
            const bool isOwn = !isSet(m_nodes[dependency].capturedIn);
            if (isOwn && m_lastNodes[stream] == dependency &&
                node.work.gpu.value_or(gpuOf(stream)) == gpuOf(stream))
                return stream;
        }
        return addBranch(node.work.gpu.value_or(thisThread().gpu), none<StreamId>);
    }

    void place(std::size_t node)
    {
        const StreamId stream = m_streamOf[node];
        if (m_nodes[node].dependencies.empty() && stream != m_layout.body.origin)
            wait(stream, m_fork);
        for (const std::size_t dependency : m_nodes[node].dependencies) {
            if (m_streamOf[dependency] != stream)
                wait(stream, m_doneEvents.at(dependency));
        }
        m_layout.steps.push_back({stream, node});
        const auto isElsewhere = [&](std::size_t follower) { return m_streamOf[follower] != stream; };
        if (std::ranges::any_of(m_followers[node], isElsewhere))
            m_doneEvents[node] = record(stream);
    }

    GpuOrdinal gpuOf(StreamId stream) const { return m_journal.program.streams[stream].gpu; }

    StreamId addBranch(GpuOrdinal gpu, StreamId capturedIn)
    {
        const int priority = isSet(capturedIn) ? m_journal.program.streams[capturedIn].priority : 0;
        const Stream branch{"", StreamKind::NonBlocking, priority, gpu};
        return m_layout.streams.emplace_back(
            m_journal.addStream(branch, {m_journal.hintAt(1), true, capturedIn}));
    }

    EventId addEvent(StreamId stream)
    {
        return m_layout.events.emplace_back(m_journal.addEvent(gpuOf(stream)));
    }

    EventId record(StreamId stream)
    {
        const EventId event = addEvent(stream);
        m_layout.steps.push_back({stream, program::Action(program::Record{event})});
        return event;
    }

    void wait(StreamId stream, EventId event)
    {
        m_layout.steps.push_back({stream, program::Action(program::Wait{event})});
    }

    const GraphNodes& m_nodes;
    Journal& m_journal;
    Followers m_followers;
    std::vector<StreamId> m_streamOf;
    std::map<StreamId, std::size_t> m_lastNodes;
    std::map<StreamId, StreamId> m_standIns;
    std::map<std::size_t, EventId> m_doneEvents;
    EventId m_fork{};
    GraphLayout m_layout;
};

} // namespace

GraphLayout layOutGraph(const GraphNodes& nodes, Journal& journal)
{
    return GraphPlanner(nodes, journal).plan();
}

} // namespace warpline::recorder
