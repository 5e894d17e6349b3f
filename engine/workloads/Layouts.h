#pragma once

#include "engine/program/Schedule.h"
#include "engine/run/Experiment.h"

namespace warpline {

namespace knobs {
extern const Knob layout;
}

/// A chunked workload's share of one GPU, for a layout to arrange. The blocks use the names `chunk` and
/// `slot`, which the layout binds.
struct Stages {
    using Stage = std::function<schedule::Block(const schedule::StreamRef& stream, bool async)>;

    Expr chunk = Expr::named("chunk");
    /// Picks the set of device buffers that the chunk uses.
    Expr slot = Expr::named("slot");
    Expr firstChunk;
    Expr endChunk;
    std::int64_t maxChunks = 1;
    std::int64_t streams = 1;

    /// Binds the names that the stages need.
    schedule::Block locate;
    Stage upload;
    Stage compute;
    Stage download;
    schedule::Block afterChunk;
};

enum class BufferReuse { OneSet, SetPerStream, SetPerChunk };

struct Layout {
    Choice choice;
    BufferReuse reuse;
    /// Declares the streams and events that it needs.
    schedule::Block (*arrange)(const Stages& stages, Schedule& schedule);

    bool usesStreamsKnob() const { return reuse == BufferReuse::SetPerStream; }
    std::int64_t slotCount(const Stages& stages) const;
};

const Layout& layoutOf(const Experiment& experiment);

} // namespace warpline
