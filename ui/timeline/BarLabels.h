#pragma once

#include <QColor>
#include <QRectF>

#include <span>
#include <string>

class QPainter;

namespace warpline::ui {

struct BarLabel {
    /// The bar's visible part.
    QRectF room;
    std::string text;
    QColor color;
};

/// Writes one row's labels in one size: the painter's own, or a smaller one where clearly more of them then
/// fit. One that does not fit is left out.
void paintBarLabels(QPainter& painter, std::span<const BarLabel> labels);

} // namespace warpline::ui
