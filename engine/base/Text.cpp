#include "engine/base/Text.h"

#include <fmt/format.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

namespace warpline {

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string lowerCase(std::string_view text)
{
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z')
            letter += 'a' - 'A';
    }
    return result;
}

std::string capitalized(std::string_view text)
{
    std::string result(text);
    if (!result.empty() && result[0] >= 'a' && result[0] <= 'z')
        result[0] -= 'a' - 'A';
    return result;
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator)
{
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string listed(const std::vector<std::string>& parts, std::string_view conjunction)
{
    if (parts.size() < 2)
        return joined(parts, "");
    return fmt::format("{} {} {}", fmt::join(parts.begin(), parts.end() - 1, ", "), conjunction,
                       parts.back());
}

bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

char32_t takeCodePoint(std::string_view& text)
{
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code = 0;
    const bool isValid = rapidjson::UTF8<>::Decode(stream, &code);
    // The decoder reads on past an invalid byte, and what follows that may be a line break or a digit.
    text.remove_prefix(isValid ? stream.Tell() : 1);
    return isValid ? code : U'\ufffd';
}

std::string printable(std::string_view text)
{
    std::string clean;
    clean.reserve(text.size());
    while (!text.empty()) {
        const std::string_view before = text;
        const char32_t code = takeCodePoint(text);
        if (code < ' ' || (code >= 0x7F && code < 0xA0))
            clean += ' ';
        else if (code >= 0xFFFD && code <= 0xFFFF)
            clean += replacementCharacter;
        else
            clean += before.substr(0, before.size() - text.size());
    }
    return clean;
}

std::string shortened(std::string_view text, std::size_t maxBytes)
{
    if (text.size() <= maxBytes)
        return std::string(text);
    std::size_t length = maxBytes - 1;
    while (length > 0 && isContinuation(text[length]))
        --length;
    return std::string(text.substr(0, length)) + "…";
}

} // namespace warpline
