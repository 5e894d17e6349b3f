#pragma once

#include "engine/program/Program.h"
#include "resources/recorder/Interface.h"

#include <functional>

namespace warpline::recorder {

struct StreamWork {
    struct Context {
        StreamId stream{};
        bool isInGraph = false;
    };

    layer::NodeType type = layer::NodeType::Empty;
    /// Does the work, and returns what to record of it, if anything. A graph calls it at each launch.
    std::function<std::optional<program::Action>(const Context&)> run = [](const Context&) {
        return std::nullopt;
    };
    StatementId site{};
    /// It can run only on this GPU.
    std::optional<GpuOrdinal> gpu = {};
    /// The host waits for it, so it learns of a kernel's failure.
    bool blocks = false;
    /// It follows all earlier work of these GPUs' default streams, and comes before all their later work.
    std::vector<GpuOrdinal> serializedWith = {};
    /// A prefetch moves pages to this GPU, whichever its stream is on.
    std::optional<GpuOrdinal> destination = {};
};

} // namespace warpline::recorder
