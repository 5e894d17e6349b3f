#pragma once

#include "engine/gpu/Calculator.h"
#include "engine/workloads/Mechanism.h"
#include "ui/Curve.h"

class QPainter;

namespace warpline::ui {

/// Draws the warp slots, register file, shared memory and block slots, coloured by block. It marks the limit,
/// and what rounding wastes.
void paintSm(QPainter& painter, QRectF area, const LaunchQuestion& question);

/// Draws a block's threads coloured by warp, and the lanes of its last warp.
void paintBlockWarps(QPainter& painter, QRectF area, const BlockSides& sides);

/// Draws one bar that splits the GPU's thread slots into the working ones and each kind of idle ones.
void paintGridUse(QPainter& painter, QRectF area, const LaunchQuestion& question);

/// These three draw what one warp makes the hardware do. The number in a cell is a lane index.
void paintMechanism(QPainter& painter, QRectF area, const WarpAccess& access);
void paintMechanism(QPainter& painter, QRectF area, const BankAccess& access);
void paintMechanism(QPainter& painter, QRectF area, const std::vector<PathPass>& turns);

/// Each plots occupancy against one resource of the block, with the others fixed. Shared memory is in KiB.
CurveData curveOverBlockSize(const LaunchQuestion& question);
CurveData curveOverRegisters(const LaunchQuestion& question);
CurveData curveOverShared(const LaunchQuestion& question);

} // namespace warpline::ui
