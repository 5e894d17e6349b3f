#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/inside/Pictures.h"

#include <QPainter>

namespace warpline::ui {
namespace {

constexpr double minRowHeight = 0.1;

/// Rows of 32 cells, with a label in the margin of each.
struct LaneRows {
    QPainter& painter;
    QRectF area;
    int rowCount;
    QString widestLabel;
    double margin = painter.fontMetrics().horizontalAdvance(widestLabel) + 8;
    double height = std::max(area.height() / std::max(rowCount, 1), minRowHeight);

    QRectF cell(int row, std::int64_t first, std::int64_t count = 1) const
    {
        const double width = (area.width() - margin) / warpSize;
        return {area.left() + margin + static_cast<double>(first) * width, area.top() + row * height,
                static_cast<double>(count) * width, height};
    }

    /// Where rows are thinner than text, only some are labelled.
    void label(int row, const QString& text) const
    {
        const QRectF box(area.left(), cell(row, 0).top(), margin, height);
        if (row % qCeil(painter.fontMetrics().ascent() / height) == 0)
            paintLabel(painter, box, text, theme().muted, Qt::TextDontClip);
    }
};

} // namespace

void paintMechanism(QPainter& painter, QRectF area, const WarpAccess& access)
{
    constexpr Bytes cellBytes = lineBytes / warpSize;
    const QColor moved = blended(seriesColor(1), theme().card, 0.45);
    paintLegend(
        painter, area,
        {{theme().accent, "a lane's word"}, {moved, "moved and not used"}, {theme().grid, "not moved"}});
    paintCaption(painter, area, "Cache lines by address", "four 32-byte sectors each");

    const std::set<std::int64_t> lines = access.touched(lineBytes);
    const std::set<std::int64_t> sectors = access.touched(sectorBytes);
    const LaneRows rows{painter, area, static_cast<int>(lines.size()),
                        qt(withCommas(std::max<Bytes>(*lines.rbegin() * lineBytes, 1000)))};
    const auto cellAt = [&](Bytes address, Bytes width) {
        const auto row = static_cast<int>(std::distance(lines.begin(), lines.find(address / lineBytes)));
        // A wider gap sets the sectors apart.
        return rows.cell(row, address % lineBytes / cellBytes, divideRoundingUp(width, cellBytes))
            .adjusted(0, 0, (address + width) % sectorBytes == 0 ? -2 : 0, 0);
    };
    int row = 0;
    for (const std::int64_t line : lines) {
        rows.label(row++, qt(withCommas(line * lineBytes)));
        for (Bytes address = line * lineBytes; address < (line + 1) * lineBytes; address += sectorBytes)
            paintCell(painter, cellAt(address, sectorBytes),
                      sectors.contains(address / sectorBytes) ? moved : theme().grid);
    }
    for (std::size_t lane = 0; lane < access.addresses.size(); ++lane)
        paintCell(painter, cellAt(access.addresses[lane], access.width), theme().accent,
                  QString::number(lane));
}

void paintMechanism(QPainter& painter, QRectF area, const BankAccess& access)
{
    paintLegend(painter, area,
                {{theme().accent, "alone in its bank"},
                 {seriesColor(5), "in conflict"},
                 {seriesColor(2), "a broadcast"},
                 {theme().grid, "idle"}});
    paintCaption(painter, area, "The 32 banks", "a number is the lane served");
    const LaneRows rows{painter, area, access.passes, "pass 32"};
    for (int pass = 0; pass < access.passes; ++pass) {
        rows.label(pass, QString("pass %1").arg(pass + 1));
        for (int bank = 0; bank < bankCount; ++bank)
            paintCell(painter, rows.cell(pass, bank), theme().grid);
    }
    // Lanes can conflict only within a group that is served together: a warp, or a half or a quarter of one.
    const std::int64_t lanes = std::ssize(access.lanes);
    const std::int64_t groupSize = divideRoundingUp(lanes, access.leastPasses);
    const auto bankOf = [](const BankAccess::Lane& lane) { return lane.address / bankBytes % bankCount; };
    for (int index = 0; index < lanes; ++index) {
        const BankAccess::Lane& lane = access.lanes[index];
        const std::int64_t first = index / groupSize * groupSize;
        const auto group = std::span(access.lanes).subspan(first, std::min(groupSize, lanes - first));
        const bool conflicts = std::ranges::any_of(group, [&](const BankAccess::Lane& other) {
            return bankOf(other) == bankOf(lane) && other.address != lane.address;
        });
        const QColor conflictFree = lane.isBroadcast ? seriesColor(2) : theme().accent;
        paintCell(painter, rows.cell(lane.pass, bankOf(lane), access.width / bankBytes),
                  conflicts ? seriesColor(5) : conflictFree,
                  lane.isBroadcast ? "all" : QString::number(index));
    }
}

void paintMechanism(QPainter& painter, QRectF area, const std::vector<PathPass>& turns)
{
    paintLegend(painter, area,
                {{seriesColor(0), "active, a colour for each path"}, {theme().grid, "masked off"}});
    paintCaption(painter, area, "A warp's 32 lanes", "each row takes one path's time");
    const LaneRows rows{painter, area, static_cast<int>(turns.size()), "warp 8, path 8"};
    for (int row = 0; row < std::ssize(turns); ++row) {
        const PathPass& turn = turns[row];
        rows.label(row, QString("warp %1, path %2").arg(turn.warp).arg(turn.path));
        for (int lane = 0; lane < warpSize; ++lane)
            paintCell(painter, rows.cell(row, lane),
                      turn.active.at(lane) ? seriesColor(turn.path) : theme().grid);
    }
}

} // namespace warpline::ui
