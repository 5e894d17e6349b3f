#pragma once

#include <QColor>
#include <QRectF>

#include <cstdint>
#include <span>
#include <string>

class QFont;
class QPainter;

namespace warpline::ui {

struct BarLabel {
    /// The bar's visible part.
    QRectF room;
    std::string text;
    QColor color;
};

enum class Turning : std::uint8_t { Never, Allowed };

/// No label fits a thinner bar, so none need be made for it.
double narrowestLabelled(const QFont& font, Turning turning);

/// Writes one row's labels in one way: in the painter's own size, or smaller or reading upwards where clearly
/// more of them then fit. One that does not fit is left out.
void paintBarLabels(QPainter& painter, std::span<const BarLabel> labels, Turning turning);

} // namespace warpline::ui
