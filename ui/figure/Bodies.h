#pragma once

#include "ui/figure/Figure.h"

/// A body is the picture between a figure's title and its footer. A `height` of 0 means no limit.
namespace warpline::ui {

/// The subject must outlive the band.
Figure::Band timelineBody(const FigureSubject& subject, double width, double height);
std::vector<std::pair<QColor, QString>> timelineLegend(const FigureSubject& subject, double width);

/// Arranges the page's pictures as on screen, or in one column if the figure is narrow.
Figure::Band pageBody(const QWidget& page, double width, double height);
/// Joins the labels that describe the page's pictures. One with the property "hint" is left out.
QString pageDescription(const QWidget& page);

} // namespace warpline::ui
