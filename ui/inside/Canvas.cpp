#include "ui/inside/Canvas.h"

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

void paintCaption(QPainter& painter, QRectF& area, const QString& title, const QString& figures)
{
    const QFontMetricsF metrics(painter.font());
    const QRectF line(area.topLeft(), QSizeF(area.width(), metrics.height() + 3));
    painter.setPen(theme().text);
    painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter, title);
    painter.setPen(theme().muted);
    painter.drawText(
        line, Qt::AlignRight | Qt::AlignVCenter,
        metrics.elidedText(figures, Qt::ElideRight, line.width() - metrics.horizontalAdvance(title) - 8));
    area.setTop(line.bottom());
}

void paintLegend(QPainter& painter, QRectF& area, const std::vector<std::pair<QBrush, QString>>& keys)
{
    const QFontMetricsF metrics(painter.font());
    const double size = metrics.height() - 3;
    area.setBottom(area.bottom() - metrics.height() - 4);
    double x = area.left();
    for (const auto& [brush, text] : keys) {
        painter.fillRect(QRectF(x, area.bottom() + 5, size, size), brush);
        painter.setPen(theme().muted);
        painter.drawText(QPointF(x + size + 4, area.bottom() + 3 + metrics.ascent()), text);
        x += size + metrics.horizontalAdvance(text) + 14;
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
    const QFont usual = painter.font();
    for (const double factor : {1.0, 0.8}) {
        const QFont font = scaledFont(usual, factor);
        if (const QFontMetricsF metrics(font);
            metrics.horizontalAdvance(text) <= inside.width() && metrics.ascent() <= inside.height()) {
            painter.setFont(font);
            painter.setPen(textColorOn(brush.color()));
            painter.drawText(inside, Qt::AlignCenter | Qt::TextDontClip, text);
            return painter.setFont(usual);
        }
    }
}

} // namespace warpline::ui
