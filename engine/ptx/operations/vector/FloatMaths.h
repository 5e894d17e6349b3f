#pragma once

#include "engine/ptx/operations/Opcode.h"
#include "engine/ptx/operations/vector/Selection.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

/// Floating-point functions with no calls and no jumps, so that a loop over them can be vectorized.
namespace warpline::ptx::vectorized {

inline std::uint32_t bitsOf(float value)
{
    return std::bit_cast<std::uint32_t>(value);
}

inline float floatOf(std::uint32_t bits)
{
    return std::bit_cast<float>(bits);
}

/// What rounding took from the sum of two numbers (Knuth's TwoSum).
template <typename T>
T sumError(T a, T b)
{
    const T sum = a + b;
    const T partOfB = sum - a;
    return (a - (sum - partOfB)) + (b - partOfB);
}

/// For .ftz, a GPU flushes a result that would be subnormal if it were rounded to the full precision.
/// `doubled` is twice the result, rounded so.
inline float flushedIfTiny(float result, float doubled)
{
    const bool isTiny = std::abs(doubled) < 2 * std::numeric_limits<float>::min();
    return floatOf(bitsOf(result) & selected(isTiny, 0x80000000U, ~0U));
}

/// It corrects what the square root and the division each lose by rounding.
inline float inverseSquareRoot(float x)
{
    const float root = std::sqrt(x);
    const float guess = 1 / root;
    const float error = std::fma(-root, guess, 1.0F) - std::fma(-root, root, x) * guess * guess / 2;
    const float corrected = std::fma(guess, error, guess);
    return std::isnan(error) ? guess : corrected;
}

/// Evaluates a polynomial whose coefficients start with the constant one.
template <typename T, typename... Rest>
T polynomial(T x, T first, Rest... rest)
{
    if constexpr (sizeof...(rest) == 0)
        return first;
    else
        return std::fma(polynomial<T>(x, rest...), x, first);
}

inline float powerOfTwo(float x)
{
    float bounded = selected(x > -160.0F, x, -160.0F);
    bounded = selected(bounded < 130.0F, bounded, 130.0F);
    const float whole = std::nearbyint(bounded);
    const float y = (bounded - whole) * std::numbers::ln2_v<float>;
    const float power =
        polynomial(y, 1.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
    // Two factors reach both the subnormal numbers and infinity.
    const auto exponent = static_cast<std::int32_t>(whole);
    const std::int32_t half = exponent >> 1;
    const float result = power * floatOf((half + 127) << 23) * floatOf((exponent - half + 127) << 23);
    return selected(std::isnan(x), x, result);
}

inline float binaryLogarithm(float x)
{
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const bool isSubnormal = x < std::numeric_limits<float>::min();
    const std::uint32_t bits = bitsOf(x * selected(isSubnormal, 0x1p24F, 1.0F));
    // The fraction is taken around 1, where the series of the inverse hyperbolic tangent converges fastest.
    const auto exponent = static_cast<std::int32_t>(bits - bitsOf(std::numbers::sqrt2_v<float> / 2)) >> 23;
    const float fraction = floatOf(bits - (static_cast<std::uint32_t>(exponent) << 23));
    const float t = (fraction - 1) / (fraction + 1);
    const float series = t * polynomial(t * t, 1.0F, 1.0F / 3, 1.0F / 5, 1.0F / 7, 1.0F / 9);
    const auto whole = static_cast<float>(exponent - selected(isSubnormal, 24, 0));
    float result = std::fma(series, 2 * std::numbers::log2e_v<float>, whole);
    result = selected(x < infinity, result, x);
    result = selected(x == 0, -infinity, result);
    return selected(x < 0, std::numeric_limits<float>::quiet_NaN(), result);
}

/// The angle is in half turns, so that whole multiples of pi come off exactly.
inline float sineOfHalfTurns(double angle)
{
    const double whole = std::nearbyint(angle);
    const double sign = 1 - 4 * std::abs(whole / 2 - std::nearbyint(whole / 2));
    const double x = (angle - whole) * std::numbers::pi;
    const double series = polynomial(x * x, 1.0, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                                     -1.0 / 39916800, 1.0 / 6227020800);
    return static_cast<float>(sign * x * series);
}

inline float sine(float x)
{
    const float result = sineOfHalfTurns(std::abs(x) * std::numbers::inv_pi);
    return result * std::copysign(1.0F, x);
}

inline float cosine(float x)
{
    return sineOfHalfTurns(x * std::numbers::inv_pi + 0.5);
}

inline float halfToFloat(std::uint32_t half)
{
    const std::uint32_t magnitude = half & 0x7FFFU;
    // The product moves the exponent to a float's bias, and makes a subnormal half normal.
    const std::uint32_t finite = bitsOf(floatOf(magnitude << 13) * 0x1p112F);
    return floatOf(finite | (magnitude >= 0x7C00 ? 0x7F800000U : 0) | ((half & 0x8000U) << 16));
}

inline std::uint32_t floatToHalf(float value)
{
    const std::uint32_t magnitude = bitsOf(value) & 0x7FFFFFFFU;
    // Adding a power of two whose last place is the half's makes the processor round there.
    std::uint32_t exponent = magnitude >> 23;
    exponent = exponent < 113 ? 113 : exponent;
    exponent = exponent > 143 ? 143 : exponent;
    const std::uint32_t rounder = (exponent + 13) << 23;
    const std::uint32_t units = bitsOf(floatOf(magnitude) + floatOf(rounder)) - rounder;
    std::uint32_t half = ((exponent - 113) << 10) + units;
    half = half < 0x7C00 ? half : 0x7C00;
    half |= (bitsOf(value) >> 16) & 0x8000U;
    return selected(std::isnan(value), 0x7FFFU, half);
}

/// The product of two halves is exact in a float. Rounding the sum to odd keeps the second rounding right.
inline std::uint32_t halfMultiplyAdd(std::uint32_t a, std::uint32_t b, std::uint32_t c)
{
    const float product = halfToFloat(a) * halfToFloat(b);
    const float addend = halfToFloat(c);
    const float sum = product + addend;
    const float outward = sumError(product, addend) * std::copysign(1.0F, sum);
    const std::uint32_t truncated = bitsOf(sum) - (outward < 0 ? 1 : 0);
    return floatToHalf(floatOf(truncated | (std::abs(outward) > 0 ? 1U : 0U)));
}

} // namespace warpline::ptx::vectorized
