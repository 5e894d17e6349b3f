#pragma once

#include <QWidget>

#include <functional>
#include <vector>

class QPainter;

namespace warpline::ui {

/// A picture that a function draws.
class Canvas : public QWidget {
public:
    using Paint = std::function<void(QPainter& painter, const QRectF& area)>;

    explicit Canvas(const QString& accessibleName);
    /// Screen readers read `description` in place of the picture.
    void setPicture(Paint paint, const QString& description = {});

    /// Exported figures call this too, with an area of their own.
    virtual void draw(QPainter& painter, const QRectF& area);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Paint m_paint;
};

/// Draws a line at the top of `area`, and shrinks the area to what is left.
void paintCaption(QPainter& painter, QRectF& area, const QString& title, const QString& figures = {});
/// Draws the keys at the bottom of `area`, and shrinks the area to what is left.
void paintLegend(QPainter& painter, QRectF& area, const std::vector<std::pair<QBrush, QString>>& keys);
/// The text is centred vertically in the box. `flags` are those of QPainter::drawText.
void paintLabel(QPainter& painter, const QRectF& box, const QString& text, const QColor& color,
                int flags = 0);

/// Leaves a gap to the neighbouring cells. The text is drawn only if it fits.
void paintCell(QPainter& painter, const QRectF& cell, const QBrush& brush, const QString& text = {});

} // namespace warpline::ui
