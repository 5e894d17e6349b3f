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

/// Returns the width of the narrowest bar that can hold a label.
double narrowestLabelled(const QFont& font, Turning turning);

/// Draws one row's labels in one style: in the painter's font, or smaller or rotated if clearly more of them
/// fit that way. A label that does not fit is left out.
void paintBarLabels(QPainter& painter, std::span<const BarLabel> labels, Turning turning);

} // namespace warpline::ui
