#include "engine/reports/ProgramReport.h"

#include "engine/analysis/LineCosts.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "engine/reports/TextReport.h"

#include <algorithm>
#include <functional>

namespace warpline {
namespace {

constexpr const char* emptyCell = "–";

/// "4.0 (4.0)": what each request took, and what would have done.
std::string perRequest(std::int64_t used, std::int64_t needed, std::int64_t requests)
{
    if (requests == 0)
        return emptyCell;
    return fmt::format("{:.1f} ({:.1f})", ratio(used, requests), ratio(needed, requests));
}

std::string timeCell(const Total* total)
{
    return total != nullptr ? formatDuration(total->time) : emptyCell;
}

std::vector<std::string> cellsOf(const KernelCounts& kernel, const Result& result)
{
    const Total* total = totalOf(result.analysis.totals, kernel);
    const WarpCounts& counts = kernel.total;
    const SectorCounts global = globalAccessesOf(counts);
    std::int64_t launches = kernel.launches;
    if (result.part)
        launches = total != nullptr ? total->count : 0;
    std::vector<std::string> cells{
        printable(plainKernelName(kernel.name)),
        withCommas(launches),
        std::to_string(kernel.resources.registersPerThread),
        total != nullptr && total->occupancy ? formatPercent(*total->occupancy) : emptyCell,
        perRequest(global.sectors, global.idealSectors, global.requests),
        perRequest(counts.sharedPasses, counts.idealSharedPasses, counts.sharedRequests),
        counts.branches > 0 ? formatPercent(ratio(counts.divergentBranches, counts.branches)) : emptyCell,
        timeCell(total)};
    if (result.run->trace.source == Source::Measured)
        cells.push_back(timeCell(totalOf(result.predictedTotals, kernel)));
    cells.emplace_back(describe(kernel.limit));
    return cells;
}

std::size_t columnsOf(std::string_view text)
{
    return text.size() - std::ranges::count_if(text, isContinuation);
}

/// The first column and the last are words, and go to the left.
std::string alignedRows(const std::vector<std::vector<std::string>>& rows)
{
    std::vector<std::size_t> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], columnsOf(row[i]));
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        std::string line = row.front() + std::string(widths.front() - columnsOf(row.front()), ' ');
        for (std::size_t i = 1; i + 1 < row.size(); ++i)
            line += std::string(widths[i] - columnsOf(row[i]) + 2, ' ') + row[i];
        line += "  " + row.back();
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string tableText(const KernelTable& table, std::size_t rowCount)
{
    // Each heading takes two lines, parted at its last space.
    std::vector<std::vector<std::string>> rows(2);
    for (const std::string& heading : table.headings) {
        const std::size_t space = heading.rfind(' ');
        rows[0].push_back(space != std::string::npos ? heading.substr(0, space) : "");
        rows[1].push_back(heading.substr(space + 1));
    }
    for (const KernelTable::Row& row : std::span(table.rows).first(rowCount)) {
        rows.push_back(row.cells);
        rows.back().front() = shortened(row.cells.front(), 28);
    }
    return alignedRows(rows);
}

std::string costlyLinesText(const Run& run, const KernelCounts& kernel)
{
    constexpr std::size_t maxLines = 4;
    const std::vector<CostlyLine> lines = costlyLinesOf(kernel);
    std::string text;
    for (const CostlyLine& each : std::span(lines).first(std::min(lines.size(), maxLines))) {
        const std::string place = describeLocation(run, each.line->location);
        text += fmt::format("  {}, {}: {}\n", shortened(printable(plainKernelName(kernel.name)), 28),
                            place.empty() ? "library code" : place, describe(each.waste, each.line->counts));
    }
    return text;
}

/// Sets the text in, and keeps its lines and tabs but no other control character.
std::string indentedOutput(std::string_view output)
{
    if (output.ends_with('\n'))
        output.remove_suffix(1);
    std::string text;
    for (const std::string_view line : split(output, '\n')) {
        std::vector<std::string> parts;
        for (const std::string_view part : split(line, '\t'))
            parts.push_back(printable(part));
        text += line.empty() ? "\n" : "  " + joined(parts, "\t") + '\n';
    }
    return text;
}

} // namespace

std::string describe(const Diagnostic& diagnostic, const Execution& execution)
{
    const SourceLocation& location = diagnostic.location;
    std::string place;
    if (location.line > 0) {
        place = fmt::format("{}:{}", fileNameOf(execution, location), location.line);
        place += location.column > 0 ? fmt::format(":{}: ", location.column) : ": ";
    }
    return fmt::format("{}{}: {}", place, diagnostic.isError ? "error" : "warning",
                       printable(diagnostic.message));
}

KernelTable kernelTableOf(const Result& result)
{
    KernelTable table{{"Kernel", "Launches", "Registers", "Occupancy", "Sectors (least)",
                       "Bank passes (least)", "Divergent branches", "Estimated time", "Bound by"},
                      {}};
    if (result.run->trace.source == Source::Measured)
        table.headings.insert(table.headings.end() - 2, "Measured time");
    if (result.part)
        table.headings[1] = "Launches in focus";
    if (result.run->execution == nullptr)
        return table;
    std::multimap<Nanoseconds, const KernelCounts*, std::greater<>> byTime;
    for (const KernelCounts& kernel : result.run->execution->kernels) {
        const Total* total = totalOf(result.analysis.totals, kernel);
        byTime.emplace(total != nullptr ? total->time : 0, &kernel);
    }
    for (const auto& [time, kernel] : byTime)
        table.rows.push_back({kernel, cellsOf(*kernel, result)});
    return table;
}

std::string text::programReport(const Run& run)
{
    if (run.execution == nullptr)
        return "";
    constexpr std::size_t maxDiagnostics = 20;
    const Execution& execution = *run.execution;
    std::vector<Diagnostic> diagnostics = execution.diagnostics;
    std::stable_partition(diagnostics.begin(), diagnostics.end(), std::mem_fn(&Diagnostic::isError));
    std::string text = diagnostics.empty() ? "" : "Compiler\n";
    for (const Diagnostic& each : std::span(diagnostics).first(std::min(diagnostics.size(), maxDiagnostics)))
        text += "  " + describe(each, execution) + '\n';
    if (diagnostics.size() > maxDiagnostics)
        text += fmt::format("  and {} more, which --json lists\n", diagnostics.size() - maxDiagnostics);
    if (!diagnostics.empty())
        text += '\n';
    if (!execution.output.empty())
        text += "Output\n" + indentedOutput(execution.output) + '\n';
    // Any other ending has a finding.
    if (execution.ending == Ending::Exited && execution.exitStatus == 0)
        text += describeEnding(run) + "\n\n";
    return text;
}

std::string text::kernelReport(const Result& result)
{
    constexpr std::size_t maxRows = 12;
    const KernelTable table = kernelTableOf(result);
    if (table.rows.empty())
        return "";
    const std::size_t rowCount = std::min(table.rows.size(), maxRows);
    std::string text = '\n' + tableText(table, rowCount);
    if (table.rows.size() > rowCount)
        text += fmt::format("and {} more, which --json lists\n", table.rows.size() - rowCount);
    text += wrapped(kernelTableNote(*result.run), 0);
    std::string lines;
    for (const KernelTable::Row& row : std::span(table.rows).first(rowCount))
        lines += costlyLinesText(*result.run, *row.kernel);
    return lines.empty() ? text : text + "\nCostly lines\n" + lines;
}

std::string kernelTableNote(const Run& run)
{
    return fmt::format(
        "Sectors and bank passes are for one request of a warp, with the least that would do. They and "
        "the branches were {} on the CPU. The estimated time of all launches, and what bounds it, come "
        "from a model.",
        isSampled(run) ? "scaled up from a sample of the blocks that ran" : "counted");
}

} // namespace warpline
