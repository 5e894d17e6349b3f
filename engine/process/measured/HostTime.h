#pragma once

#include "engine/run/Trace.h"

namespace warpline::measured {

/// Filling arrays and checking results would dwarf the bars, so this moves the calls before and after the
/// GPU's work up to one another. The Trace then begins at 0. Between the first operation and the last, every
/// time stays as it was measured. Returns how long the GPU was idle there, with the host in none of the
/// calls.
Nanoseconds leaveOutHostTime(Trace& trace);

} // namespace warpline::measured
