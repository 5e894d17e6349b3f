#include "engine/base/Units.h"

#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <span>
#include <sstream>

namespace warpline {
namespace {

struct Unit {
    std::string_view name;
    std::int64_t factor;
};

constexpr Bytes tib = 1024 * gib;
constexpr std::array byteUnits{Unit{"TiB", tib}, Unit{"TB", 1'000'000'000'000},
                               Unit{"GiB", gib}, Unit{"GB", 1'000'000'000},
                               Unit{"MiB", mib}, Unit{"MB", 1'000'000},
                               Unit{"KiB", kib}, Unit{"kB", 1000},
                               Unit{"B", 1},     Unit{"bytes", 1},
                               Unit{"", 1}};
// The micro sign and the Greek mu look alike, and keyboards give either.
constexpr std::array timeUnits{Unit{"s", second},
                               Unit{"ms", millisecond},
                               Unit{"us", microsecond},
                               Unit{"\u00b5s", microsecond},
                               Unit{"\u03bcs", microsecond},
                               Unit{"ns", 1}};

std::optional<std::int64_t> parseQuantity(std::string_view text, std::span<const Unit> units)
{
    text = trimmed(text);
    // No unit begins with one of these. libc++ has no from_chars for a double.
    const std::string digits(text.substr(0, text.find_first_not_of("0123456789.eE+-")));
    std::istringstream stream(digits);
    stream.imbue(std::locale::classic());
    double number = 0;
    if (digits.starts_with('+') || !(stream >> number) || !stream.eof())
        return std::nullopt;
    const std::string suffix = lowerCase(trimmed(text.substr(digits.size())));
    for (const Unit& unit : units) {
        if (suffix != lowerCase(unit.name))
            continue;
        const double value = number * static_cast<double>(unit.factor);
        if (std::abs(value) > 9e18)
            return (value < 0 ? -1 : 1) * std::numeric_limits<std::int64_t>::max();
        return std::llround(value);
    }
    return std::nullopt;
}

std::string threeDigits(double value)
{
    const double size = std::abs(value);
    if (size >= 99.95)
        return fmt::format("{:.0f}", value);
    return fmt::format("{:.{}f}", value, size >= 9.995 ? 1 : 2);
}

} // namespace

std::string formatDuration(Nanoseconds time)
{
    const Nanoseconds size = std::abs(time);
    if (size < microsecond)
        return fmt::format("{} ns", time);
    if (size < 999'500)
        return threeDigits(ratio(time, microsecond)) + " µs";
    if (size < 999'500'000)
        return threeDigits(ratio(time, millisecond)) + " ms";
    return threeDigits(ratio(time, second)) + " s";
}

std::string formatBytes(Bytes bytes)
{
    for (const Unit& unit : byteUnits) {
        if (unit.name.ends_with("iB") && bytes >= unit.factor)
            return fmt::format("{:.4g} {}", std::round(ratio(bytes, unit.factor) * 100) / 100, unit.name);
    }
    return fmt::format("{} B", bytes);
}

std::string formatRate(GBps rate)
{
    const bool hasThousands = rate >= 999.5 && rate < 1e15;
    return (hasThousands ? withCommas(std::llround(rate)) : threeDigits(rate)) + " GB/s";
}

std::string formatPercent(double share)
{
    if (share > 0 && share < 0.005)
        return "<1%";
    if (share >= 0.995 && share < 1)
        return ">99%";
    return fmt::format("{:.0f}%", share * 100);
}

std::string withCommas(std::int64_t value)
{
    return fmt::format("{}{}", value < 0 ? "-" : "", fmt::group_digits(std::abs(value)));
}

std::string counted(std::int64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", withCommas(count), noun, count == 1 ? "" : "s");
}

std::string exactDuration(Nanoseconds time)
{
    if (time >= millisecond)
        return fmt::format("{}ms", ratio(time, millisecond));
    return fmt::format("{}us", ratio(time, microsecond));
}

std::string exactBytes(Bytes bytes)
{
    for (const Unit& unit : byteUnits) {
        if (bytes != 0 && unit.factor > 1 && bytes % unit.factor == 0)
            return fmt::format("{}{}", bytes / unit.factor, unit.name);
    }
    return std::to_string(bytes);
}

std::optional<Nanoseconds> parseDuration(std::string_view text)
{
    if (trimmed(text) == "0")
        return 0;
    return parseQuantity(text, timeUnits);
}

std::optional<Bytes> parseBytes(std::string_view text)
{
    return parseQuantity(text, byteUnits);
}

std::optional<std::int64_t> parseInteger(std::string_view text)
{
    text = trimmed(text);
    std::int64_t value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec == std::errc::invalid_argument || parsed.ptr != text.data() + text.size())
        return std::nullopt;
    if (parsed.ec == std::errc::result_out_of_range)
        return (text.front() == '-' ? -1 : 1) * std::numeric_limits<std::int64_t>::max();
    return value;
}

std::optional<std::int64_t> parseDecimal(std::string_view text, int shift)
{
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
    if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
        const std::string_view digits = text.substr(mark + 1);
        const auto exponent = parseInteger(digits.substr(digits.starts_with('+') ? 1 : 0));
        if (!exponent || *exponent < -400 || *exponent > 400)
            return std::nullopt;
        shift += static_cast<int>(*exponent);
        text = text.substr(0, mark);
    }
    const std::size_t point = std::min(text.find('.'), text.size());
    if (text.empty() || text == ".")
        return std::nullopt;

    constexpr std::int64_t tenthOfLargest = 900'000'000'000'000'000;
    std::int64_t value = 0;
    // How many more digits stand before the shifted point.
    auto digitsLeft = static_cast<std::int64_t>(point) + shift;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (i == point)
            continue;
        const int digit = text[i] - '0';
        if (digit < 0 || digit > 9 || (digitsLeft > 0 && value > tenthOfLargest))
            return std::nullopt;
        if (digitsLeft > 0)
            value = value * 10 + digit;
        else if (digitsLeft == 0 && digit >= 5)
            ++value;
        --digitsLeft;
    }
    for (; digitsLeft > 0 && value != 0; --digitsLeft) {
        if (value > tenthOfLargest)
            return std::nullopt;
        value *= 10;
    }
    return negative ? -value : value;
}

} // namespace warpline
