#pragma once

#include "engine/program/Capture.h"
#include "engine/recorder/runtime/StreamCaptures.h"

namespace warpline::recorder {

/// A graph's nodes, laid out in streams of its own that events tie together, which is how a Program has it.
struct GraphLayout {
    struct Step {
        StreamId stream{};
        /// The index of a node, or a record or a wait.
        std::variant<std::size_t, program::Action> what;
    };

    /// Its calls and its id are left for each launch.
    GraphBody body;
    std::vector<Step> steps;
    /// The rows that it took from the Journal.
    std::vector<StreamId> streams;
    std::vector<EventId> events;
};

/// Fails if the nodes wait for one another in a circle.
GraphLayout layOutGraph(const GraphNodes& nodes, Journal& journal);

} // namespace warpline::recorder
