#pragma once

#include "engine/run/Experiment.h"
#include "engine/program/Schedule.h"

namespace warpline {

/// The suspect call that --hazard names. It is issued `count` times at most on each GPU, and `turn` counts
/// those times from 0.
schedule::Block hazardCalls(const Experiment& experiment, Schedule& declarations, const Expr& turn,
                            std::int64_t count);

} // namespace warpline
