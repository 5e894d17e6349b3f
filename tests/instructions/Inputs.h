#pragma once

#include "tests/instructions/Probes.h"

namespace warpline::instructions {

/// Edge values first, and then a seeded mix of edge values and random ones. They are the same on every
/// machine, and asking for more warps only adds to them. A change to them needs a new recording.
std::vector<ThreadInput> inputsFor(const Probe& probe, int warps);

} // namespace warpline::instructions
