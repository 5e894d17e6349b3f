#include "engine/base/Text.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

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

namespace {

/// Of the valid multi-byte character that the text begins with; 0 where there is none.
std::size_t characterLength(std::string_view text)
{
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length ||
        !std::all_of(text.begin() + 1, text.begin() + length, isContinuation))
        return 0;
    const auto next = static_cast<unsigned char>(text[1]);
    const bool outOfRange = (lead == 0xE0 && next < 0xA0) || (lead == 0xED && next > 0x9F) ||
                            (lead == 0xF0 && next < 0x90) || (lead == 0xF4 && next > 0x8F);
    return outOfRange ? 0 : length;
}

} // namespace

std::string printable(std::string_view text)
{
    std::string clean;
    clean.reserve(text.size());
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text.front());
        const std::size_t length = byte < 0x80 ? 0 : characterLength(text);
        const bool isControl = length == 0 ? byte < ' ' || (byte >= 0x7F && byte < 0xA0)
                                           : byte == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0;
        if (isControl)
            clean += ' ';
        else if (length > 0 || byte < 0x80)
            clean += text.substr(0, std::max<std::size_t>(length, 1));
        else
            clean += {static_cast<char>(0xC0U | byte >> 6U), static_cast<char>(0x80U | (byte & 0x3FU))};
        text.remove_prefix(std::max<std::size_t>(length, 1));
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
