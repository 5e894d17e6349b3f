#pragma once

#include "engine/program/Program.h"
#include "engine/program/Schedule.h"

namespace warpline {

/// No Program is longer.
constexpr std::int64_t maxCalls = 1'100'000;

/// Throws an Error where an index or a range lies outside what was declared, or a loop is too long.
Program unroll(const Schedule& schedule);

} // namespace warpline
