#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpline {

using Nanoseconds = std::int64_t;
using Bytes = std::int64_t;
using Microseconds = double;
/// 10^9 bytes a second, which is also bytes a nanosecond.
using GBps = double;

constexpr Bytes kib = 1024;
constexpr Bytes mib = 1024 * kib;
constexpr Bytes gib = 1024 * mib;
constexpr Nanoseconds microsecond = 1000;
constexpr Nanoseconds millisecond = 1000 * microsecond;
constexpr Nanoseconds second = 1000 * millisecond;

struct Interval {
    Nanoseconds start = 0;
    Nanoseconds end = 0;

    Nanoseconds length() const { return end - start; }
    bool operator==(const Interval&) const = default;
};

inline Nanoseconds fromMicroseconds(Microseconds value)
{
    return std::llround(value * microsecond);
}

constexpr std::int64_t divideRoundingUp(std::int64_t value, std::int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

constexpr std::int64_t roundUp(std::int64_t value, std::int64_t unit)
{
    return divideRoundingUp(value, unit) * unit;
}

/// The quotient of two counts, or 0 where the whole is 0.
constexpr double ratio(std::int64_t part, std::int64_t whole)
{
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Three significant digits, for reading: "7.30 ms".
std::string formatDuration(Nanoseconds time);
/// Rounded, for reading: "128 MiB", "1.5 GiB".
std::string formatBytes(Bytes bytes);
/// "51.2 GB/s", "3,020 GB/s".
std::string formatRate(GBps rate);
/// Never rounds up to 100% or down to 0%.
std::string formatPercent(double share);
/// "1 chunk", "4,096 chunks".
std::string counted(std::int64_t count, std::string_view noun);
std::string withCommas(std::int64_t value);

/// These lose nothing, and the parsers read them back: "4.31ms", "128MiB".
std::string exactDuration(Nanoseconds time);
std::string exactBytes(Bytes bytes);

/// These ignore the locale, letter case and surrounding spaces. Values past 63 bits saturate.
std::optional<Nanoseconds> parseDuration(std::string_view text);
std::optional<Bytes> parseBytes(std::string_view text);
std::optional<std::int64_t> parseInteger(std::string_view text);

/// A decimal such as "-1.25e3", times 10^shift, rounded to a whole number. Every digit counts, where a double
/// would keep 16. Empty for other text, and past 63 bits.
std::optional<std::int64_t> parseDecimal(std::string_view text, int shift);

} // namespace warpline
