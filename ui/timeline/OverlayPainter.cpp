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
void paintCallout(QPainter& painter, const QRectF& area, QPointF centre, const QString& words)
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

void paintArrow(QPainter& painter, const QRectF& from, const QRectF& to)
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
    painter.strokePath(path, QPen(theme().text, lineWidth(1.8), Qt::SolidLine, Qt::RoundCap));
}

void paintOutline(QPainter& painter, const QRectF& rect, Qt::PenStyle style)
{
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme().text, lineWidth(style == Qt::SolidLine ? 2 : 1.3), style));
    painter.drawRoundedRect(rect.adjusted(-1, -1, 0, 1), 3, 3);
}

/// Returns nothing for an item that no row holds.
std::optional<QRectF> barRect(const Frame& frame, const Selection& item)
{
    const std::optional<Located> bar = locate(frame.geometry, frame.scene, item);
    if (!bar)
        return std::nullopt;
    return frame.geometry.rectOf(*bar->box, bar->item->start, bar->item->end);
}

std::optional<QRectF> visibleBarRect(const Frame& frame, const Selection& item)
{
    const std::optional<QRectF> rect = barRect(frame, item);
    return rect && rect->intersects(frame.geometry.area) ? rect : std::nullopt;
}

void paintSelection(QPainter& painter, const Frame& frame, const Selection& selection)
{
    const LaneGeometry& geometry = frame.geometry;
    const std::optional<Selection> twin = twinOf(frame.scene, selection);
    if (const auto twinRect = twin ? barRect(frame, *twin) : std::nullopt)
        paintOutline(painter, *twinRect, Qt::SolidLine);
    const std::optional<QRectF> rect = visibleBarRect(frame, selection);
    if (!rect)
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
    if (const auto causeRect = cause ? barRect(frame, {selection.section, *cause}) : std::nullopt) {
        paintOutline(painter, *causeRect, Qt::DashLine);
        paintArrow(painter, *rect, *causeRect);
    }
    // The sentence goes in the heading's line, where it hides no bar, and stops short of the source's badge.
    const double badge = QFontMetricsF(painter.font()).horizontalAdvance("simulated") + 24;
    const QRectF room = geometry.area.adjusted(0, 0, -badge, 0);
    const double y = geometry.sections[selection.section].top + geometry.headingHeight / 2;
    paintCallout(painter, room, {room.right(), y},
                 qt(explain(shown.trace(), id, shown.result->analysis.waits[id])));
}

/// One outline goes round a row of racing bars that touch, such as a stencil's many steps.
void paintRaces(QPainter& painter, const Frame& frame, std::size_t section)
{
    constexpr std::size_t maxMarked = 5000;
    const Result& result = *frame.scene[section].shown->unfocused;
    const auto race = std::ranges::find(result.analysis.findings, raceFindingId, &Finding::id);
    if (race == result.analysis.findings.end())
        return;
    const std::span<const OpId> racing = race->operations;
    std::vector<QRectF> boxes;
    for (const OpId id : racing.first(std::min(racing.size(), maxMarked))) {
        const std::optional<QRectF> rect = visibleBarRect(frame, {section, ItemRef::of(id)});
        if (rect && !boxes.empty() && rect->width() < 4 && boxes.back().top() == rect->top() &&
            rect->left() < boxes.back().right() + 4)
            boxes.back() |= *rect;
        else if (rect)
            boxes.push_back(*rect);
    }
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen :
         {QPen(theme().card, lineWidth(2) + 2), QPen(theme().bad, lineWidth(2), Qt::DotLine)}) {
        painter.setPen(pen);
        for (const QRectF& box : boxes)
            painter.drawRoundedRect(box.adjusted(0, 0, -1, 0), 2, 2);
    }
}

void paintPins(QPainter& painter, const Frame& frame)
{
    const double size = QFontMetricsF(painter.font()).height() + 2;
    const double minX = frame.geometry.area.left() + size / 2;
    const double maxX = std::max(frame.geometry.area.left(), frame.geometry.area.right() - size) + size / 2;
    int number = 0;
    for (std::size_t section = 0; section < frame.scene.size(); ++section) {
        for (const Pin& pin : frame.scene[section].pins) {
            ++number;
            const std::optional<QRectF> bar = visibleBarRect(frame, {section, ItemRef::of(pin.operation)});
            if (!bar)
                continue;
            QRectF disc(0, 0, size, size);
            const QPointF centre = bar->center();
            disc.moveCenter(
                {std::clamp(centre.x(), minX, maxX), std::min(bar->top() + size / 2, centre.y())});
            painter.setPen(QPen(theme().card, 1.5));
            painter.setBrush(theme().text);
            painter.drawEllipse(disc);
            painter.drawText(disc, Qt::AlignCenter | Qt::TextDontClip, QString::number(number));
        }
    }
}

QColor withAlpha(QColor color, float alpha)
{
    color.setAlphaF(alpha);
    return color;
}

/// Fades the current run's lanes between `time` and `edgeX`, and draws a line at `time` with the current pen.
void paintVeil(QPainter& painter, const LaneGeometry& geometry, double time, double edgeX, float alpha)
{
    const SectionBox& section = geometry.sections.back();
    const double x = geometry.clampedX(time, 4);
    const QLineF line(x, section.top + geometry.headingHeight, x, section.bottom);
    painter.fillRect(QRectF(line.p1(), QPointF(edgeX, section.bottom)).normalized(),
                     withAlpha(theme().card, alpha));
    painter.drawLine(line);
}

void paintMeasure(QPainter& painter, const LaneGeometry& geometry, const TimeRange& measured)
{
    const QRectF band(QPointF(geometry.clampedX(measured.from, 2), geometry.area.top() - 2),
                      QPointF(geometry.clampedX(measured.to, 2), geometry.area.bottom() + 2));
    if (band.right() < geometry.area.left() || band.left() > geometry.area.right())
        return;
    painter.setBrush(withAlpha(theme().accent, 0.14F));
    painter.setPen(QPen(theme().accent, 1));
    painter.drawRect(band);
    paintCallout(painter, geometry.area, {band.center().x(), band.top()},
                 qt(formatDuration(std::llround(measured.length()))));
}

} // namespace

void paintOverlay(QPainter& painter, const Frame& frame)
{
    const LaneGeometry& geometry = frame.geometry;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(frame.font, 0.92));
    if (!frame.scene.empty() && frame.scene.back().shown->result->part) {
        const Interval focus = frame.scene.back().shown->result->part->extent;
        painter.setPen(QPen(theme().accent, 1, Qt::DashLine));
        paintVeil(painter, geometry, static_cast<double>(focus.start), geometry.area.left() - 2, 0.7F);
        paintVeil(painter, geometry, static_cast<double>(focus.end), geometry.area.right() + 2, 0.7F);
    }
    for (std::size_t section = 0; section < frame.scene.size(); ++section)
        paintRaces(painter, frame, section);
    if (!frame.scene.empty() && frame.view.playhead) {
        painter.setPen(QPen(theme().text, lineWidth(2)));
        paintVeil(painter, geometry, *frame.view.playhead, geometry.area.right() + 4, 0.55F);
    }
    paintPins(painter, frame);
    if (frame.view.measured)
        paintMeasure(painter, geometry, *frame.view.measured);
    if (frame.view.selection)
        paintSelection(painter, frame, *frame.view.selection);
}

} // namespace warpline::ui
