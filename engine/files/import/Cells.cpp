#include "engine/files/import/Cells.h"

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

/// Reads from after an opening quote to after the closing one. False where there is none.
bool takeQuoted(std::string_view& rest, std::string& cell)
{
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
    std::ptrdiff_t most = 3;
    for (const char separator : {',', ';', '\t', '|'}) {
        if (const auto count = std::ranges::count(header, separator); count > most) {
            most = count;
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
    return cutter.m_starts.empty() || rule.find_first_not_of("- ") != nowhere ? std::nullopt
                                                                              : std::optional(cutter);
}

bool CellCutter::cut(std::string_view line, Cells& cells) const
{
    cells.clear();
    for (std::size_t i = 0; i < m_starts.size() && m_starts[i] < line.size(); ++i)
        cells.emplace_back(stripped(
            line.substr(m_starts[i], i + 1 < m_starts.size() ? m_starts[i + 1] - m_starts[i] : nowhere)));
    while (!isPrinted()) {
        std::string cell;
        line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
        // ="007" is how a spreadsheet is told to keep a number as text.
        line.remove_prefix(line.starts_with("=\"") ? 1 : 0);
        if (line.starts_with('"')) {
            line.remove_prefix(1);
            if (!takeQuoted(line, cell))
                return false;
        }
        const std::size_t end = line.find(m_separator);
        cells.emplace_back(stripped(cell.append(line.substr(0, end))));
        if (end == nowhere)
            break;
        line.remove_prefix(end + 1);
    }
    return true;
}

std::optional<char> decimalMarkIn(std::string_view number)
{
    const std::size_t first = number.find_first_of(".,");
    const std::size_t last = number.find_last_of(".,");
    if (first == nowhere || number.find_first_of(digits) != 0)
        return std::nullopt;
    if (first != last)
        return number[first] != number[last] ? number[last] : number[last] == '.' ? ',' : '.';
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
