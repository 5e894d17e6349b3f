#pragma once

#include <string>
#include <string_view>

namespace warpline {

/// Quoted where it must be. An apostrophe goes before anything that a spreadsheet could take for a formula,
/// also where it would cut the cell at a semicolon or a tab.
std::string csvCell(std::string_view text);

} // namespace warpline
