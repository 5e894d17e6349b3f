#pragma once

#include "engine/workloads/Mechanism.h"

class QPainter;
class QRectF;

/// These draw what one warp makes the hardware do. The number in a cell is a lane index.
namespace warpline::ui {

void paintMechanism(QPainter& painter, QRectF area, const WarpAccess& access);
void paintMechanism(QPainter& painter, QRectF area, const BankAccess& access);
void paintMechanism(QPainter& painter, QRectF area, const std::vector<PathTurn>& turns);

} // namespace warpline::ui
