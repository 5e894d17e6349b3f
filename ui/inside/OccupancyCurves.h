#pragma once

#include "engine/gpu/Calculator.h"
#include "ui/Curve.h"

namespace warpline::ui {

/// Each plots occupancy against one resource of the block, with the others fixed. Shared memory is in KiB.
CurveData curveOverBlockSize(const LaunchQuestion& question);
CurveData curveOverRegisters(const LaunchQuestion& question);
CurveData curveOverShared(const LaunchQuestion& question);

} // namespace warpline::ui
