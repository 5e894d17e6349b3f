#include "engine/base/Lines.h"
#include "engine/base/Sorting.h"
#include "engine/files/import/Cells.h"
#include "engine/files/import/PrintedDevices.h"
#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"

#include <deque>

namespace warpline::import {
namespace {

/// The limit on a program's own output before the report.
constexpr Bytes maxPreambleBytes = 256 * mib;
/// This many lines are enough to tell a decimal comma from a point.
constexpr std::size_t sampleLines = 2000;

enum Column : std::uint8_t {
    Start,
    Duration,
    Correlation,
    GridX,
    GridY,
    GridZ,
    BlockX,
    BlockY,
    BlockZ,
    Registers,
    StaticShared,
    DynamicShared,
    Size,
    Throughput,
    StreamNumber,
    SourceMemory,
    TargetMemory,
    Device,
    Name,
    ColumnCount
};
constexpr std::array<std::string_view, ColumnCount> titles{
    "Start", "Duration", "CorrId",   "GrdX",    "GrdY",    "GrdZ",  "BlkX",
    "BlkY",  "BlkZ",     "Reg/Trd",  "StcSMem", "DymSMem", "Bytes", "Throughput",
    "Strm",  "SrcMemKd", "DstMemKd", "Device",  "Name"};

/// Whether the line has at most a table's frame or a Markdown fence.
bool isBlank(std::string_view line)
{
    return line.find_first_not_of(" +-|:`") == std::string_view::npos;
}

bool isHeader(std::string_view line)
{
    const std::string text = line.size() < 4 * kib ? lettersAndDigits(line) : "";
    // A sentence that mentions the columns is no header.
    return contains(text, "corrid") && contains(text, "grdx") &&
           (contains(text, "start") || contains(text, "duration")) &&
           (CellCutter::forSeparated(line) || contains(trimmed(asPrinted(line)), "  "));
}

/// What a column's numbers are multiplied by: 10^digits x 1024^steps.
struct Scale {
    int digits = 0;
    int steps = 0;
};

std::optional<Scale> scaleOf(std::string_view unit)
{
    static const std::map<std::string, Scale, std::less<>> scales{
        {"", {}},      {"ns", {}},  {"nsec", {}},    {"us", {3}},     {"usec", {3}},  {"ms", {6}},
        {"msec", {6}}, {"s", {9}},  {"sec", {9}},    {"b", {}},       {"bytes", {}},  {"kb", {3}},
        {"mb", {6}},   {"gb", {9}}, {"kib", {0, 1}}, {"mib", {0, 2}}, {"gib", {0, 3}}};
    // The micro sign ends with the first byte, in UTF-8 and in Windows-1252, and the Greek mu with the other.
    const bool isMicro = unit.find_first_of("\xB5\xBC") != std::string_view::npos;
    const auto found = scales.find((isMicro ? "u" : "") + lettersAndDigits(unit));
    return found != scales.end() ? std::optional(found->second) : std::nullopt;
}

class GpuTraceReader {
public:
    explicit GpuTraceReader(Input& input) : m_input(input) {}

    Run read() &&
    {
        findHeader();
        if (isNvprofHeader(m_line))
            return readNvprofTable(m_input, m_line, m_lineNumber);
        takeHeader();
        inferDecimalMark();
        bool afterGap = false;
        bool inOtherReport = false;
        while (nextLine()) {
            const bool isComplete = cut(m_line);
            if (isBlank(m_line) || (isComplete && std::ranges::all_of(m_cells, &std::string::empty))) {
                afterGap = true;
                continue;
            }
            const bool mayBeRow = !inOtherReport || looksLikeRow();
            if ((!number(Start) && isHeader(m_line)) || (mayBeRow && takeRow())) {
                afterGap = false;
                inOtherReport = false;
            } else if (!inOtherReport) {
                // nsys sets the next report apart with an empty line and a line of words.
                inOtherReport =
                    m_line.starts_with("Processing [") || (afterGap && !number(Start) && !number(Duration));
                if (!inOtherReport)
                    rejectRow();
            }
        }
        return std::move(*this).finish();
    }

private:
    bool cut(std::string_view line)
    {
        return m_cutter.isPrinted() ? m_cutter.cut(asPrinted(line), m_cells) : m_cutter.cut(line, m_cells);
    }

    bool nextLine()
    {
        ++m_lineNumber;
        if (!m_readAhead.empty()) {
            m_line = std::move(m_readAhead.front());
            m_readAhead.pop_front();
            return true;
        }
        const std::optional<std::string_view> line = m_input.readLine(maxTableLineBytes);
        m_line = line.value_or("");
        return line.has_value();
    }

    void findHeader()
    {
        const char* problem = "It is no trace that Warpline reads: no SQLite export of nsys or nvprof, no "
                              ".nsys-rep, no PyTorch JSON, and "
                              "no line has the columns CorrId and GrdX of \"nsys stats -r cuda_gpu_trace\".";
        for (Bytes seen = 0; !isHeader(m_line) && !isNvprofHeader(m_line); seen += std::ssize(m_line) + 1) {
            if (contains(m_line, "does not contain GPU trace data"))
                problem = "It has no GPU work: nsys stats found none in its capture.";
            if (contains(m_line, "Profiling result:"))
                problem = "It is nvprof's summary, which has no timeline. Run nvprof with --print-gpu-trace.";
            if (contains(m_line, "Section: Launch Statistics"))
                problem = "It is the output of Nsight Compute, which has no timeline. \"warpline occupancy "
                          "--from\" reads it.";
            if (seen > maxPreambleBytes || !nextLine())
                throw Error(ErrorKind::File, problem);
        }
    }

    void takeHeader()
    {
        const std::string header = m_line;
        std::optional<CellCutter> cutter = CellCutter::forSeparated(header);
        while (!cutter && nextLine()) {
            cutter = CellCutter::forPrinted(asPrinted(m_line));
            if (!trimmed(m_line).empty())
                break;
        }
        if (!cutter)
            fail(ErrorKind::File,
                 "Its header is not separated by commas, semicolons or tabs. Use nsys stats --format csv.");
        m_cutter = *cutter;
        m_cells = m_cutter.titlesOf(m_cutter.isPrinted() ? asPrinted(header) : header);
        for (std::size_t i = 0; i < m_cells.size(); ++i)
            takeTitle(m_cells[i], i);
        for (const Column column : {Start, Duration, Name, Device, StreamNumber}) {
            if (!m_positions.at(column))
                fail(ErrorKind::File, "Its header has no column \"{}\".", titles.at(column));
        }
    }

    void takeTitle(std::string_view title, std::size_t position)
    {
        const std::size_t bracket = std::min(title.find_first_of("(["), title.size());
        const auto* found =
            std::ranges::find(titles, lettersAndDigits(title.substr(0, bracket)), lettersAndDigits);
        const auto column = static_cast<std::size_t>(found - titles.begin());
        if (found == titles.end() || m_positions.at(column))
            return;
        const std::optional<Scale> scale = scaleOf(title.substr(bracket));
        if (!scale && column != Throughput)
            fail(ErrorKind::File, "Its column \"{}\" has an unknown unit.", shortened(printable(title), 60));
        m_positions.at(column) = position;
        m_scales.at(column) = scale.value_or(Scale{});
    }

    void inferDecimalMark()
    {
        // nsys prints scaled columns with three decimals, so where nothing is certain their mark is the one.
        // A mark's first count is of the certain cases, and its second of those columns.
        std::map<char, std::pair<int, int>> votes{{',', {}}, {'.', {}}};
        for (Bytes seen = 0; m_readAhead.size() < sampleLines && seen < maxTableLineBytes;
             seen += std::ssize(m_readAhead.back())) {
            const std::optional<std::string_view> line = m_input.readLine(maxTableLineBytes);
            if (!line)
                break;
            cut(m_readAhead.emplace_back(*line));
            for (const Column column : {Start, Duration, StaticShared, DynamicShared, Size, Throughput}) {
                const std::string_view text = cell(column);
                if (const std::optional<char> mark = decimalMarkIn(text))
                    ++votes[*mark].first;
                else if (const std::size_t at = text.find_first_of(".,");
                         at != std::string_view::npos && m_scales.at(column).digits > 0)
                    ++votes[text[at]].second;
            }
        }
        m_decimalMark = votes[','] > votes['.'] ? ',' : '.';
    }

    std::string_view cell(Column column) const
    {
        const std::optional<std::size_t>& position = m_positions.at(column);
        return position && *position < m_cells.size() ? std::string_view(m_cells[*position]) : "";
    }

    std::optional<std::int64_t> number(Column column) const
    {
        const Scale& scale = m_scales.at(column);
        const std::string plain = plainNumber(cell(column), m_decimalMark);
        if (scale.steps == 0)
            return parseDecimal(plain, scale.digits);
        const auto millionths = static_cast<double>(parseDecimal(plain, 6).value_or(0));
        return std::llround(std::clamp(millionths * std::pow(1024.0, scale.steps) / 1e6, 0.0, 1e18));
    }

    /// A spreadsheet shows 180139023990 as 1.80139E+11, and saves what it shows.
    void requireAllDigits(Nanoseconds start) const
    {
        if (cell(Start).find_first_of("eE") != std::string_view::npos && start >= 100 * second &&
            start % (100 * microsecond) == 0) {
            fail(ErrorKind::File,
                 "On line {}, a spreadsheet has rounded the start to {}. Format that column as a number "
                 "with no decimals, and save it again.",
                 m_lineNumber, printable(cell(Start)));
        }
    }

    /// Other reports have starts and durations too, but no GPU and stream in these places.
    bool looksLikeRow() const
    {
        return number(StreamNumber) && (m_devices.knows(cell(Device)) || cell(Device).ends_with(')'));
    }

    bool takeRow()
    {
        const std::optional<Nanoseconds> start = number(Start);
        const std::optional<Nanoseconds> duration = number(Duration);
        const std::string name = lowerCase(cell(Name).substr(0, 64));
        const bool isCopy = name.starts_with("[cuda") && contains(name, "mem");

        const bool hasTime =
            start && duration && std::max(std::abs(*start), std::abs(*duration)) <= maxFileTime;
        const bool isNameCut = name.starts_with('[') && !contains(cell(Name), "]");
        if (!hasTime || name.empty() || isNameCut)
            return false;
        requireAllDigits(*start);

        GpuRecord record{.time = {*start, *start + *duration},
                         .device = m_devices.numberOf(cell(Device), m_collector),
                         .stream = number(StreamNumber).value_or(absent),
                         .correlation = number(Correlation).value_or(absent)};
        const auto value = [&](Column column) {
            return std::clamp<std::int64_t>(number(column).value_or(0), 0, maxFileTime);
        };
        if (isCopy) {
            record.kind = contains(name, "memset") ? OpKind::Memset : copyKindOf(name);
            record.memory =
                hostEndOf(record.kind, memoryKindOf(cell(SourceMemory)), memoryKindOf(cell(TargetMemory)));
            record.bytes = value(Size);
            m_rowsWithoutSize += number(Size) ? 0 : 1;
        } else {
            record.shape =
                m_collector.intern(m_collector.intern(cell(Name)), {value(GridX), value(GridY), value(GridZ)},
                                   {value(BlockX), value(BlockY), value(BlockZ)}, value(Registers),
                                   value(StaticShared) + value(DynamicShared));
        }
        m_records.push_back(record);
        return true;
    }

    void rejectRow()
    {
        if (m_readAhead.empty() && !m_input.endedLastLine() && number(Start))
            fail(ErrorKind::File, "It is truncated: its last line, {}, stops in the middle of a row.",
                 m_lineNumber);
        m_collector.skip("line that is no complete row");
        m_firstBadLine = m_firstBadLine.value_or(m_lineNumber);
    }

    Run finish() &&
    {
        if (m_firstBadLine && m_records.empty())
            fail(ErrorKind::File,
                 "None of its rows has a start, a duration and a name. The first is on line {}.",
                 *m_firstBadLine);
        if (m_firstBadLine)
            m_collector.note(fmt::format("The first line that was skipped is line {}.", *m_firstBadLine));
        // With no host calls, the correlation ids give the order of issue.
        sortBy(m_records,
               [](const GpuRecord& record) { return std::pair(record.correlation, record.time.start); });
        for (const GpuRecord& record : m_records)
            m_collector.add(record);
        m_collector.note(
            "This report has no host calls or NVTX ranges, and takes stream 7 as the default stream.");
        if (m_rowsWithoutSize > 0)
            m_collector.note(fmt::format("In {} the size is no number, so bytes and rates are too low.",
                                         counted(m_rowsWithoutSize, "row")));
        if (m_scales[Size].digits > 3)
            m_collector.note(
                "Its sizes are rounded to 1 kB or more, also the shared memory that can limit occupancy.");
        return std::move(m_collector).finish("nsys stats GPU trace", "It has a header and no rows.");
    }

    Input& m_input;
    Collector m_collector;
    CellCutter m_cutter;
    std::array<std::optional<std::size_t>, ColumnCount> m_positions;
    std::array<Scale, ColumnCount> m_scales;
    char m_decimalMark = '.';
    std::deque<std::string> m_readAhead;
    std::string m_line;
    std::int64_t m_lineNumber = 0;
    std::optional<std::int64_t> m_firstBadLine;
    std::int64_t m_rowsWithoutSize = 0;
    Cells m_cells;
    PrintedDevices m_devices;
    std::vector<GpuRecord> m_records;
};

} // namespace

Run readGpuTrace(Input& input)
{
    return GpuTraceReader(input).read();
}

} // namespace warpline::import
