#pragma once

#include "engine/run/Backend.h"

#include <iosfwd>

namespace warpline {

/// Answers the worker protocol until the input ends, which also cancels a run in progress. After
/// `idleTimeout` without a request or a run, it ends the process. 0 is no timeout.
void serveBackend(Backend& backend, std::istream& input, std::ostream& output, Nanoseconds idleTimeout = 0);

} // namespace warpline
