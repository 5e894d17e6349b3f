#include "ui/source/LineTable.h"

#include "engine/analysis/LineCosts.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QHeaderView>

namespace warpline::ui {
namespace {

/// Returns nothing for 0, and "8,192 (8.0×)" for more than would do.
std::string withExcess(std::int64_t used, std::int64_t needed)
{
    if (used == 0)
        return "";
    const double excess = ratio(used, needed);
    return excess < 1.05 ? withCommas(used) : fmt::format("{} ({:.1f}×)", withCommas(used), excess);
}

std::string sectorsOf(const SectorCounts& counts)
{
    return withExcess(counts.sectors, counts.idealSectors);
}

struct CountColumn {
    const char* heading;
    const char* help;
    std::string (*text)(const WarpCounts& counts);
    std::optional<Waste> waste = {};
};

constexpr std::array countColumns{
    CountColumn{"Warp\ninstructions", "PTX instructions, counted once for a warp",
                [](const WarpCounts& counts) { return withCommas(counts.warpInstructions); }},
    CountColumn{"Active\nlanes", "The share of a warp's lanes that were active",
                [](const WarpCounts& counts) { return formatPercent(activeLaneShare(counts)); }},
    CountColumn{"Sectors\nloaded", "32-byte sectors, and how many times what adjacent bytes would need",
                [](const WarpCounts& counts) { return sectorsOf(counts.loads); }, Waste::Uncoalesced},
    CountColumn{"Sectors\nstored", "32-byte sectors, and how many times what adjacent bytes would need",
                [](const WarpCounts& counts) { return sectorsOf(counts.stores); }, Waste::Uncoalesced},
    CountColumn{"Atomic\nsectors", "32-byte sectors that atomics touched",
                [](const WarpCounts& counts) { return sectorsOf(counts.atomics); }},
    CountColumn{
        "Shared\npasses", "Passes through the banks, and how many times as many as with no conflict",
        [](const WarpCounts& counts) { return withExcess(counts.sharedPasses, counts.idealSharedPasses); },
        Waste::BankConflicts},
    CountColumn{"Divergent\nbranches", "Branches at which a warp's lanes went different ways",
                [](const WarpCounts& counts) { return withExcess(counts.divergentBranches, 0); },
                Waste::Divergence},
};

enum FixedColumn { NumberColumn, CodeColumn, FixedColumns };

QTableWidgetItem* makeCell(const std::string& text, Qt::Alignment alignment)
{
    auto* item = new QTableWidgetItem(qt(text));
    item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable);
    item->setTextAlignment(alignment | Qt::AlignVCenter);
    return item;
}

/// Finds the text of lines, and splits each file only once.
class LineReader {
public:
    explicit LineReader(const Execution& execution)
    {
        for (const SourceFile& file : execution.files)
            m_files.push_back(split(file.text, '\n'));
    }

    std::string at(SourceLocation place) const
    {
        if (place.file < 0 || place.file >= std::ssize(m_files) || place.line < 1 ||
            place.line > std::ssize(m_files[place.file]))
            return "(library code)";
        return shortened(printable(trimmed(m_files[place.file][place.line - 1])), 200);
    }

private:
    std::vector<std::vector<std::string_view>> m_files;
};

QTableWidgetItem* makeCountCell(const CountColumn& column, const LineCounts& line,
                                const std::vector<CostlyLine>& costly)
{
    const std::string text = column.text(line.counts);
    QTableWidgetItem* cell = makeCell(text, Qt::AlignRight);
    // Of loads and stores, only the one with an excess is to blame.
    const bool canBeCostly = column.waste != Waste::Uncoalesced || text.ends_with(')');
    for (const CostlyLine& each : costly) {
        if (each.line == &line && each.waste == column.waste && canBeCostly) {
            cell->setForeground(theme().warning);
            cell->setBackground(blended(theme().warning, theme().card, 0.12));
            cell->setToolTip(tip(capitalized(describe(each.waste, line.counts)) + "."));
        }
    }
    return cell;
}

} // namespace

LineTable::LineTable() : QTableWidget(0, FixedColumns + countColumns.size())
{
    styleAsList(*this, "Counts by line");
    setHorizontalHeaderItem(NumberColumn, makeCell("Line", Qt::AlignRight));
    setHorizontalHeaderItem(CodeColumn, makeCell("Code", Qt::AlignLeft));
    int index = FixedColumns;
    for (const CountColumn& column : countColumns) {
        QTableWidgetItem* heading = makeCell(column.heading, Qt::AlignRight);
        heading->setToolTip(column.help);
        setHorizontalHeaderItem(index++, heading);
    }
}

void LineTable::showKernel(const Execution& execution, const KernelCounts& kernel)
{
    const QSignalBlocker quiet(this);
    const LineReader reader(execution);
    const std::vector<CostlyLine> costly = costlyLinesOf(kernel);
    // Measuring the columns again for each new cell would take long.
    horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    setRowCount(0);
    setRowCount(static_cast<int>(kernel.lines.size()));
    for (int row = 0; row < rowCount(); ++row) {
        const LineCounts& line = kernel.lines[row];
        std::string number = line.location.line > 0 ? std::to_string(line.location.line) : "";
        if (line.location.line > 0 && line.location.file != kernel.location.file)
            number = fmt::format("{}:{}", fileNameOf(execution, line.location), number);
        setItem(row, NumberColumn, makeCell(number, Qt::AlignRight));
        setItem(row, CodeColumn, makeCell(reader.at(line.location), Qt::AlignLeft));
        item(row, CodeColumn)->setToolTip(tip(reader.at(line.location)));
        int index = FixedColumns;
        for (const CountColumn& column : countColumns)
            setItem(row, index++, makeCountCell(column, line, costly));
    }
    int index = FixedColumns;
    for (const CountColumn& column : countColumns)
        setColumnHidden(index++, column.text(kernel.total).empty());
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(CodeColumn, QHeaderView::Stretch);
}

} // namespace warpline::ui
