#pragma once

#include "engine/base/Input.h"
#include "engine/base/Text.h"

#include <vector>

namespace warpline {

/// Of text that a person pasted or saved from a terminal.
constexpr Bytes maxPastedTextBytes = 64 * mib;

/// As UTF-8 with line feeds, from any encoding and line ends. Indents stay, but no white space at a line's
/// end or the text's.
std::string plainText(std::string_view text);

/// Each line trimmed, in any encoding and with any line ends, without colour codes and with single spaces.
std::vector<std::string> tidyLines(std::string_view text);

} // namespace warpline
