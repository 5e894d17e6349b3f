#pragma once

#include "ui/figure/Figure.h"
#include "ui/state/Workbench.h"

#include <QImage>

/// A PNG or an SVG of an experiment carries the command line of its last run. All of these throw an Error
/// that names the cause.
namespace warpline::ui {

QImage imageOf(const Figure& figure);
/// The window as it is, over the caption.
QImage imageOf(QWidget& window, const Workbench& workbench);

void savePng(const QImage& picture, const std::string& path);
/// As SVG or PDF with real text where the path ends so, and else as PNG.
void saveFigure(const Figure& figure, const std::string& path);

} // namespace warpline::ui
