#pragma once

#include "ui/timeline/Painters.h"

#include <QColor>

#include <span>

/// What the bars' colours are, and what they mean.
namespace warpline::ui {

QColor colorOf(const Operation& operation, ColorMode mode, Source source);
/// `piece` is one that forEachPiece visits.
QColor colorOfPiece(const Frame& frame, const RowBox& box, std::span<const Item> piece);
/// Lists each colour in view with its meaning. An invalid colour stands for the outline of a race.
std::vector<std::pair<QColor, QString>> legendOf(const Frame& frame);

} // namespace warpline::ui
