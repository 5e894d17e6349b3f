#pragma once

#include "engine/run/Backend.h"

#include <iosfwd>

namespace warpline {

struct IdleRule {
    /// Without a question or a run. 0 is for ever.
    Nanoseconds after = 0;
    /// Called once, on another thread. The reader cannot be woken, so this usually ends the process.
    std::function<void()> leave = {};
};

/// Answers the worker protocol until the input ends, which also cancels a run in progress.
void serveBackend(Backend& backend, std::istream& input, std::ostream& output, const IdleRule& idle = {});

} // namespace warpline
