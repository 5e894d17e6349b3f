#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

/// The values that the workloads' inputs repeat.
namespace warpline::patterns {

/// Prime, so that no usual stride or block size hides a shifted index.
constexpr std::int64_t period = 4001;

constexpr float inputAt(std::int64_t index)
{
    return 1 + 0.25F * static_cast<float>(index % period);
}

/// inputAt() for a Recipe.
inline std::string inputCode(std::string_view index)
{
    return fmt::format("(1 + 0.25F * ({} % {}))", index, period);
}

template <class Value>
std::vector<float> patternOf(std::int64_t length, Value valueAt)
{
    std::vector<float> values;
    values.reserve(length);
    for (std::int64_t i = 0; i < length; ++i)
        values.push_back(valueAt(i));
    return values;
}

} // namespace warpline::patterns
