#include "engine/reports/Headline.h"
#include "engine/run/Execution.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

// The line above each run's lanes.
namespace warpline::ui {
namespace {

std::string timeInHeading(const Section& section)
{
    const Result& result = *section.shown->result;
    if (const std::optional<Prediction>& prediction = section.prediction) {
        return fmt::format("{} ({} to {})", formatDuration(prediction->predicted),
                           formatDuration(prediction->low), formatDuration(prediction->high));
    }
    if (section.role == Section::Role::Nsys)
        return "";
    if (result.part) {
        return fmt::format("{} of {}", formatDuration(headlineTime(result)),
                           formatDuration(result.run->totalTime()));
    }
    const std::string aligned = section.shown->shift != 0 ? ", aligned" : "";
    // The axis of a program or a capture starts before the GPU's work does.
    if (!result.run->hasKnobs() && result.whole.span > 0)
        return formatDuration(result.whole.span) + " span" + aligned;
    return formatDuration(result.run->totalTime()) + aligned;
}

void paintBadges(QPainter& painter, QRectF& line, const Section& section)
{
    const Theme& colors = theme();
    if (section.role == Section::Role::WhatIf)
        return paintBadge(painter, line, "predicted", colors.warning);
    const Run& run = section.shown->run();
    const std::array colorBySource{colors.good, colors.warning, colors.accent};
    paintBadge(painter, line, qt(nameOf(run.trace.source)), colorBySource.at(indexOf(run.trace.source)));
    if (run.execution && run.execution->ending != Ending::Exited)
        paintBadge(painter, line, "cut short", colors.bad);
    else if (run.failedVerification())
        paintBadge(painter, line, "wrong result", colors.bad);
    else if (!section.shown->result->races.empty())
        paintBadge(painter, line, "data race", colors.bad);
}

void paintHeading(QPainter& painter, const Frame& frame, std::size_t index)
{
    const Theme& colors = theme();
    const Section& section = frame.scene[index];
    const LaneGeometry& geometry = frame.geometry;
    const double top = geometry.sections[index].headingTop;
    QRectF line(QPointF(labelInset, top + 1),
                QPointF(geometry.area.right(), top + geometry.headingHeight - 1));
    // This also covers the lanes that have scrolled under the heading.
    painter.fillRect(line.adjusted(-labelInset, -1, 2 * labelInset, 1), colors.card);
    painter.setPen(Qt::NoPen);
    painter.setBrush(section.role == Section::Role::WhatIf ? blended(colors.warning, colors.card, 0.12)
                                                           : blended(colors.text, colors.card, 0.05));
    painter.drawRoundedRect(line.adjusted(-labelInset / 2, 0, labelInset / 2, 0), 4, 4);

    const auto paintTitle = [&](QRectF& room) {
        painter.setFont(scaledFont(frame.font, geometry.isNarrow ? 0.92 : 1, true));
        paintWords(painter, room, qt(section.heading()), colors.text, Qt::AlignLeft);
    };
    if (geometry.isNarrow) {
        QRectF upper = line.adjusted(0, 1, 0, -line.height() / 2);
        line.adjust(0, upper.height(), 0, -2);
        paintTitle(upper);
    }
    const QFont smallFont = scaledFont(frame.font, 0.92);
    painter.setFont(smallFont);
    paintBadges(painter, line, section);
    // A long title gives way to the time.
    const QString time = qt(timeInHeading(section));
    QRectF room = line.adjusted(0, 0, -QFontMetricsF(frame.font).horizontalAdvance(time) - 12, 0);
    if (!geometry.isNarrow)
        paintTitle(room);
    line.setLeft(room.left());
    painter.setFont(frame.font);
    paintWords(painter, line, time, colors.text, Qt::AlignLeft);
    painter.setFont(smallFont);
    if (line.width() > 6 * painter.fontMetrics().height())
        paintWords(painter, line, qt(section.shown->run().whereItRan()), colors.muted, Qt::AlignRight);
}

} // namespace

void paintBadge(QPainter& painter, QRectF& line, const QString& text, const QColor& color)
{
    const QFontMetricsF metrics(painter.font());
    QRectF badge(0, 0, metrics.horizontalAdvance(text) + 18, metrics.height() + 3);
    badge.moveCenter(line.center());
    badge.moveRight(line.right());
    painter.setPen(Qt::NoPen);
    painter.setBrush(blended(color, theme().card, 0.2));
    painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2);
    paintLabel(painter, badge, text, color, Qt::AlignHCenter);
    line.setRight(badge.left() - 8);
}

void paintHeadings(QPainter& painter, const Frame& frame)
{
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < frame.scene.size(); ++i)
        paintHeading(painter, frame, i);
}

} // namespace warpline::ui
