#include "engine/base/Lines.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::u32string_view lineBreaks = U"\n\r\v\f\x85\u2028\u2029";
constexpr std::u32string_view otherSpaces =
    U"\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000";
/// The soft hyphen, characters of zero width, and marks of writing direction.
constexpr std::u32string_view invisibles =
    U"\xad\x34f\x61c\x180e\x200b\x200c\x200d\x200e\x200f\x202a\x202b\x202c\x202d\x202e"
    U"\x2060\x2061\x2062\x2063\x2064\x2066\x2067\x2068\x2069\xfeff";

/// Removes the first character from `text`, and adds its plain form to `plain`.
void moveCharacter(std::string_view& text, std::string& plain)
{
    const std::string_view before = text;
    const char32_t code = takeCodePoint(text);
    const std::string_view character = before.substr(0, before.size() - text.size());
    const auto isAmong = [code](std::u32string_view codes) {
        return codes.find(code) != std::u32string_view::npos;
    };
    if (isPrintableAscii(character.front()) || code == '\t') {
        plain += character;
    } else if (isAmong(lineBreaks)) {
        plain.erase(plain.find_last_not_of(" \t") + 1);
        plain += before.starts_with("\r\n") ? "" : "\n";
    } else if (before.starts_with("\x1b[")) {
        // A terminal's colour code, such as ESC[1;31m, ends with a letter.
        text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", 1), text.size()));
        text.remove_prefix(text.empty() || text.front() < 'A' ? 0 : 1);
    } else if (isAmong(invisibles)) {
        // Emoji and some alphabets need these between their own characters.
        plain += !plain.empty() && isContinuation(plain.back()) ? character : "";
    } else if (isAmong(otherSpaces) || character == "\xA0") {
        // Windows editors save a no-break space and the µ of µs as one byte each.
        plain += ' ';
    } else if (character == "\xB5") {
        plain += "µ";
    } else if (code == 0x1E || (code >= 0x80 && code < 0xA0)) {
        // These controls are what remains of a dash or a quote. A space in their place could change a sum.
        plain += replacementCharacter;
    } else {
        plain += printable(character);
    }
}

} // namespace

std::string withPlainCharacters(std::string_view text)
{
    std::string plain;
    while (!text.empty())
        moveCharacter(text, plain);
    return plain.erase(plain.find_last_not_of(" \t\n") + 1);
}

std::string plainText(std::string_view bytes)
{
    return withPlainCharacters(asUtf8(Input::ofBytes(bytes)).peekAll());
}

std::vector<std::string> tidyLines(std::string_view bytes)
{
    std::string text = plainText(bytes);
    std::ranges::replace(text, '\t', ' ');
    const auto areSpaces = [](char first, char next) { return first == ' ' && next == ' '; };
    text.erase(std::unique(text.begin(), text.end(), areSpaces), text.end());
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n'))
        lines.emplace_back(trimmed(line));
    return lines;
}

} // namespace warpline
