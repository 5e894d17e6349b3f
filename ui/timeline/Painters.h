#pragma once

#include "ui/timeline/LaneGeometry.h"

#include <QColor>
#include <QFont>

class QPainter;

/// The layers of the timeline, from the back to the front, and the colours of its bars.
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

QColor colorOf(const Operation& operation, ColorMode mode, Source source);
/// `piece` is one that forEachPiece visits.
QColor colorOfPiece(const Frame& frame, const RowBox& box, std::span<const Item> piece);
/// Lists each colour in view with its meaning. An invalid colour stands for the outline of a race.
std::vector<std::pair<QColor, QString>> legendOf(const Frame& frame);

} // namespace warpline::ui
