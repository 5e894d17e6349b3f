#pragma once

#include "engine/run/Trace.h"

#include <limits>
#include <queue>

namespace warpline::simulator {

constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

template <class Item>
using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

struct Cause {
    CauseKind kind = CauseKind::Host;
    CallId blocker = none<CallId>;
};

struct Started {
    CallId call;
    /// Set where the engine itself made ready work wait.
    std::optional<Cause> heldBy;
};

/// What the engines did at one instant.
struct EngineEvents {
    std::vector<Started> started;
    std::vector<CallId> finished;
};

} // namespace warpline::simulator
