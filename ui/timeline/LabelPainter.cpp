#include "engine/run/Execution.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

namespace warpline::ui {
namespace {

constexpr double inset = 10;
constexpr double spacing = 10;
constexpr int maxNameWidth = 220;
constexpr int leftAligned = Qt::AlignLeft | Qt::TextSingleLine | Qt::TextDontClip;
constexpr int rightAligned = Qt::AlignRight | Qt::TextSingleLine | Qt::TextDontClip;

QFont nameFont(const QFont& font)
{
    return scaledFont(font, 0.92);
}

/// Draws the badge at the right end of `line`, and shrinks the line to what is left.
void paintBadge(QPainter& painter, QRectF& line, const QString& text, const QColor& color)
{
    const QFontMetricsF metrics(painter.font());
    QRectF badge(0, 0, metrics.horizontalAdvance(text) + 18, metrics.height() + 3);
    badge.moveCenter(line.center());
    badge.moveRight(line.right());
    painter.setPen(Qt::NoPen);
    painter.setBrush(blended(color, theme().card, 0.15));
    painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2);
    paintLabel(painter, badge, text, color, Qt::AlignHCenter);
    line.setRight(badge.left() - spacing);
}

/// Draws as much as fits at one end of `line`, and shrinks the line to what is left.
void paintWords(QPainter& painter, QRectF& line, const QString& words, const QColor& color, int alignment)
{
    const QFontMetricsF metrics(painter.font());
    const QString text = metrics.elidedText(words, Qt::ElideRight, line.width());
    const double width = metrics.horizontalAdvance(text) + spacing;
    paintLabel(painter, line, text, color, alignment);
    if (alignment == leftAligned)
        line.adjust(width, 0, 0, 0);
    else
        line.adjust(0, 0, -width, 0);
}

void paintHeading(QPainter& painter, const Frame& frame, std::size_t index)
{
    const Theme& colors = theme();
    const Section& section = frame.scene[index];
    const Run& run = section.shown->run();
    const LaneGeometry& geometry = frame.geometry;
    QRectF line(QPointF(inset, geometry.sections[index].top),
                QPointF(geometry.area.right(), geometry.sections[index].top + geometry.headingHeight));
    painter.fillRect(line.adjusted(0, 0, 2, -1), colors.card);

    const auto paintTitle = [&](QRectF& room) {
        painter.setFont(scaledFont(frame.font, geometry.isNarrow ? 0.92 : 1, true));
        paintWords(painter, room, qt(section.heading()), colors.text, leftAligned);
    };
    if (geometry.isNarrow) {
        QRectF upper = line.adjusted(0, 2, 0, -line.height() / 2);
        line.adjust(0, upper.height(), 0, -2);
        paintTitle(upper);
    }
    painter.setFont(nameFont(frame.font));
    const std::array colorBySource{colors.good, colors.warning, colors.accent};
    paintBadge(painter, line, qt(nameOf(run.trace.source)), colorBySource.at(indexOf(run.trace.source)));
    if (run.execution && run.execution->ending != Ending::Exited)
        paintBadge(painter, line, "cut short", colors.bad);
    else if (run.failedVerification())
        paintBadge(painter, line, "wrong result", colors.bad);
    else if (!section.shown->result->races.empty())
        paintBadge(painter, line, "data race", colors.bad);
    // A long title gives way to the time.
    QString time;
    if (const Nanoseconds span = section.shown->result->whole.span;
        run.sourceProgram() != nullptr && span > 0)
        time = qt(formatDuration(span) + (section.shown->shift != 0 ? " span, aligned" : " span"));
    else if (section.role != Section::Role::Nsys)
        time = qt(formatDuration(run.totalTime()) + (section.shown->result->part ? " in all" : ""));
    QRectF room = line.adjusted(0, 0, -QFontMetricsF(frame.font).horizontalAdvance(time) - spacing - 1, 0);
    if (!geometry.isNarrow)
        paintTitle(room);
    line.setLeft(room.left());
    painter.setFont(frame.font);
    paintWords(painter, line, time, colors.text, leftAligned);
    painter.setFont(nameFont(frame.font));
    if (line.width() > 6 * painter.fontMetrics().height())
        paintWords(painter, line, qt(run.whereItRan()), colors.muted, rightAligned);
}

void paintLaneName(QPainter& painter, const Frame& frame, const LaneBox& box)
{
    const Theme& colors = theme();
    // A tall lane's name stays in view while the lane scrolls.
    const double top = std::max(box.top, frame.geometry.area.top());
    const double bottom = std::min(box.top + box.height, frame.geometry.area.bottom());
    if (bottom - top < std::min(box.height - 1, 10.0))
        return;
    QRectF line(QPointF(inset, top), QPointF(frame.geometry.area.left() - spacing, bottom));
    // The shares are of the whole trace, and would contradict the figures of a part.
    if (box.lane->busyShare && !frame.scene.back().shown->result->part)
        paintWords(painter, line, qt(formatPercent(*box.lane->busyShare)), colors.text, rightAligned);
    paintWords(painter, line, qt(box.lane->name), colors.muted, leftAligned);
}

/// Draws an arrowhead beside a lane that goes on past the right edge.
void paintContinuation(QPainter& painter, const Frame& frame, const LaneBox& box)
{
    const bool continues = std::ranges::any_of(box.lane->rows, [&](const Row& row) {
        return !row.empty() && static_cast<double>(row.back().end) > frame.view.range.to;
    });
    if (!continues)
        return;
    const QPointF tip(frame.geometry.area.right() + 9, box.top + box.height / 2);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().muted);
    painter.drawPolygon(QPolygonF({tip, tip + QPointF(-6, -4), tip + QPointF(-6, 4)}));
}

/// The estimate is drawn while a prediction stands beside a measurement.
void paintTextbookEstimate(QPainter& painter, const Frame& frame, std::size_t prediction)
{
    const std::optional<Nanoseconds> estimate = frame.scene[prediction].shown->result->textbookTime;
    const LaneGeometry& geometry = frame.geometry;
    const double x = geometry.scale.xOf(static_cast<double>(estimate.value_or(-1)));
    if (!estimate || x < geometry.area.left() || x > geometry.area.right())
        return;
    painter.setPen(QPen(theme().text, 1, Qt::DashLine));
    for (std::size_t i = prediction; i < geometry.sections.size(); ++i)
        painter.drawLine(QPointF(x, geometry.sections[i].top + geometry.headingHeight),
                         QPointF(x, geometry.sections[i].bottom));
    const double bottom = geometry.sections[prediction].top + geometry.headingHeight;
    QRectF line(QPointF(geometry.area.left(), bottom),
                QPointF(x - 4, bottom + QFontMetricsF(painter.font()).height() + 3));
    paintBadge(painter, line, "textbook estimate " + qt(formatDuration(*estimate)), theme().text);
}

} // namespace

int laneNameWidth(const Scene& scene, LaneMode mode, const QFont& font)
{
    const QFontMetricsF metrics(nameFont(font));
    // The usual names set the minimum width, so that the axis does not move from run to run.
    double width = metrics.horizontalAdvance("Host → device");
    for (const Section& section : scene) {
        // Measuring text is slow, and a capture can have thousands of lanes.
        const std::vector<Lane>& lanes = section.shown->lanes(mode);
        const auto longest =
            std::ranges::max_element(lanes, {}, [](const Lane& lane) { return lane.name.size(); });
        if (longest != lanes.end())
            width = std::max(width, metrics.horizontalAdvance(qt(longest->name)) + 4);
    }
    const double share = mode == LaneMode::Engines ? metrics.horizontalAdvance(">99%") + spacing : 0;
    return std::min(qRound(maxNameWidth * metrics.height() / 13), qCeil(inset + width + share + spacing + 2));
}

void paintLabels(QPainter& painter, const Frame& frame)
{
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < frame.scene.size(); ++i)
        paintHeading(painter, frame, i);
    painter.setFont(nameFont(frame.font));
    for (const LaneBox& box : frame.geometry.lanes) {
        paintLaneName(painter, frame, box);
        paintContinuation(painter, frame, box);
    }
    for (std::size_t i = 0; i < frame.scene.size(); ++i) {
        if (frame.scene[i].role == Section::Role::Prediction)
            paintTextbookEstimate(painter, frame, i);
    }
}

} // namespace warpline::ui
