#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Callouts.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

namespace warpline::ui {
namespace {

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
        const std::optional<QRectF> rect = barRect(frame.geometry, frame.scene, {section, ItemRef::of(id)});
        if (!rect || !rect->intersects(frame.geometry.area))
            continue;
        if (!boxes.empty() && rect->width() < 4 && boxes.back().top() == rect->top() &&
            rect->left() < boxes.back().right() + 4)
            boxes.back() |= *rect;
        else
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

QColor withAlpha(QColor color, float alpha)
{
    color.setAlphaF(alpha);
    return color;
}

/// Returns the line at a time, from the top of a section's lanes to their bottom.
QLineF lineAt(const LaneGeometry& geometry, std::size_t section, double time)
{
    const SectionBox& box = geometry.sections[section];
    const double x = geometry.clampedX(time, 4);
    return {x, box.top + geometry.headingHeight, x, box.bottom - box.minorRow.height()};
}

/// Fades the lanes between the line and `edgeX`, and draws the line with the current pen.
void paintVeil(QPainter& painter, const QLineF& line, double edgeX, float alpha)
{
    painter.fillRect(QRectF(line.p1(), QPointF(edgeX, line.y2())).normalized(),
                     withAlpha(theme().card, alpha));
    painter.drawLine(line);
}

void paintFocus(QPainter& painter, const Frame& frame, std::size_t section)
{
    const Shown& shown = *frame.scene[section].shown;
    if (!shown.result->part)
        return;
    const LaneGeometry& geometry = frame.geometry;
    const Interval focus = shown.result->part->extent;
    painter.setPen(QPen(theme().accent, 1, Qt::DashLine));
    paintVeil(painter, lineAt(geometry, section, static_cast<double>(focus.start + shown.shift)),
              geometry.area.left() - 4, 0.7F);
    paintVeil(painter, lineAt(geometry, section, static_cast<double>(focus.end + shown.shift)),
              geometry.area.right() + 4, 0.7F);
}

/// The estimate is drawn while a prediction stands beside a measurement.
void paintTextbookEstimate(QPainter& painter, const Frame& frame, std::size_t prediction)
{
    const std::optional<Nanoseconds> estimate = frame.scene[prediction].shown->result->textbookTime;
    const LaneGeometry& geometry = frame.geometry;
    const auto time = static_cast<double>(estimate.value_or(0));
    if (!estimate || time < frame.view.range.from || time > frame.view.range.to)
        return;
    painter.setPen(QPen(theme().text, 1, Qt::DashLine));
    for (std::size_t i = prediction; i < geometry.sections.size(); ++i)
        painter.drawLine(lineAt(geometry, i, time));
    const QPointF top = lineAt(geometry, prediction, time).p1();
    QRectF line(QPointF(geometry.area.left(), top.y()),
                top + QPointF(-4, QFontMetricsF(painter.font()).height() + 3));
    paintBadge(painter, line, "textbook estimate " + qt(formatDuration(*estimate)), theme().text);
}

/// Draws the range in which the changed work probably ends, and a line where the real work ended.
void paintPredictedEnd(QPainter& painter, const Frame& frame, std::size_t section)
{
    const LaneGeometry& geometry = frame.geometry;
    const Prediction& prediction = frame.scene[section].prediction.value();
    const Nanoseconds start = workOf(*frame.scene[section].shown).start;
    const auto lineAfter = [&](Nanoseconds span) {
        return lineAt(geometry, section, static_cast<double>(start + span));
    };
    const QLineF low = lineAfter(prediction.low);
    const QLineF high = lineAfter(prediction.high);
    painter.fillRect(QRectF(low.p1(), high.p2()), withAlpha(theme().warning, 0.18F));
    painter.setPen(QPen(theme().warning, lineWidth(1)));
    painter.drawLine(low);
    painter.drawLine(high);

    const QLineF recorded = lineAfter(prediction.recorded);
    painter.setPen(QPen(theme().text, lineWidth(1), Qt::DashLine));
    painter.drawLine(recorded);
    const QString saving = "saves " + qt(formatDuration(prediction.gain()));
    const QRectF room(high.p1(), recorded.p2());
    if (room.width() > QFontMetricsF(painter.font()).horizontalAdvance(saving) + 8 && prediction.gain() > 0)
        paintLabel(painter, room, saving, theme().good, Qt::AlignHCenter);
}

void paintCallouts(QPainter& painter, const Frame& frame)
{
    const Theme& colors = theme();
    // All the lines go first, so that none crosses another note's text.
    painter.setPen(QPen(colors.text, lineWidth(1.2)));
    painter.setBrush(colors.text);
    for (const Callout& callout : frame.geometry.callouts) {
        if (!callout.isInView)
            continue;
        painter.drawLine(QPointF(callout.tip.x(), callout.box.bottom()), callout.tip);
        painter.drawEllipse(callout.tip, lineWidth(1.8), lineWidth(1.8));
    }
    painter.setFont(calloutFont(frame.font));
    const QFontMetricsF metrics(painter.font());
    for (const Callout& callout : frame.geometry.callouts) {
        painter.setPen(QPen(colors.text, lineWidth(1)));
        painter.setBrush(colors.card);
        painter.drawRoundedRect(callout.box, 4, 4);
        QPointF baseline = callout.box.topLeft() +
                           QPointF(calloutPadding.width(), calloutPadding.height() + metrics.ascent());
        for (const QString& line : callout.lines) {
            painter.drawText(baseline, line);
            baseline.ry() += metrics.lineSpacing();
        }
    }
}

} // namespace

void paintMarks(QPainter& painter, const Frame& frame)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(frame.font, 0.92));
    for (std::size_t section = 0; section < frame.scene.size(); ++section) {
        paintFocus(painter, frame, section);
        paintRaces(painter, frame, section);
        if (frame.scene[section].role == Section::Role::Prediction)
            paintTextbookEstimate(painter, frame, section);
        if (frame.scene[section].prediction)
            paintPredictedEnd(painter, frame, section);
    }
    if (!frame.scene.empty() && frame.view.playhead) {
        painter.setPen(QPen(theme().text, lineWidth(2)));
        paintVeil(painter, lineAt(frame.geometry, frame.scene.size() - 1, *frame.view.playhead),
                  frame.geometry.area.right() + 4, 0.55F);
    }
    paintCallouts(painter, frame);
}

} // namespace warpline::ui
