#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QPainter>
#include <QPainterPath>

namespace warpline::ui {
namespace {

/// Draws a dark label around `centre`, and keeps it within the area.
void paintTag(QPainter& painter, const QRectF& area, QPointF centre, const QString& words)
{
    const QFontMetricsF metrics(painter.font());
    const QString text = metrics.elidedText(words, Qt::ElideRight, area.width() - 16);
    QRectF box(0, 0, metrics.horizontalAdvance(text) + 16, metrics.height() + 6);
    box.moveCenter(centre);
    box.moveLeft(std::max(area.left(), std::min(box.left(), area.right() - box.width())));
    box.moveTop(std::max(area.top(), std::min(box.top(), area.bottom() - box.height())));
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawRoundedRect(box, 4, 4);
    paintLabel(painter, box, text, theme().card, Qt::AlignHCenter);
}

void paintArrow(QPainter& painter, const QRectF& from, const QRectF& to, Qt::PenStyle style)
{
    // The arrow goes from the waiting bar's start to its cause. It is bowed if both lie in one row.
    const QPointF tail(from.left() - 2, from.center().y());
    const QPointF head(std::max(to.center().x(), std::min(to.right(), tail.x()) - 28), to.center().y());
    const bool level = std::abs(head.y() - tail.y()) < 2;
    const QPointF control =
        level ? (tail + head) / 2 - QPointF(0, from.height() * 0.9) : QPointF(head.x(), tail.y());
    const double side = head.y() > tail.y() || level ? -1 : 1;
    const QPointF tip = head + QPointF(0, side * to.height() * 0.25);
    QLineF barb(tip, level || std::abs(control.y() - tip.y()) > 1 ? control : tail);
    barb.setLength(7);
    QPainterPath path(tail);
    path.quadTo(control, tip);
    for (const double angle : {28.0, -56.0}) {
        barb.setAngle(barb.angle() + angle);
        path.moveTo(tip);
        path.lineTo(barb.p2());
    }
    painter.strokePath(path, QPen(theme().card, lineWidth(1.8) + 2.7, Qt::SolidLine, Qt::RoundCap));
    painter.strokePath(path, QPen(theme().text, lineWidth(1.8), style, Qt::RoundCap));
}

void paintOutline(QPainter& painter, const QRectF& rect, Qt::PenStyle style)
{
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme().text, lineWidth(style == Qt::SolidLine ? 2 : 1.3), style));
    painter.drawRoundedRect(rect.adjusted(-1, -1, 0, 1), 3, 3);
}

void paintSelected(QPainter& painter, const Frame& frame, const Selection& selection)
{
    const LaneGeometry& geometry = frame.geometry;
    const std::optional<Selection> twin = twinOf(frame.scene, selection);
    if (const auto twinRect = twin ? barRect(geometry, frame.scene, *twin) : std::nullopt)
        paintOutline(painter, *twinRect, Qt::SolidLine);
    const std::optional<QRectF> rect = barRect(geometry, frame.scene, selection);
    if (!rect || !rect->intersects(geometry.area))
        return;
    paintOutline(painter, *rect, Qt::SolidLine);
    const OpId id = selection.item.operation();
    if (!isSet(id))
        return;

    const Shown& shown = *frame.scene[selection.section].shown;
    const Operation& operation = shown.trace().operations[id];
    if (operation.waited > 0) {
        const double opened = std::max(
            geometry.scale.xOf(static_cast<double>(operation.start + shown.shift - operation.waited)), 0.0);
        painter.setPen(QPen(theme().text, 1.5, Qt::DotLine));
        painter.drawLine(QPointF(opened, rect->bottom() + 2), QPointF(rect->left(), rect->bottom() + 2));
    }
    const std::optional<ItemRef> cause = causeOf(shown, id);
    if (const auto causeRect =
            cause ? barRect(geometry, frame.scene, {selection.section, *cause}) : std::nullopt) {
        paintOutline(painter, *causeRect, Qt::DashLine);
        paintArrow(painter, *rect, *causeRect,
                   shown.result->analysis.waits[id].isProbable ? Qt::DashLine : Qt::SolidLine);
    }
    // The sentence goes in the heading's line, where it hides no bar, and stops short of the source's badge.
    const double badge = QFontMetricsF(painter.font()).horizontalAdvance("simulated") + 24;
    const QRectF room = geometry.area.adjusted(0, 0, -badge, 0);
    const double y = geometry.sections[selection.section].headingTop + geometry.headingHeight / 2;
    paintTag(painter, room, {room.right(), y},
             qt(explain(shown.trace(), id, shown.result->analysis.waits[id])));
}

void paintMeasure(QPainter& painter, const LaneGeometry& geometry, const TimeRange& measured)
{
    const QRectF band(QPointF(geometry.clampedX(measured.from, 2), geometry.area.top() - 2),
                      QPointF(geometry.clampedX(measured.to, 2), geometry.area.bottom() + 2));
    if (band.right() < geometry.area.left() || band.left() > geometry.area.right())
        return;
    QColor tint = theme().accent;
    tint.setAlphaF(0.14F);
    painter.setBrush(tint);
    painter.setPen(QPen(theme().accent, 1));
    painter.drawRect(band);
    paintTag(painter, geometry.area, {band.center().x(), band.bottom()},
             qt(formatDuration(std::llround(measured.length()))));
}

} // namespace

void paintSelection(QPainter& painter, const Frame& frame)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(frame.font, 0.92));
    if (frame.view.measured)
        paintMeasure(painter, frame.geometry, *frame.view.measured);
    if (frame.view.selection)
        paintSelected(painter, frame, *frame.view.selection);
}

} // namespace warpline::ui
