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

/// Draws the lines between the lanes, and the ground of a prediction.
void paintGround(QPainter& painter, const Frame& frame);
/// Its cost follows the pixels, not the operations: bars under 3 pixels fold into blocks.
void paintBars(QPainter& painter, const Frame& frame);
/// Draws the lanes' names, and the marks for what is folded or lies outside the view.
void paintLaneNames(QPainter& painter, const Frame& frame);
/// Draws each run's title, time and source.
void paintHeadings(QPainter& painter, const Frame& frame);
/// Draws the part in focus, races, the playhead, estimates and notes.
void paintMarks(QPainter& painter, const Frame& frame);
/// Draws the measured interval, and the selection with its cause.
void paintSelection(QPainter& painter, const Frame& frame);

/// The margin left of the names and the headings.
constexpr double labelInset = 10;
/// Returns the width that the lanes' names need left of the bars.
int laneNameWidth(const Scene& scene, const ViewState& view, const QFont& font);

/// Draws a badge at the right end of `line`, and shrinks the line to what is left.
void paintBadge(QPainter& painter, QRectF& line, const QString& text, const QColor& color);
/// Draws as much as fits at one end of `line`, and shrinks the line to what is left.
void paintWords(QPainter& painter, QRectF& line, const QString& words, const QColor& color,
                Qt::Alignment end);

QColor colorOf(const Shown& shown, const Operation& operation, ColorMode mode);
/// These are the colours of the same work under "Colour by kind".
QColor colorOf(Activity activity);
/// `piece` is one that forEachPiece visits.
QColor colorOfPiece(const Frame& frame, const RowBox& box, std::span<const Item> piece);
/// Lists each colour in view with its meaning. An invalid colour stands for the outline of a race.
std::vector<std::pair<QColor, QString>> legendOf(const Frame& frame);

} // namespace warpline::ui
