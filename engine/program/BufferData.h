#pragma once

#include "engine/program/Calls.h"

#include <functional>

namespace warpline {

/// One period of a buffer's contents. It is a function, so that a simulation never pays for it.
using Pattern = std::function<std::vector<float>()>;

/// What a workload puts in a buffer and expects of it. It stands beside the Program, which is plain data.
struct BufferData {
    /// Without this, the buffer is poisoned before a run.
    Pattern contents = {};
    /// With this, every element is checked after a run.
    Pattern expected = {};
    /// The patterns hold each double as two floats with its bits.
    bool holdsDoubles = false;
    /// The Program may write over `contents`, so they are made afresh for each run.
    bool isRewritten = false;
    /// Above 0, the buffer is a field with rows of this many floats, of which a run keeps a Snapshot.
    std::int64_t pictureWidth = 0;
};

using BufferDataTable = Table<BufferId, BufferData>;

} // namespace warpline
