#pragma once

#include "engine/analysis/whatif/Steps.h"
#include "engine/simulator/Simulation.h"

namespace warpline::whatif {

/// Makes the Plan into a Program and simulates it. The result has a row for each Step, by its index.
simulator::CallTimes play(const Plan& plan, const Costs& costs, const std::stop_token& stop);

/// From the first operation's start to the last one's end.
Nanoseconds spanOf(const Model& model, const Plan& plan, const simulator::CallTimes& times);

/// The trace that the Plan's program would leave, with the recorded names and ranges.
Trace predictedTrace(const Model& model, const Plan& plan, const simulator::CallTimes& times);

} // namespace warpline::whatif
