#pragma once

#include "kernels/Constants.h"

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

/// The values that the workloads' inputs repeat.
namespace warpline::patterns {

/// It is prime, so that no usual stride or block size hides a shifted index.
constexpr std::int64_t period = 4001;

constexpr float inputAt(std::int64_t index)
{
    return 1 + 0.25F * static_cast<float>(index % period);
}

/// Returns inputAt() as C++, for a Recipe.
inline std::string inputCode(std::string_view index)
{
    return fmt::format("(1 + 0.25F * ({} % {}))", index, period);
}

/// Does on the CPU the multiply-adds that --work asks of a kernel.
inline void applyExtraWork(std::span<float> values, std::int64_t steps)
{
    // For x of 1 or more the double is exact, so this rounds once, as fmaf does, and it vectorizes.
    for (std::int64_t step = 0; step < steps; ++step) {
        for (float& x : values)
            x = static_cast<float>(double{x} * double{kernels::addScale} + double{kernels::addStep});
    }
}

/// The same as the end of a Recipe, for its variable `x` and the constant `work`.
constexpr std::string_view extraWorkCode =
    "for (int step = 0; step < work; ++step)\n    x = fmaf(x, addScale, addStep);\nreturn x;";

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
