#pragma once

#include "engine/recorder/runtime/GraphLayout.h"
#include "engine/recorder/runtime/StreamCalls.h"

namespace warpline::recorder {

/// Builds graphs, from captures or node by node, and launches them.
class GraphCalls final : public layer::Graphs {
public:
    GraphCalls(Journal& journal, StreamCaptures& captures, StreamCalls& streams)
        : m_journal(journal), m_captures(captures), m_streams(streams)
    {
    }

    void beginCapture(Handle stream, layer::CaptureMode mode) override;
    Handle endCapture(Handle stream) override;
    layer::CaptureFacts captureFacts(Handle stream) override;
    layer::CaptureMode exchangeCaptureMode(layer::CaptureMode mode) override;

    Handle create() override;
    Handle clone(Handle graph) override;
    void destroy(Handle graph) override;
    Handle addNode(Handle graph, layer::Handles dependencies, const StreamWork* work) override;
    Handle addChild(Handle graph, layer::Handles dependencies, Handle child) override;
    void addDependency(Handle from, Handle to) override;
    std::size_t nodeCount(Handle graph) override;
    Handle nodeAt(Handle graph, std::size_t index) override;
    layer::NodeType typeOf(Handle node) override;
    void replace(Handle executable, Handle node, const StreamWork& work) override;

    Handle instantiate(Handle graph) override;
    bool update(Handle executable, Handle graph) override;
    void launch(Handle executable, Handle stream) override;

private:
    struct Executable {
        GraphNodes nodes;
        GraphLayout layout;
        /// A Program's graph has one length, and this one's changes where a node has nothing to do.
        std::map<std::size_t, GraphId> idsByLength = {};
    };

    Handle newHandle();
    GraphNodes& nodesOf(Handle graph);
    GraphNode& nodeOf(Handle node);
    std::set<std::size_t> indicesIn(Handle graph, layer::Handles nodes);
    Executable& executableOf(Handle executable);

    Journal& m_journal;
    StreamCaptures& m_captures;
    StreamCalls& m_streams;
    Handle m_lastHandle = 0;
    std::map<Handle, GraphNodes> m_graphs;
    std::map<Handle, Executable> m_executables;
    std::set<Handle> m_childGraphs;
    std::size_t m_graphIds = 0;
};

} // namespace warpline::recorder
