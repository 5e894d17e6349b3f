#pragma once

#include <string>
#include <string_view>

namespace warpline {

/// Quotes the text if it must. An apostrophe goes before anything that a spreadsheet could take for a
/// formula, also after a semicolon or a tab, where some spreadsheets start a new cell.
std::string csvCell(std::string_view text);

} // namespace warpline
