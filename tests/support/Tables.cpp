#include "tests/support/Tables.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"

namespace warpline::test {

std::vector<TableRow> readTable(const std::string& name)
{
    const std::string text = readFile(std::filesystem::path(WARPLINE_TEST_DATA) / name, mib);
    const std::vector<std::string_view> lines = split(trimmed(text), '\n');
    const std::vector<std::string_view> columns = split(trimmed(lines.front()), ',');
    std::vector<TableRow> rows(lines.size() - 1);
    for (std::size_t line = 1; line < lines.size(); ++line) {
        const std::vector<std::string_view> cells = split(trimmed(lines[line]), ',');
        for (std::size_t i = 0; i < columns.size(); ++i)
            rows[line - 1].cells.emplace(columns[i], cells.at(i));
    }
    return rows;
}

} // namespace warpline::test
