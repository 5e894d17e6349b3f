#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/figure/Exporting.h"
#include "ui/timeline/LanePlan.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

// The lanes' names, and the ground that the bars stand on.
namespace warpline::ui {
namespace {

constexpr double wordSpacing = 8;

QFont nameFont(const QFont& font, const ViewState& view)
{
    return scaledFont(font, view.hasNamesAbove ? 0.8 : 0.92);
}

/// Draws a triangle at the left end of `line`, and shrinks the line. A figure has nothing to click.
void paintFoldMark(QPainter& painter, QRectF& line, bool isUnfolded)
{
    if (isExporting())
        return;
    const double size = QFontMetricsF(painter.font()).height() * 0.27;
    QTransform place = QTransform::fromTranslate(line.left() + size, line.center().y());
    place.rotate(isUnfolded ? 90 : 0).scale(size, size);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().muted);
    painter.drawPolygon(place.map(QPolygonF({QPointF(-0.7, -1), QPointF(0.9, 0), QPointF(-0.7, 1)})));
    line.adjust(2 * size + 4, 0, 0, 0);
}

/// "90%" for an engine, or "+3" for folded rows.
QString figureBeside(const Frame& frame, const LaneBox& box)
{
    if (box.foldedRows > 0)
        return qt('+' + withCommas(static_cast<std::int64_t>(box.foldedRows)));
    // The shares are of the whole trace, and would contradict the figures of a part.
    if (box.lane->busyShare && !frame.scene.back().shown->result->part)
        return qt(formatPercent(*box.lane->busyShare));
    return {};
}

void paintNameAbove(QPainter& painter, const Frame& frame, const LaneBox& box)
{
    const LaneGeometry& geometry = frame.geometry;
    QRectF line(geometry.area.left(), box.top - geometry.nameHeight - 1, geometry.area.width(),
                geometry.nameHeight);
    QString text = qt(box.lane->name);
    if (const QString figure = figureBeside(frame, box); !figure.isEmpty())
        text += QString(box.foldedRows > 0 ? " (%1 folded)" : ", %1 busy").arg(figure);
    paintWords(painter, line, text, theme().muted, Qt::AlignLeft);
}

void paintNameBeside(QPainter& painter, const Frame& frame, const LaneBox& box)
{
    const Theme& colors = theme();
    const LaneGeometry& geometry = frame.geometry;
    // A tall lane's name stays in view while the lane scrolls.
    const double top = std::max(box.top, geometry.sections[box.section].headingTop + geometry.headingHeight);
    double bottom = std::min(box.top + box.height, geometry.area.bottom());
    if (bottom - top < std::min(box.height - 1, 10.0))
        return;
    // A name that folds stands beside the first row, where it stays when it is clicked.
    if (box.canFold())
        bottom =
            std::min(bottom, top + box.height / static_cast<double>(box.lane->rows.size() - box.foldedRows));
    QRectF line(QPointF(labelInset, top), QPointF(geometry.area.left() - wordSpacing, bottom));
    if (box.canFold())
        paintFoldMark(painter, line, box.foldedRows == 0);
    if (const QString figure = figureBeside(frame, box); !figure.isEmpty())
        paintWords(painter, line, figure, colors.muted, Qt::AlignRight);
    paintWords(painter, line, qt(box.lane->name), box.lane->isThin ? colors.muted : colors.text,
               Qt::AlignLeft);
}

/// Draws an arrowhead beside a lane that goes on past the right edge.
void paintContinuation(QPainter& painter, const Frame& frame, const LaneBox& box)
{
    const Nanoseconds shift = frame.scene[box.section].shown->shift;
    const bool continues = std::ranges::any_of(box.lane->rows, [&](const Row& row) {
        return !row.empty() && static_cast<double>(row.back().end + shift) > frame.view.range.to;
    });
    if (!continues)
        return;
    const QPointF tip(frame.geometry.area.right() + 9, box.top + box.height / 2);
    painter.setPen(Qt::NoPen);
    painter.setBrush(blended(theme().muted, theme().card, 0.6));
    painter.drawPolygon(QPolygonF({tip, tip + QPointF(-5, -3.5), tip + QPointF(-5, 3.5)}));
}

void paintMinorRow(QPainter& painter, const Frame& frame, const SectionBox& section)
{
    const bool isUnfolded = showsMinorLanes(frame.view);
    if (section.minorLanes == 0 || (isUnfolded && isExporting()))
        return;
    QRectF line = section.minorRow.adjusted(labelInset, 0, 0, 0);
    paintFoldMark(painter, line, isUnfolded);
    const std::string rows = counted(static_cast<std::int64_t>(section.minorLanes), "more row");
    std::string text = (isUnfolded ? "Hide " : "Show ") + rows;
    if (isExporting())
        text = "Not shown: " + rows;
    paintWords(painter, line, qt(text), theme().muted, Qt::AlignLeft);
}

} // namespace

void paintWords(QPainter& painter, QRectF& line, const QString& words, const QColor& color, Qt::Alignment end)
{
    const QFontMetricsF metrics(painter.font());
    const QString text = metrics.elidedText(words, Qt::ElideRight, line.width());
    const double width = metrics.horizontalAdvance(text) + wordSpacing;
    paintLabel(painter, line, text, color, static_cast<int>(end) | Qt::TextSingleLine | Qt::TextDontClip);
    if (end == Qt::AlignLeft)
        line.adjust(width, 0, 0, 0);
    else
        line.adjust(0, 0, -width, 0);
}

int laneNameWidth(const Scene& scene, const ViewState& view, const QFont& font)
{
    if (view.hasNamesAbove)
        return qRound(labelInset);
    const QFontMetricsF metrics(nameFont(font, view));
    // The usual names set the minimum width, so that the axis does not move from run to run.
    double width = metrics.horizontalAdvance("Host → device");
    bool hasFigures = view.lanes == LaneMode::Engines;
    for (const Section& section : scene) {
        // Measuring text is slow, and a capture can have thousands of lanes.
        const std::vector<Lane>& lanes = section.shown->lanes(view.lanes);
        const auto longest =
            std::ranges::max_element(lanes, {}, [](const Lane& lane) { return lane.name.size(); });
        if (longest != lanes.end())
            width = std::max(width, metrics.horizontalAdvance(qt(longest->name)) + 4);
        hasFigures = hasFigures || std::ranges::any_of(lanes, &Lane::holdsRanges);
    }
    const double figure = hasFigures ? metrics.horizontalAdvance(">99%") + wordSpacing : 0;
    const double maxWidth = 15 * metrics.height();
    return qCeil(std::min(maxWidth, labelInset + width + figure + wordSpacing + 2));
}

void paintGround(QPainter& painter, const Frame& frame)
{
    const LaneGeometry& geometry = frame.geometry;
    const double width = geometry.area.right() - labelInset;
    for (std::size_t i = 0; i < frame.scene.size(); ++i) {
        const SectionBox& box = geometry.sections[i];
        if (frame.scene[i].role == Section::Role::WhatIf)
            painter.fillRect(QRectF(labelInset / 2, box.top + 1, width + labelInset, box.bottom - box.top),
                             blended(theme().warning, theme().card, 0.06));
    }
    if (frame.view.hasNamesAbove)
        return;
    for (const LaneBox& box : geometry.lanes) {
        if (geometry.isInView(box.top, box.height))
            painter.fillRect(
                QRectF(labelInset, std::round(box.top + box.height + geometry.gap / 2 - 0.5), width, 1),
                theme().grid);
    }
}

void paintLaneNames(QPainter& painter, const Frame& frame)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(nameFont(frame.font, frame.view));
    for (const LaneBox& box : frame.geometry.lanes) {
        if (!frame.geometry.isInView(box.top, box.height))
            continue;
        if (frame.view.hasNamesAbove)
            paintNameAbove(painter, frame, box);
        else
            paintNameBeside(painter, frame, box);
        paintContinuation(painter, frame, box);
    }
    for (const SectionBox& section : frame.geometry.sections)
        paintMinorRow(painter, frame, section);
}

} // namespace warpline::ui
