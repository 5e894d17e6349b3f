#include "engine/ptx/operations/Rounding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace warpline::ptx {
namespace {

int biasOf(ValueType type)
{
    return static_cast<int>(lowBits(type.bits - type.fractionBits - 2));
}

/// A number other than zero: `significand` times 2 to the power of `exponent`.
struct Unrounded {
    bool isNegative = false;
    std::uint64_t significand = 0;
    int exponent = 0;
};

bool roundsAwayFromZero(Rounding rounding, bool isNegative)
{
    return rounding == (isNegative ? Rounding::Down : Rounding::Up);
}

/// Gives the magnitude in units of 2 to the power of `unit`.
std::uint64_t roundedUnits(const Unrounded& number, int unit, Rounding rounding)
{
    const int dropped = unit - number.exponent;
    if (dropped <= 0)
        return number.significand << -dropped;
    const std::uint64_t kept = dropped < 64 ? number.significand >> dropped : 0;
    const std::uint64_t rest = number.significand & lowBits(dropped);
    bool goesUp = rest != 0 && roundsAwayFromZero(rounding, number.isNegative);
    if (rounding == Rounding::Nearest && dropped <= 64) {
        const std::uint64_t half = std::uint64_t{1} << (dropped - 1);
        goesUp = rest > half || (rest == half && kept % 2 == 1);
    }
    return goesUp ? kept + 1 : kept;
}

std::uint64_t roundMagnitude(const Unrounded& number, FloatTarget target)
{
    const int fractionBits = target.type.fractionBits;
    const int smallestExponent = 1 - biasOf(target.type);
    const int leadingBit = number.exponent + static_cast<int>(std::bit_width(number.significand)) - 1;
    if (leadingBit > biasOf(target.type)) {
        const bool overflows =
            target.rounding == Rounding::Nearest || roundsAwayFromZero(target.rounding, number.isNegative);
        return infinityOf(target.type) - (overflows ? 0 : 1);
    }
    if (target.flushesSubnormals && leadingBit < smallestExponent) {
        // A GPU rounds to the full precision first, and then flushes what is still below the normal numbers.
        const std::uint64_t units = roundedUnits(number, leadingBit - fractionBits, target.rounding);
        const bool becomesNormal = leadingBit == smallestExponent - 1 && units > lowBits(fractionBits + 1);
        return becomesNormal ? std::uint64_t{1} << fractionBits : 0;
    }
    const int exponent = std::max(leadingBit, smallestExponent);
    // The leading bit of a normal number adds the missing 1 to the exponent's field.
    return (static_cast<std::uint64_t>(exponent - smallestExponent) << fractionBits) +
           roundedUnits(number, exponent - fractionBits, target.rounding);
}

std::uint64_t roundNumber(const Unrounded& number, FloatTarget target)
{
    return roundMagnitude(number, target) | (number.isNegative ? signBitOf(target.type) : 0);
}

/// A double as a fraction from 0.5 to 1, on which arithmetic cannot overflow or underflow, and a power of 2.
struct ScaledDouble {
    explicit ScaledDouble(double value) { fraction = std::frexp(value, &exponent); }

    double fraction = 0;
    int exponent = 0;
};

/// Rounds (nearest + error) times 2 to the power of `scale`. `nearest` is the double that is nearest to that
/// sum and is not zero, so only the sign of `error` matters.
std::uint64_t roundWithError(double nearest, double error, int scale, FloatTarget target)
{
    constexpr int bits = std::numeric_limits<double>::digits + 3;
    constexpr auto factor = static_cast<double>(std::uint64_t{1} << bits);
    const ScaledDouble scaled(nearest);
    Unrounded number{nearest < 0, static_cast<std::uint64_t>(std::abs(scaled.fraction) * factor),
                     scaled.exponent + scale - bits};
    if (error != 0 && (error < 0) == number.isNegative)
        ++number.significand;
    else if (error != 0)
        --number.significand;
    return roundNumber(number, target);
}

/// What rounding took from the sum of two doubles (Knuth's TwoSum).
double errorOfSum(double a, double b)
{
    const double sum = a + b;
    const double partOfB = sum - a;
    return (a - (sum - partOfB)) + (b - partOfB);
}

/// What rounding took from `nearest`, which is fma(a, b, c) (Boldo and Muller's method).
double errorOfMultiplyAdd(double a, double b, double c, double nearest)
{
    // A plain product could be fused with the sums below.
    const double product = std::fma(a, b, 0.0);
    const double productError = std::fma(a, b, -product);
    const double small = c + productError;
    return (((product + small) - nearest) + errorOfSum(product, small)) + errorOfSum(c, productError);
}

bool isFiniteAndNotZero(double value)
{
    return std::isfinite(value) && value != 0;
}

} // namespace

double decodeFloat(std::uint64_t bits, ValueType type, bool flushesSubnormals)
{
    const std::uint64_t exponentField = bits & infinityOf(type);
    if (flushesSubnormals && exponentField == 0)
        bits &= signBitOf(type);
    if (type.bits == 64)
        return std::bit_cast<double>(bits);
    if (type.bits == 32)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));

    const auto fraction = static_cast<double>(bits & lowBits(type.fractionBits));
    const int exponent = static_cast<int>(exponentField >> type.fractionBits) - biasOf(type);
    double magnitude = std::numeric_limits<double>::quiet_NaN();
    if (exponentField == 0)
        magnitude = std::ldexp(fraction, exponent + 1 - type.fractionBits);
    else if (exponentField != infinityOf(type))
        magnitude = std::ldexp(fraction + (1 << type.fractionBits), exponent - type.fractionBits);
    else if (fraction == 0)
        magnitude = std::numeric_limits<double>::infinity();
    return (bits & signBitOf(type)) != 0 ? -magnitude : magnitude;
}

std::uint64_t roundFloat(double value, FloatTarget target)
{
    if (isFiniteAndNotZero(value))
        return roundWithError(value, 0, 0, target);
    if (target.type.bits == 64)
        return std::bit_cast<std::uint64_t>(value);
    if (std::isnan(value))
        return canonicalNanOf(target.type);
    return (std::signbit(value) ? signBitOf(target.type) : 0) | (value == 0 ? 0 : infinityOf(target.type));
}

std::uint64_t roundInteger(std::uint64_t value, bool isSigned, FloatTarget target)
{
    if (value == 0)
        return 0;
    const bool isNegative = isSigned && asSigned(value) < 0;
    return roundNumber({isNegative, isNegative ? 0 - value : value, 0}, target);
}

std::uint64_t roundMultiplyAdd(double a, double b, double c, FloatTarget target)
{
    const double zeroOfCancelling = target.rounding == Rounding::Down ? -0.0 : 0.0;
    if ((a == 0 || b == 0) && a * b == 0 && c == 0 && std::signbit(a * b) != std::signbit(c))
        return roundFloat(zeroOfCancelling, target);
    if (!isFiniteAndNotZero(a) || !isFiniteAndNotZero(b) || !std::isfinite(c))
        return roundFloat(std::fma(a, b, c), target);

    const ScaledDouble left(a);
    const ScaledDouble right(b);
    const ScaledDouble addend(c);
    const int productExponent = left.exponent + right.exponent;
    const int scale = c == 0 ? productExponent : std::max(productExponent, addend.exponent);
    // Of a term that is this much smaller than the other, only the sign matters.
    constexpr int negligible = -200;
    const double x = std::ldexp(left.fraction, std::max(productExponent - scale, negligible));
    const double z = std::ldexp(addend.fraction, std::max(addend.exponent - scale, negligible));
    const double nearest = std::fma(x, right.fraction, z);
    if (nearest == 0)
        return roundFloat(zeroOfCancelling, target);
    return roundWithError(nearest, errorOfMultiplyAdd(x, right.fraction, z, nearest), scale, target);
}

std::uint64_t roundQuotient(double a, double b, FloatTarget target)
{
    if (!isFiniteAndNotZero(a) || !isFiniteAndNotZero(b))
        return roundFloat(a / b, target);
    const ScaledDouble dividend(a);
    const ScaledDouble divisor(b);
    const double nearest = dividend.fraction / divisor.fraction;
    const double error = std::fma(-nearest, divisor.fraction, dividend.fraction) / divisor.fraction;
    return roundWithError(nearest, error, dividend.exponent - divisor.exponent, target);
}

std::uint64_t roundSquareRoot(double a, FloatTarget target)
{
    if (!isFiniteAndNotZero(a) || a < 0)
        return roundFloat(std::sqrt(a), target);
    const int scale = ScaledDouble(a).exponent / 2;
    const double square = std::ldexp(a, -2 * scale);
    const double nearest = std::sqrt(square);
    return roundWithError(nearest, std::fma(-nearest, nearest, square), scale, target);
}

std::uint64_t clampFloat(std::uint64_t bits, ValueType type, const Opcode& opcode)
{
    const bool isNan = (bits & ~signBitOf(type)) > infinityOf(type);
    const bool isNegative = (bits & signBitOf(type)) != 0;
    if (opcode.saturates) {
        const std::uint64_t one = static_cast<std::uint64_t>(biasOf(type)) << type.fractionBits;
        return isNan || isNegative ? 0 : std::min(bits, one);
    }
    if (isNegative && !isNan && opcode.has("relu"))
        return 0;
    return bits;
}

} // namespace warpline::ptx
