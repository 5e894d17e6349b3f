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

constexpr bool isPrintableAscii(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/// Whether the byte continues a UTF-8 character.
constexpr bool isContinuation(char byte)
{
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

/// U+FFFD, which stands for what could not be read.
constexpr std::string_view replacementCharacter = "\ufffd";

/// Removes the first character from text that is not empty. A byte that is not UTF-8 gives U+FFFD.
char32_t takeCodePoint(std::string_view& text);

/// Makes text safe to show, as valid UTF-8 on one line. Control characters, which could steer a terminal,
/// become spaces. Invalid bytes and the code points that XML forbids become U+FFFD.
std::string printable(std::string_view text);

/// Cuts long text between two characters, and ends it with "…".
std::string shortened(std::string_view text, std::size_t maxBytes);

} // namespace warpline
