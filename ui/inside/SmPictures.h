#pragma once

#include "engine/gpu/Calculator.h"

class QPainter;
class QRectF;

namespace warpline::ui {

/// Warp slots, register file and shared memory, coloured by block, with what rounding wastes.
void paintSm(QPainter& painter, QRectF area, const LaunchQuestion& question);

/// A block's threads coloured by warp, and the lanes of its last warp.
void paintWarpCut(QPainter& painter, QRectF area, const BlockSides& sides);

/// One bar of the working lanes and each loss.
void paintGridUse(QPainter& painter, QRectF area, const LaunchQuestion& question);

} // namespace warpline::ui
