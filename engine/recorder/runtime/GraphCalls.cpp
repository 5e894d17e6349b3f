#include "engine/recorder/runtime/GraphCalls.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

/// Graphs' handles are multiples of this, and the handles of a graph's nodes come straight after its own.
constexpr Handle graphSpacing = Handle{1} << 32;

Handle graphOfNode(Handle node)
{
    return node - node % graphSpacing;
}

std::size_t indexOfNode(Handle node)
{
    return node % graphSpacing - 1;
}

} // namespace

Handle GraphCalls::newHandle()
{
    return m_lastHandle += graphSpacing;
}

GraphNodes& GraphCalls::nodesOf(Handle graph)
{
    require(m_graphs.contains(graph));
    return m_graphs[graph];
}

GraphNode& GraphCalls::nodeOf(Handle node)
{
    GraphNodes& nodes = nodesOf(graphOfNode(node));
    require(indexOfNode(node) < nodes.size());
    return nodes[indexOfNode(node)];
}

std::set<std::size_t> GraphCalls::indicesIn(Handle graph, layer::Handles nodes)
{
    std::set<std::size_t> indices;
    for (const Handle node : std::span(nodes.first, nodes.count)) {
        nodeOf(node);
        require(graphOfNode(node) == graph && indices.insert(indexOfNode(node)).second);
    }
    return indices;
}

GraphCalls::Executable& GraphCalls::executableOf(Handle executable)
{
    require(m_executables.contains(executable));
    return m_executables.at(executable);
}

void GraphCalls::beginCapture(Handle stream, layer::CaptureMode mode)
{
    m_captures.begin(m_streams.find(stream), mode, newHandle());
}

Handle GraphCalls::endCapture(Handle stream)
{
    return m_graphs.insert(m_captures.end(m_streams.find(stream))).first->first;
}

layer::CaptureFacts GraphCalls::captureFacts(Handle stream)
{
    return m_captures.facts(m_streams.find(stream));
}

layer::CaptureMode GraphCalls::exchangeCaptureMode(layer::CaptureMode mode)
{
    return std::exchange(thisThread().captureMode, mode);
}

Handle GraphCalls::create()
{
    return m_graphs.try_emplace(newHandle()).first->first;
}

Handle GraphCalls::clone(Handle graph)
{
    return m_graphs.try_emplace(newHandle(), nodesOf(graph)).first->first;
}

void GraphCalls::destroy(Handle graph)
{
    if (m_graphs.erase(graph) > 0)
        return;
    const GraphLayout& layout = executableOf(graph).layout;
    for (const StreamId stream : layout.streams)
        m_journal.retire(stream);
    for (const EventId event : layout.events)
        m_journal.retire(event);
    m_executables.erase(graph);
}

Handle GraphCalls::addNode(Handle graph, layer::Handles dependencies, const StreamWork* work)
{
    GraphNodes& nodes = nodesOf(graph);
    nodes.push_back({work != nullptr ? *work : StreamWork(), indicesIn(graph, dependencies)});
    return nodeAt(graph, nodes.size() - 1);
}

/// The child's nodes join the graph, and an empty node after them all stands for the child.
Handle GraphCalls::addChild(Handle graph, layer::Handles dependencies, Handle child)
{
    GraphNodes& nodes = nodesOf(graph);
    const std::set<std::size_t> before = indicesIn(graph, dependencies);
    const std::size_t first = nodes.size();
    GraphNode end{{}, before};
    for (const GraphNode& original : GraphNodes(nodesOf(child))) {
        GraphNode node{original.work, original.dependencies.empty() ? before : std::set<std::size_t>()};
        for (const std::size_t dependency : original.dependencies)
            node.dependencies.insert(first + dependency);
        end.dependencies.insert(nodes.size());
        nodes.push_back(std::move(node));
    }
    nodes.push_back(std::move(end));
    m_childGraphs.insert(nodeAt(graph, nodes.size() - 1));
    return nodeAt(graph, nodes.size() - 1);
}

void GraphCalls::addDependency(Handle from, Handle to)
{
    nodeOf(from);
    if (m_childGraphs.contains(to))
        refuseProgram("Warpline takes the dependencies of a child graph only as that graph is added.");
    require(graphOfNode(from) == graphOfNode(to) && nodeOf(to).dependencies.insert(indexOfNode(from)).second);
}

std::size_t GraphCalls::nodeCount(Handle graph)
{
    return nodesOf(graph).size();
}

Handle GraphCalls::nodeAt(Handle graph, std::size_t index)
{
    return graph + index + 1;
}

layer::NodeType GraphCalls::typeOf(Handle node)
{
    return nodeOf(node).work.type;
}

void GraphCalls::replace(Handle executable, Handle node, const StreamWork& work)
{
    GraphNodes& nodes = executable != 0 ? executableOf(executable).nodes : nodesOf(graphOfNode(node));
    require(indexOfNode(node) < nodes.size() && nodes[indexOfNode(node)].work.type == work.type);
    nodes[indexOfNode(node)].work = work;
}

Handle GraphCalls::instantiate(Handle graph)
{
    const GraphNodes& nodes = nodesOf(graph);
    return m_executables.try_emplace(newHandle(), Executable{nodes, layOutGraph(nodes, m_journal)})
        .first->first;
}

bool GraphCalls::update(Handle executable, Handle graph)
{
    const auto isAlike = [](const GraphNode& first, const GraphNode& other) {
        return first.work.type == other.work.type && first.dependencies == other.dependencies;
    };
    GraphNodes& nodes = executableOf(executable).nodes;
    if (!std::ranges::equal(nodes, nodesOf(graph), isAlike))
        return false;
    nodes = nodesOf(graph);
    return true;
}

void GraphCalls::launch(Handle executable, Handle stream)
{
    Executable& graph = executableOf(executable);
    const StreamId launchedIn = m_streams.find(stream);
    m_captures.requireUncaptured(launchedIn);

    GraphBody body = graph.layout.body;
    for (const auto& [branch, what] : graph.layout.steps) {
        if (const auto* tie = std::get_if<program::Action>(&what)) {
            body.calls.push_back(m_journal.callOf(*tie, branch, m_journal.site()));
            continue;
        }
        const StreamWork& work = graph.nodes[std::get<std::size_t>(what)].work;
        if (std::optional<program::Action> action = work.run({launchedIn, true}))
            body.calls.push_back(m_journal.callOf(std::move(*action), branch, work.site));
    }
    const auto [id, isNew] = graph.idsByLength.try_emplace(body.calls.size(), idAt<GraphId>(m_graphIds));
    m_graphIds += isNew ? 1 : 0;
    body.id = id->second;
    m_journal.add(callsOfLaunch(body, m_journal.callOf({}, launchedIn, m_journal.site())));
}

} // namespace warpline::recorder
