#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QPainter>
#include <QPainterPath>

namespace warpline::ui {
namespace {

/// A dark label centred on `centre`, kept within the area.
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
    painter.setPen(theme().card);
    painter.drawText(box, Qt::AlignCenter, text);
}

void paintArrow(QPainter& painter, const QRectF& from, const QRectF& to)
{
    // From the waiter's start to the middle of its cause, bowed where both lie in one row.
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

void paintSelection(QPainter& painter, const Frame& frame, const Selection& selection)
{
    const LaneGeometry& geometry = frame.geometry;
    const auto rectOf = [&](ItemRef item) -> std::optional<QRectF> {
        const auto place = locate(geometry, frame.scene, {selection.section, item});
        return place ? std::optional(geometry.rectOf(*place->box, place->item->start, place->item->end))
                     : std::nullopt;
    };
    if (const std::optional<Selection> twin = twinOf(frame.scene, selection)) {
        if (const auto place = locate(geometry, frame.scene, *twin))
            paintOutline(painter, geometry.rectOf(*place->box, place->item->start, place->item->end),
                         Qt::SolidLine);
    }
    const std::optional<QRectF> rect = rectOf(selection.item);
    if (!rect || !rect->intersects(geometry.area))
        return;
    paintOutline(painter, *rect, Qt::SolidLine);
    const OpId id = selection.item.operation();
    if (!isSet(id))
        return;

    const Shown& shown = *frame.scene[selection.section].shown;
    const Operation& operation = shown.trace().operations[id];
    if (operation.waited > 0) {
        const double opened =
            std::max(geometry.scale.xOf(static_cast<double>(operation.start - operation.waited)), 0.0);
        painter.setPen(QPen(theme().text, 1.5, Qt::DotLine));
        painter.drawLine(QPointF(opened, rect->bottom() + 2), QPointF(rect->left(), rect->bottom() + 2));
    }
    const Wait& wait = shown.result->analysis.waits[id];
    const std::optional<ItemRef> cause = causeOf(shown, id);
    const std::optional<QRectF> causeRect = cause ? rectOf(*cause) : std::nullopt;
    if (causeRect) {
        paintOutline(painter, *causeRect, Qt::DashLine);
        paintArrow(painter, *rect, *causeRect);
    }
    // The sentence goes in the heading's line, where it hides no bar, and stops short of the source's badge.
    const double badge = QFontMetricsF(painter.font()).horizontalAdvance("simulated") + 24;
    const QRectF room = geometry.area.adjusted(0, 0, -badge, 0);
    paintCallout(painter, room,
                 {room.right(), geometry.sections[selection.section].top + geometry.headingHeight / 2},
                 qt(explain(shown.trace(), id, wait)));
}

/// Empty out of view.
std::optional<QRectF> rectOf(const Frame& frame, std::size_t section, OpId operation)
{
    const auto place = locate(frame.geometry, frame.scene, {section, ItemRef::of(operation)});
    const QRectF rect =
        place ? frame.geometry.rectOf(*place->box, place->item->start, place->item->end) : QRectF();
    return rect.intersects(frame.geometry.area) ? std::optional(rect) : std::nullopt;
}

/// One outline goes round a row of racing bars that touch, such as a stencil's many steps.
void paintRaces(QPainter& painter, const Frame& frame, std::size_t section)
{
    constexpr std::size_t maxMarked = 5000;
    const Result& result = *frame.scene[section].shown->unfocused;
    if (result.races.empty())
        return;
    const std::span<const OpId> racing = result.analysis.findings.front().operations;
    std::vector<QRectF> boxes;
    for (const OpId id : racing.first(std::min(racing.size(), maxMarked))) {
        const std::optional<QRectF> rect = rectOf(frame, section, id);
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
    int number = 0;
    for (std::size_t section = 0; section < frame.scene.size(); ++section) {
        for (const Pin& pin : frame.scene[section].pins) {
            ++number;
            const std::optional<QRectF> bar = rectOf(frame, section, pin.operation);
            if (!bar)
                continue;
            QRectF disc(0, 0, size, size);
            disc.moveCenter(
                {std::clamp(bar->center().x(), frame.geometry.area.left() + size / 2,
                            std::max(frame.geometry.area.left(), frame.geometry.area.right() - size) +
                                size / 2),
                 std::min(bar->top() + size / 2, bar->center().y())});
            painter.setPen(QPen(theme().card, 1.5));
            painter.setBrush(theme().text);
            painter.drawEllipse(disc);
            painter.drawText(disc, Qt::AlignCenter | Qt::TextDontClip, QString::number(number));
        }
    }
}

/// Veils what is yet to come.
void paintPlayhead(QPainter& painter, const LaneGeometry& geometry, double time)
{
    const double x =
        std::clamp(geometry.scale.xOf(time), geometry.area.left() - 4, geometry.area.right() + 4);
    const QLineF line(x, geometry.sections.back().top + geometry.headingHeight, x,
                      geometry.sections.back().bottom);
    QColor veil = theme().card;
    veil.setAlphaF(0.55F);
    painter.fillRect(QRectF(line.p1(), QPointF(geometry.area.right() + 4, line.y2())), veil);
    painter.setPen(QPen(theme().text, lineWidth(2)));
    painter.drawLine(line);
}

/// Veils what the figures leave out.
void paintFocus(QPainter& painter, const Frame& frame, const Interval& extent)
{
    const LaneGeometry& geometry = frame.geometry;
    const QRectF& area = geometry.area;
    const SectionBox& box = geometry.sections.back();
    QColor veil = theme().card;
    veil.setAlphaF(0.7F);
    for (const auto& [time, edge] :
         {std::pair{extent.start, area.left() - 2}, {extent.end, area.right() + 2}}) {
        const double x =
            std::clamp(geometry.scale.xOf(static_cast<double>(time)), area.left() - 4, area.right() + 4);
        const QLineF border(x, box.top + geometry.headingHeight, x, box.bottom);
        painter.fillRect(QRectF(border.p1(), QPointF(edge, box.bottom)).normalized(), veil);
        painter.setPen(QPen(theme().accent, 1, Qt::DashLine));
        painter.drawLine(border);
    }
}

void paintMeasure(QPainter& painter, const LaneGeometry& geometry, const TimeRange& measured)
{
    const auto xOf = [&](double time) {
        return std::clamp(geometry.scale.xOf(time), geometry.area.left() - 2, geometry.area.right() + 2);
    };
    const QRectF band(QPointF(xOf(measured.from), geometry.area.top() - 2),
                      QPointF(xOf(measured.to), geometry.area.bottom() + 2));
    if (band.right() < geometry.area.left() || band.left() > geometry.area.right())
        return;
    QColor wash = theme().accent;
    wash.setAlphaF(0.14F);
    painter.setBrush(wash);
    painter.setPen(QPen(theme().accent, 1));
    painter.drawRect(band);
    paintCallout(painter, geometry.area, {band.center().x(), band.top()},
                 qt(formatDuration(std::llround(measured.length()))));
}

} // namespace

void paintOverlay(QPainter& painter, const Frame& frame)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(frame.font, 0.92));
    if (const auto& part = frame.scene.empty() ? std::nullopt : frame.scene.back().shown->result->part)
        paintFocus(painter, frame, part->extent);
    for (std::size_t section = 0; section < frame.scene.size(); ++section)
        paintRaces(painter, frame, section);
    if (frame.view.playhead && !frame.scene.empty())
        paintPlayhead(painter, frame.geometry, *frame.view.playhead);
    paintPins(painter, frame);
    if (frame.view.measured)
        paintMeasure(painter, frame.geometry, *frame.view.measured);
    if (frame.view.selection)
        paintSelection(painter, frame, *frame.view.selection);
}

} // namespace warpline::ui
