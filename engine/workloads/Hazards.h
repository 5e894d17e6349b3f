#pragma once

#include "engine/program/Schedule.h"
#include "engine/run/Experiment.h"

namespace warpline {

/// The suspect call that --hazard names. It is issued `count` times at most on each GPU, and `occurrence`
/// counts those times from 0.
schedule::Block hazardCalls(const Experiment& experiment, Schedule& schedule, const Expr& occurrence,
                            std::int64_t count);

} // namespace warpline
