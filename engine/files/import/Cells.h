#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Tables in text, as programs print them and as spreadsheets save them.
namespace warpline::import {

using Cells = std::vector<std::string>;

/// Cuts lines into trimmed cells: at a separator, or at the columns of a printed table.
class CellCutter {
public:
    /// Takes the separator that the header has most of.
    static std::optional<CellCutter> forSeparated(std::string_view header);
    /// `rule` is the line of dashes under a printed table's header.
    static std::optional<CellCutter> forPrinted(std::string_view rule);

    bool isPrinted() const { return m_separator == '\0'; }
    Cells titlesOf(std::string_view header) const;
    /// Returns false if the line ends within quotes, or does not fit the columns.
    bool cut(std::string_view line, Cells& cells) const;

private:
    bool fitsColumns(std::string_view line) const;
    bool cutAtColumns(std::string_view line, Cells& cells) const;
    bool cutAtSeparators(std::string_view line, Cells& cells) const;

    char m_separator = '\0';
    /// Where each column of a printed table starts.
    std::vector<std::size_t> m_starts;
    std::size_t m_firstColumnEnd = 0;
};

/// A column's title without its spaces and marks, in lower case.
std::string lettersAndDigits(std::string_view title);

/// A line of a printed table, without what a terminal, a web page or a quoted mail has added.
std::string asPrinted(std::string_view line);

/// '.' or ',' where this number can be read in only one way: "1.234,5", "0,25", "1,234,567".
std::optional<char> decimalMarkIn(std::string_view number);

/// With a decimal point and no grouping. Empty where the groups are not of three digits.
std::string plainNumber(std::string_view number, char decimalMark);

} // namespace warpline::import
