#pragma once

#include "engine/program/Program.h"

namespace warpline::simulator {

/// A fault of the host brings back an aligned block of this much managed memory.
constexpr Bytes hostFaultBytes = 64 * kib;

/// Lists the managed memory that a recorded program's host work brings to the host, unless it is there.
std::vector<program::Range> hostFaultsOf(const Program& program, const program::HostWork& work);

} // namespace warpline::simulator
