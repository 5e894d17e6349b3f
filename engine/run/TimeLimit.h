#pragma once

#include "engine/run/SourceProgram.h"
#include "engine/run/Validity.h"

#include <algorithm>

namespace warpline {

/// Gives the time limit that goes with a budget. It must not end a program that is still within its budget.
inline Nanoseconds timeLimitFor(Nanoseconds budget)
{
    return budget == 0 ? 0 : std::clamp(2 * budget, SourceProgram().timeLimit, limits::length);
}

} // namespace warpline
