#include "engine/base/Lines.h"
#include "engine/base/System.h"
#include "engine/files/import/Cells.h"
#include "engine/files/import/PrintedDevices.h"
#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"

namespace warpline::import {
namespace {

/// Cuts a printed line wherever it has two spaces. The last of `count` cells takes the rest.
Cells cutAtGaps(std::string_view line, std::size_t count)
{
    Cells cells;
    for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(cells.back().size())))
        cells.emplace_back(cells.size() + 1 == count ? line : line.substr(0, line.find("  ")));
    return cells;
}

/// "kernel(int*) [128]" ends with its correlation id.
std::string_view withoutCorrelation(std::string_view name)
{
    const std::size_t bracket = name.rfind(" [");
    if (bracket == std::string_view::npos || !name.ends_with(']'))
        return name;
    const bool isNumber = parseInteger(name.substr(bracket + 2, name.size() - bracket - 3)).has_value();
    return isNumber ? name.substr(0, bracket) : name;
}

class NvprofTableReader {
public:
    NvprofTableReader(Input& input, std::int64_t lineNumber) : m_input(input), m_lineNumber(lineNumber) {}

    Run read(std::string_view header) &&
    {
        takeHeader(header);
        while (const std::optional<std::string_view> line = m_input.readLine(maxTableLineBytes)) {
            ++m_lineNumber;
            if (isNvprofHeader(*line)) {
                // nvprof prints a table for each process.
                ++m_process;
                takeHeader(*line);
            } else {
                takeLine(*line);
            }
        }
        if (m_firstBadLine && !m_collector.hasOperations())
            fail(ErrorKind::File, "None of its rows fits nvprof's header. The first is on line {}.",
                 *m_firstBadLine);
        if (m_firstBadLine)
            m_collector.note(fmt::format("The first line that was skipped is line {}.", *m_firstBadLine));
        m_collector.note(
            "This report has no host calls or NVTX ranges, and takes stream 7 as the default stream.");
        if (!m_cutter)
            m_collector.note("nvprof prints times to five or six digits, so short gaps and overlaps may come "
                             "from rounding. The database of nvprof -o is exact.");
        return std::move(m_collector).finish("nvprof GPU trace", "It has a header and no rows.");
    }

private:
    void takeHeader(std::string_view header)
    {
        m_cutter = CellCutter::forSeparated(header);
        m_decimalMark = contains(header, ";") ? ',' : '.';
        m_columnCount = 0;
        m_columns.clear();
        m_units.clear();
        cut(header);
        for (const std::string& title : m_cells)
            m_columns.try_emplace(lettersAndDigits(title), m_columnCount++);
        for (const char* title : {"Start", "Duration", "Device", "Stream", "Name"}) {
            if (!m_columns.contains(lowerCase(title)))
                fail(
                    ErrorKind::File,
                    "The header of nvprof's trace has no column \"{}\". Its columns must be set apart by two "
                    "spaces or by commas.",
                    title);
        }
    }

    void cut(std::string_view line)
    {
        if (m_cutter)
            m_cutter->cut(line, m_cells);
        else
            m_cells = cutAtGaps(asPrinted(line), m_columnCount);
    }

    /// Takes the first of these columns that the table has.
    std::size_t columnOf(std::initializer_list<std::string_view> names) const
    {
        for (const std::string_view title : names) {
            if (const auto found = m_columns.find(title); found != m_columns.end())
                return found->second;
        }
        return m_columnCount;
    }

    std::string_view textIn(std::size_t column) const
    {
        return column < std::min(m_cells.size(), m_columnCount) ? std::string_view(m_cells[column]) : "";
    }
    std::string_view text(std::string_view title) const { return textIn(columnOf({title})); }

    /// A printed cell ends with its unit. A CSV has the units in its second row.
    std::string withUnit(std::size_t column) const
    {
        const std::string_view cell = textIn(column);
        if (column >= m_units.size() || cell.empty())
            return std::string(cell);
        return plainNumber(cell, decimalMarkIn(cell).value_or(m_decimalMark)) + m_units[column];
    }

    std::optional<Nanoseconds> timeOf(std::string_view title) const
    {
        const std::optional<Nanoseconds> time = parseDuration(withUnit(columnOf({title})));
        return time && std::abs(*time) <= maxFileTime ? time : std::nullopt;
    }

    /// nvprof's KB is 1,024 bytes.
    Bytes sizeOf(std::initializer_list<std::string_view> names) const
    {
        const std::string size = lowerCase(withUnit(columnOf(names)));
        const std::size_t unit = std::min(size.find_first_of("bkmgt"), size.size());
        const std::size_t steps = unit < size.size() ? std::string_view("bkmgt").find(size[unit]) : 0;
        const auto millionths =
            static_cast<double>(parseDecimal(trimmed(size.substr(0, unit)), 6).value_or(0));
        return std::llround(std::clamp(millionths * std::pow(1024.0, steps) / 1e6, 0.0, 1e18));
    }

    /// Reads "(32768 1 1)", or a CSV's three columns.
    Dimensions sidesOf(const std::string& what) const
    {
        std::vector<std::string_view> sides{text(what + 'x'), text(what + 'y'), text(what + 'z')};
        if (const std::string_view printed = text(what + "size"); printed.size() > 2)
            sides = split(printed.substr(1, printed.size() - 2), ' ');
        Dimensions result{};
        for (std::size_t i = 0; i < std::min(sides.size(), result.size()); ++i)
            result.at(i) = parseDecimal(plainNumber(sides[i], m_decimalMark), 0).value_or(0);
        return result;
    }

    void takeLine(std::string_view line)
    {
        cut(line);
        const std::string_view start = text("start");
        if (m_cutter && m_units.empty() && start.ends_with('s') && start.size() <= 3) {
            m_units = m_cells;
            return;
        }
        // The legend, nvprof's messages and the program's own output begin with no time.
        const std::optional<Nanoseconds> time = timeOf("start");
        if (!time && (!m_cutter || !parseDecimal(start, 0)))
            return;
        if (!time)
            fail(ErrorKind::File, "It lacks the row of units that nvprof writes under its header.");
        const std::string name = lowerCase(text("name").substr(0, 64));
        // Faults and throttling move nothing themselves, and with --print-api-trace calls have no GPU.
        const bool isFault = name.starts_with("[unified memory") && !contains(name, "memcpy");
        if (isFault || name.starts_with("[range") || name.starts_with("[mark") ||
            (!name.empty() && text("device").size() <= 1))
            return;
        const std::optional<Nanoseconds> duration = timeOf("duration");
        if (duration && !name.empty() && (!name.starts_with('[') || contains(name, "]")))
            return takeOperation({*time, *time + *duration}, name);
        m_collector.skip("line that is no complete row");
        m_firstBadLine = m_firstBadLine.value_or(m_lineNumber);
    }

    void takeOperation(Interval time, const std::string& lowerName)
    {
        GpuRecord record{.time = time,
                         .process = m_process,
                         .device = m_devices.numberOf(text("device"), m_collector),
                         .stream = parseInteger(text("stream")).value_or(absent)};
        if (lowerName.starts_with('[')) {
            record.kind = contains(lowerName, "memset") ? OpKind::Memset : copyKindOf(lowerName);
            record.memory =
                hostEndOf(record.kind, memoryKindOf(text("srcmemtype")), memoryKindOf(text("dstmemtype")));
            record.bytes = isMigration(record.kind) ? sizeOf({"unifiedmemory"}) : sizeOf({"size"});
        } else {
            const std::int64_t registers =
                parseInteger(textIn(columnOf({"regs", "registersperthread"}))).value_or(0);
            record.shape =
                m_collector.intern(m_collector.intern(demangled(withoutCorrelation(text("name")))),
                                   sidesOf("grid"), sidesOf("block"), registers,
                                   sizeOf({"ssmem", "staticsmem"}) + sizeOf({"dsmem", "dynamicsmem"}));
        }
        m_collector.add(record);
    }

    Input& m_input;
    std::int64_t m_lineNumber;
    Collector m_collector;
    PrintedDevices m_devices;
    FileId m_process = onlyProcess;
    /// It is empty for a printed table.
    std::optional<CellCutter> m_cutter;
    char m_decimalMark = '.';
    std::map<std::string, std::size_t, std::less<>> m_columns;
    std::size_t m_columnCount = 0;
    Cells m_units;
    Cells m_cells;
    std::optional<std::int64_t> m_firstBadLine;
};

} // namespace

bool isNvprofHeader(std::string_view line)
{
    const std::string text = line.size() < 4 * kib ? lettersAndDigits(line) : "";
    return contains(text, "start") && contains(text, "duration") &&
           (contains(text, "gridsize") || contains(text, "gridx")) &&
           (contains(text, "blocksize") || contains(text, "blockx"));
}

Run readNvprofTable(Input& input, std::string_view header, std::int64_t lineNumber)
{
    return NvprofTableReader(input, lineNumber).read(header);
}

} // namespace warpline::import
