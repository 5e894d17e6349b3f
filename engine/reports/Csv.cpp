#include "engine/reports/Csv.h"

#include "engine/base/Text.h"

namespace warpline {

std::string csvCell(std::string_view text)
{
    std::string cell;
    bool couldBeginCell = true;
    for (const char& letter : text) {
        const std::string_view one(&letter, 1);
        if (couldBeginCell && contains("=+-@\t\r", one))
            cell += '\'';
        cell.append(letter == '"' ? 2 : 1, letter);
        couldBeginCell = contains(";\t\r\n", one) || (couldBeginCell && contains(" \"", one));
    }
    return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

} // namespace warpline
