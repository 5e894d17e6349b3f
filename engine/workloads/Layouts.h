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
    /// No GPU has more chunks than this.
    Expr maxChunks = 1;
    /// The chunks take turns among this many streams.
    Expr streams = 1;
    /// The streams to create. Those beyond `maxChunks` would stay unused.
    Expr createdStreams = 1;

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
    Expr slotCount(const Stages& stages) const;
};

const Layout& layoutOf(const Experiment& experiment);

} // namespace warpline
