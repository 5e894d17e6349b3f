#pragma once

#include "engine/base/Input.h"
#include "engine/base/Text.h"

namespace warpline {

/// The limit on text that a person pasted or saved from a terminal.
constexpr Bytes maxPastedTextBytes = 64 * mib;

/// Makes UTF-8 text read as it looks. Every kind of line break becomes LF, and every kind of space but a tab
/// a plain one. Colour codes, invisible characters and trailing white space go. What cannot be read becomes
/// U+FFFD, which a parser refuses wherever it matters.
std::string withPlainCharacters(std::string_view text);

/// Decodes a file or a paste, and gives it plain characters.
std::string plainText(std::string_view bytes);

/// The lines of plainText(), trimmed and with single spaces.
std::vector<std::string> tidyLines(std::string_view bytes);

} // namespace warpline
