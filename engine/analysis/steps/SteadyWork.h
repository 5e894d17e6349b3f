#pragma once

#include "engine/analysis/steps/Steps.h"

namespace warpline {

/// Fills in the steady and the typical steps, once the list is measured and its outliers are marked.
void findSteadyPart(const Trace& trace, bool hasOtherProcesses, Steps& steps);

/// Where nothing repeats, the steady part is the stretch between long pauses that has the most kernel time.
Steps withoutSteps(const Trace& trace);

} // namespace warpline
