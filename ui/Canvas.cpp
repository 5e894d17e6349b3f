#include "ui/Canvas.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QPainter>

namespace warpline::ui {

Canvas::Canvas(const QString& accessibleName)
{
    setAccessibleName(accessibleName);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Canvas::setPicture(Paint paint, const QString& description)
{
    m_paint = std::move(paint);
    setAccessibleDescription(description);
    update();
}

void Canvas::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setFont(scaledFont(font(), 0.88));
    draw(painter, rect());
}

void Canvas::draw(QPainter& painter, const QRectF& area)
{
    if (m_paint)
        m_paint(painter, area);
}

void paintLabel(QPainter& painter, const QRectF& box, const QString& text, const QColor& color, int flags)
{
    painter.setPen(color);
    painter.drawText(box, flags | Qt::AlignVCenter, text);
}

void paintCaption(QPainter& painter, QRectF& area, const QString& title, const QString& figures)
{
    const QFontMetricsF metrics(painter.font());
    QRectF line(area.topLeft(), QSizeF(area.width(), metrics.height() + 3));
    paintLabel(painter, line, metrics.elidedText(title, Qt::ElideRight, line.width()), theme().text);
    // Figures that do not fit beside the title go under it.
    const bool wraps = !figures.isEmpty() && metrics.horizontalAdvance(title + figures) + 8 > line.width();
    line.translate(0, wraps ? metrics.height() : 0);
    paintLabel(painter, line, metrics.elidedText(figures, Qt::ElideRight, line.width()), theme().muted,
               wraps ? Qt::AlignLeft : Qt::AlignRight);
    area.setTop(line.bottom());
}

void paintLegend(QPainter& painter, QRectF& area, const std::vector<std::pair<QBrush, QString>>& keys)
{
    const QFontMetricsF metrics(painter.font());
    const double size = metrics.height() - 3;
    std::vector<QPointF> offsets;
    QPointF next;
    for (const auto& key : keys) {
        const double width = size + 4 + metrics.horizontalAdvance(key.second);
        if (next.x() > 0 && next.x() + width > area.width())
            next = {0, next.y() + metrics.height() + 1};
        offsets.push_back(next);
        next.rx() += width + 10;
    }
    area.setBottom(area.bottom() - next.y() - metrics.height() - 4);
    painter.setPen(theme().muted);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const QPointF corner = area.bottomLeft() + offsets[i];
        painter.fillRect(QRectF(corner.x(), corner.y() + 5, size, size), keys[i].first);
        painter.drawText(corner + QPointF(size + 4, 3 + metrics.ascent()), keys[i].second);
    }
}

void paintCell(QPainter& painter, const QRectF& cell, const QBrush& brush, const QString& text)
{
    const QRect pixels(QPoint(qRound(cell.left()), qRound(cell.top())),
                       QPoint(qRound(cell.right()) - 1, qRound(cell.bottom()) - 1));
    const QRect inside = pixels.adjusted(0, 0, cell.width() >= 3 ? -1 : 0, cell.height() >= 3 ? -1 : 0);
    painter.fillRect(QRect(inside.topLeft(), inside.size().expandedTo({1, 1})), brush);
    if (text.isEmpty())
        return;
    const QFont baseFont = painter.font();
    for (const double factor : {1.0, 0.8, 0.68}) {
        const QFont font = scaledFont(baseFont, factor);
        const QFontMetricsF metrics(font);
        if (metrics.horizontalAdvance(text) <= inside.width() && metrics.ascent() <= inside.height()) {
            painter.setFont(font);
            paintLabel(painter, inside, text, textColorOn(brush.color()), Qt::AlignCenter | Qt::TextDontClip);
            return painter.setFont(baseFont);
        }
    }
}

} // namespace warpline::ui
