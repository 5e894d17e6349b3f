#include "engine/files/import/Cells.h"

#include "engine/base/Lines.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline::import {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

/// Spreadsheets and web pages also pad with no-break spaces.
std::string_view stripped(std::string_view cell)
{
    constexpr std::string_view noBreakSpace = "\u00a0";
    for (cell = trimmed(cell); cell.starts_with(noBreakSpace);)
        cell = trimmed(cell.substr(noBreakSpace.size()));
    while (cell.ends_with(noBreakSpace))
        cell = trimmed(cell.substr(0, cell.size() - noBreakSpace.size()));
    return cell;
}

/// Moves the quoted text that `rest` begins with to `cell`. Returns false if the closing quote is missing.
bool takeQuoted(std::string_view& rest, std::string& cell)
{
    rest.remove_prefix(1);
    for (std::size_t quote = rest.find('"'); quote != nowhere; quote = rest.find('"')) {
        cell += rest.substr(0, quote);
        rest.remove_prefix(quote + 1);
        if (!rest.starts_with('"'))
            return true;
        cell += '"';
        rest.remove_prefix(1);
    }
    return false;
}

} // namespace

std::optional<CellCutter> CellCutter::forSeparated(std::string_view header)
{
    CellCutter cutter;
    std::ptrdiff_t maxCount = 3;
    for (const char separator : {',', ';', '\t', '|'}) {
        if (const auto count = std::ranges::count(header, separator); count > maxCount) {
            maxCount = count;
            cutter.m_separator = separator;
        }
    }
    return cutter.isPrinted() ? std::nullopt : std::optional(cutter);
}

std::optional<CellCutter> CellCutter::forPrinted(std::string_view rule)
{
    CellCutter cutter;
    for (std::size_t at = rule.find('-'); at != nowhere; at = rule.find('-', rule.find(' ', at)))
        cutter.m_starts.push_back(at);
    if (cutter.m_starts.empty() || rule.find_first_not_of("- ") != nowhere)
        return std::nullopt;
    cutter.m_firstColumnEnd = std::min(rule.find(' ', cutter.m_starts.front()), rule.size());
    return cutter;
}

Cells CellCutter::titlesOf(std::string_view header) const
{
    // A selection in a terminal often starts at the first title, which moves the header off its columns.
    Cells titles;
    for (std::string_view rest = trimmed(header); !rest.empty();
         rest = trimmed(rest.substr(titles.back().size())))
        titles.emplace_back(rest.substr(0, rest.find("  ")));
    if (!isPrinted() || titles.size() != m_starts.size())
        cut(header, titles);
    return titles;
}

bool CellCutter::cut(std::string_view line, Cells& cells) const
{
    cells.clear();
    return isPrinted() ? cutAtColumns(line, cells) : cutAtSeparators(line, cells);
}

bool CellCutter::fitsColumns(std::string_view line) const
{
    const auto splitsWord = [line](std::size_t start) {
        return start > 0 && start < line.size() && line[start - 1] != ' ';
    };
    return std::ranges::none_of(m_starts, splitsWord);
}

bool CellCutter::cutAtColumns(std::string_view line, Cells& cells) const
{
    // Pasting can change a row's indent. The first column is aligned to the right, which gives it back.
    std::string indented;
    if (!fitsColumns(line)) {
        line = trimmed(line);
        const std::size_t firstWidth = std::min(line.find("  "), m_firstColumnEnd);
        indented = std::string(m_firstColumnEnd - firstWidth, ' ').append(line);
        line = indented;
    }
    // Of a row that still does not fit, only the first cell can be trusted.
    const bool fits = fitsColumns(line);
    const std::size_t count = fits ? m_starts.size() : 1;
    for (std::size_t i = 0; i < count && m_starts[i] < line.size(); ++i) {
        const std::size_t end = i + 1 < m_starts.size() ? m_starts[i + 1] : line.size();
        cells.emplace_back(trimmed(line.substr(m_starts[i], end - m_starts[i])));
    }
    return fits;
}

bool CellCutter::cutAtSeparators(std::string_view line, Cells& cells) const
{
    for (;;) {
        std::string cell;
        line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
        // ="007" is how a spreadsheet is told to keep a number as text.
        line.remove_prefix(line.starts_with("=\"") ? 1 : 0);
        if (line.starts_with('"') && !takeQuoted(line, cell))
            return false;
        const std::size_t end = line.find(m_separator);
        cells.emplace_back(stripped(cell.append(line.substr(0, end))));
        if (end == nowhere)
            return true;
        line.remove_prefix(end + 1);
    }
}

std::string lettersAndDigits(std::string_view title)
{
    std::string text = lowerCase(title);
    std::erase_if(
        text, [](char letter) { return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9'); });
    return text;
}

std::string asPrinted(std::string_view line)
{
    std::string plain =
        std::ranges::all_of(line, isPrintableAscii) ? std::string(line) : withPlainCharacters(line);
    std::fill_n(plain.begin(), std::min(plain.find_first_not_of("> "), plain.size()), ' ');
    return plain;
}

std::optional<char> decimalMarkIn(std::string_view number)
{
    const std::size_t first = number.find_first_of(".,");
    const std::size_t last = number.find_last_of(".,");
    if (first == nowhere || number.find_first_of(digits) != 0)
        return std::nullopt;
    if (number[first] != number[last])
        return number[last];
    // A mark that occurs twice groups the thousands, so the decimal mark is the other one.
    if (first != last)
        return number[last] == '.' ? ',' : '.';
    const bool couldGroup = first <= 3 && number.front() != '0' && number.size() == last + 4 &&
                            number.find_first_not_of(digits, last + 1) == nowhere;
    return couldGroup ? std::nullopt : std::optional(number[last]);
}

std::string plainNumber(std::string_view number, char decimalMark)
{
    std::string plain;
    number.remove_prefix(number.starts_with('\'') ? 1 : 0);
    while (!number.empty()) {
        const char letter = number.front();
        std::size_t taken = 1;
        if (letter == decimalMark) {
            plain += '.';
        } else if (contains("0123456789eE+-", {&letter, 1})) {
            plain += letter;
        } else {
            // Thousands are set apart by the other mark, an apostrophe, or one of several spaces.
            taken = std::min(number.find_first_of(digits), number.size());
            const std::size_t group =
                std::min(number.find_first_not_of(digits, taken), number.size()) - taken;
            const bool isMark = contains(".,' ", {&letter, 1}) || static_cast<unsigned char>(letter) >= 0x80;
            if (!isMark || taken > 3 || group != 3 || plain.empty() || contains(plain, "."))
                return {};
        }
        number.remove_prefix(taken);
    }
    return plain;
}

} // namespace warpline::import
