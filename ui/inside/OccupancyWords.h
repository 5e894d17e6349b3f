#pragma once

#include "engine/gpu/Calculator.h"
#include "ui/View.h"

/// What the occupancy page says about its answer.
namespace warpline::ui {

/// The answer with what limits it, and its figures.
Heading headingOf(const LaunchQuestion& question);
/// "256 threads per block, 32 registers per thread and no shared memory"
std::string describeResources(const BlockResources& block);
/// What would raise the occupancy, and where real hardware differs from plain division. It may be empty.
std::string remarksOn(const LaunchQuestion& question);
/// The worked arithmetic.
QString stepsAsHtml(const LaunchQuestion& question);

} // namespace warpline::ui
