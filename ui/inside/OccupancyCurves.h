#pragma once

#include "engine/gpu/Calculator.h"
#include "ui/Curve.h"

namespace warpline::ui {

/// Occupancy over one figure of the question, with the others held. Shared memory is in KiB.
CurveData curveOverBlockSize(const LaunchQuestion& question);
CurveData curveOverRegisters(const LaunchQuestion& question);
CurveData curveOverShared(const LaunchQuestion& question);

} // namespace warpline::ui
