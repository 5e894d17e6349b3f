#include "ui/inside/WarpPictures.h"

#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QPainter>

namespace warpline::ui {
namespace {

constexpr double thinnestRow = 0.1;
constexpr double tallestRow = 26;

/// Rows of 32 cells, with a label in the margin of each.
class LaneRows {
public:
    LaneRows(QPainter& painter, const QRectF& area, int rows, const QString& widestLabel)
        : m_painter(painter), m_area(area),
          m_margin(painter.fontMetrics().horizontalAdvance(widestLabel) + 8),
          m_height(std::clamp(area.height() / std::max(rows, 1), thinnestRow, tallestRow))
    {
    }

    QRectF cell(int row, std::int64_t first, std::int64_t count = 1) const
    {
        const double width = (m_area.width() - m_margin) / warpSize;
        return {m_area.left() + m_margin + static_cast<double>(first) * width, m_area.top() + row * m_height,
                static_cast<double>(count) * width, m_height};
    }

    /// Where rows are thinner than text, only some are labelled.
    void label(int row, const QString& text) const
    {
        if (row % qCeil(m_painter.fontMetrics().ascent() / m_height) != 0)
            return;
        m_painter.setPen(theme().muted);
        m_painter.drawText(QRectF(m_area.left(), cell(row, 0).top(), m_margin, m_height),
                           Qt::AlignVCenter | Qt::TextDontClip, text);
    }

private:
    QPainter& m_painter;
    QRectF m_area;
    double m_margin;
    double m_height;
};

} // namespace

void paintMechanism(QPainter& painter, QRectF area, const WarpAccess& access)
{
    constexpr Bytes cellBytes = lineBytes / warpSize;
    const QColor moved = blended(seriesColor(1), theme().card, 0.45);
    paintLegend(
        painter, area,
        {{theme().accent, "a lane's word"}, {moved, "moved and not used"}, {theme().grid, "not moved"}});
    paintCaption(painter, area, "Each row is a 128-byte line of four sectors", "at this address");

    const std::set<std::int64_t> lines = access.touched(lineBytes);
    const std::set<std::int64_t> sectors = access.touched(sectorBytes);
    const LaneRows rows(painter, area, static_cast<int>(lines.size()),
                        qt(withCommas(std::max<Bytes>(*lines.rbegin() * lineBytes, 1000))));
    const auto cellAt = [&](Bytes address, Bytes width) {
        const auto row = static_cast<int>(std::distance(lines.begin(), lines.find(address / lineBytes)));
        // A wider gap sets the sectors apart.
        return rows.cell(row, address % lineBytes / cellBytes, width / cellBytes)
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
    paintCaption(painter, area, "The 32 banks, with the lane that each serves in each pass");
    const LaneRows rows(painter, area, access.passes, "pass 32");
    for (int pass = 0; pass < access.passes; ++pass) {
        rows.label(pass, QString("pass %1").arg(pass + 1));
        for (int bank = 0; bank < bankCount; ++bank)
            paintCell(painter, rows.cell(pass, bank), theme().grid);
    }
    const auto together =
        static_cast<std::size_t>(divideRoundingUp(std::ssize(access.lanes), access.leastPasses));
    for (std::size_t lane = 0; lane < access.lanes.size(); ++lane) {
        const BankAccess::Lane& own = access.lanes[lane];
        const auto bankOf = [](const BankAccess::Lane& each) { return each.address / bankBytes % bankCount; };
        const auto group = std::span(access.lanes)
                               .subspan(lane / together * together)
                               .first(std::min(together, access.lanes.size() - lane / together * together));
        const bool conflicts = std::ranges::any_of(group, [&](const BankAccess::Lane& other) {
            return bankOf(other) == bankOf(own) && other.address != own.address;
        });
        paintCell(painter, rows.cell(own.pass, bankOf(own), access.width / bankBytes),
                  conflicts         ? seriesColor(5)
                  : own.isBroadcast ? seriesColor(2)
                                    : theme().accent,
                  own.isBroadcast ? "all" : QString::number(lane));
    }
}

void paintMechanism(QPainter& painter, QRectF area, const std::vector<PathTurn>& turns)
{
    paintLegend(painter, area,
                {{seriesColor(0), "active, a colour for each path"}, {theme().grid, "masked off"}});
    paintCaption(painter, area, "Each row costs its warp one whole path's time");
    const LaneRows rows(painter, area, static_cast<int>(turns.size()), "warp 8, path 8");
    for (int row = 0; row < std::ssize(turns); ++row) {
        const PathTurn& turn = turns[row];
        rows.label(row, QString("warp %1, path %2").arg(turn.warp).arg(turn.path));
        for (int lane = 0; lane < warpSize; ++lane)
            paintCell(painter, rows.cell(row, lane),
                      turn.active.at(lane) ? seriesColor(turn.path) : theme().grid);
    }
}

} // namespace warpline::ui
