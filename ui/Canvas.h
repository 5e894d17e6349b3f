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
    /// `description` is for those who cannot see it.
    void setPicture(Paint paint, const QString& description = {});

    /// Also into a figure, at another size.
    virtual void draw(QPainter& painter, const QRectF& area);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Paint m_paint;
};

/// Each takes a line off the top of `area`, and the second off its bottom.
void paintCaption(QPainter& painter, QRectF& area, const QString& title, const QString& figures = {});
void paintLegend(QPainter& painter, QRectF& area, const std::vector<std::pair<QBrush, QString>>& keys);

/// With a gap to its neighbours, and the text where that fits.
void paintCell(QPainter& painter, const QRectF& cell, const QBrush& brush, const QString& text = {});

} // namespace warpline::ui
