#pragma once

#include "engine/program/Calls.h"

// Arithmetic on plain and strided touches.
namespace warpline::program {

/// Returns the range from the touch's first byte to its last.
Range hullOf(const Touch& touch);

/// Says whether the touch leaves out some bytes of its hull.
bool hasGaps(const Touch& touch);

/// Says whether the two share a byte. It adds the number of pieces that it looked at to `comparisons`.
bool overlap(const Touch& first, const Touch& other, std::int64_t& comparisons);

} // namespace warpline::program
