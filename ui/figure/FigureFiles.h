#pragma once

#include "ui/figure/Figure.h"
#include "ui/state/SceneModel.h"

#include <QImage>

/// A PNG or an SVG of an experiment carries the command line of its last run. All of these throw an Error
/// that names the cause.
namespace warpline::ui {

QImage imageOf(const Figure& figure);
/// Returns the window as it is, with the caption below it.
QImage imageOf(QWidget& window, const SceneModel& model);

void copyToClipboard(const QImage& picture, Notifier& notifier);
void savePng(const QImage& picture, const std::string& path);
/// The path's suffix chooses SVG or PDF, which have real text. Any other gives a PNG.
void saveFigure(const Figure& figure, const std::string& path);

/// Tells from a file's first bytes whether it is a PNG or an SVG.
bool isFigure(std::string_view start);
/// Throws an Error if the picture carries no command line.
std::string commandInFigure(const std::string& path);

} // namespace warpline::ui
