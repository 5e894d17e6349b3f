#pragma once

#include "ui/figure/Figure.h"

/// The middle of a figure. `height` is the room that there is, or 0 for as much as is needed.
namespace warpline::ui {

/// The subject must outlive the band.
Figure::Band timelineBody(const FigureSubject& subject, double width, double height);
std::vector<std::pair<QColor, QString>> timelineLegend(const FigureSubject& subject, double width);

/// The page's pictures as they stand on screen, or one under another where it is narrow.
Figure::Band pageBody(const QWidget& page, double width, double height);
/// What its labels say about them.
QString sentencesOf(const QWidget& page);

} // namespace warpline::ui
