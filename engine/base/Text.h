#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

std::string_view trimmed(std::string_view text);
/// These two change ASCII letters only.
std::string lowerCase(std::string_view text);
std::string capitalized(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
/// "a, b or c", with `conjunction` before the last.
std::string listed(const std::vector<std::string>& parts, std::string_view conjunction);

bool contains(std::string_view text, std::string_view part);

/// Whether the byte is a later one of a character in UTF-8.
constexpr bool isContinuation(char byte)
{
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

/// Valid UTF-8 on one line, for text from a file. Control characters, which could steer a terminal, become
/// spaces; a byte that is not UTF-8 is read as Latin-1.
std::string printable(std::string_view text);

/// Cut at a character's boundary, with "…" where anything is left out.
std::string shortened(std::string_view text, std::size_t maxBytes);

} // namespace warpline
