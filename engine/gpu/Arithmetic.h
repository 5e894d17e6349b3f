#pragma once

#include "engine/gpu/Calculator.h"

/// The calculator's answer in words, and the arithmetic behind it.
namespace warpline {

struct Step {
    Limiter limiter;
    /// The arithmetic, to follow by hand.
    std::string text;
    /// What the other way of counting gives: plain division, or the hardware's rounding. It is empty where
    /// both allow as many blocks.
    std::string otherwise = {};
};
/// There is one step for each limit that the SM has, and none if the kernel cannot launch.
std::vector<Step> stepsOf(const LaunchQuestion& question);

/// "Shared memory". Without rounding, the limit on warps is one on threads.
std::string_view titleOf(Limiter limiter, bool isRounded = true);

/// "3 blocks × 512 threads = 1,536 of 1,536, limited by threads"
std::string describe(const OccupancyAnswer& occupancy);
/// "registers and shared memory"
std::string describeLimiters(const OccupancyAnswer& occupancy);
/// "Occupancy is 50%, limited by registers: 3 blocks fit on an SM, and fill 24 of its 48 warp slots."
std::string explain(const OccupancyAnswer& occupancy);

/// Returns the same question with the rounding switched the other way.
LaunchQuestion countedOtherwise(LaunchQuestion question);
/// Says what plain division and real hardware each give, and why they differ. The text is empty where they
/// give the same answer.
std::string describeRoundingEffect(const LaunchQuestion& question);

} // namespace warpline
