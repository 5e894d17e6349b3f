#pragma once

#include "ui/timeline/LaneGeometry.h"

#include <QFont>

class QPainter;

/// The layers of the timeline, from the back to the front.
namespace warpline::ui {

struct Frame {
    const Scene& scene;
    const ViewState& view;
    const LaneGeometry& geometry;
    QFont font;
};

/// Its cost follows the pixels, not the operations: bars under 3 pixels fold into blocks.
void paintBars(QPainter& painter, const Frame& frame);
/// Draws the headings, the lane names and the marks for what lies outside the view.
void paintLabels(QPainter& painter, const Frame& frame);
/// Draws the selection with its cause, the measured interval, races, notes and the playhead.
void paintOverlay(QPainter& painter, const Frame& frame);

/// Returns the width that the lane names need left of the bars.
int laneNameWidth(const Scene& scene, LaneMode mode, const QFont& font);

} // namespace warpline::ui
