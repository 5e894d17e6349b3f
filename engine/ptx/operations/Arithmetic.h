#pragma once

#include "engine/ptx/operations/Opcode.h"

#include <algorithm>

/// Integer arithmetic that both the rules and the vectorized functions use.
namespace warpline::ptx {

/// The upper 64 bits of a product.
constexpr std::uint64_t upperProduct(std::uint64_t a, std::uint64_t b, bool isSigned)
{
    constexpr std::uint64_t half = lowBits(32);
    const std::uint64_t first = (a >> 32) * (b & half) + (((a & half) * (b & half)) >> 32);
    const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
    std::uint64_t upper = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    if (isSigned && asSigned(a) < 0)
        upper -= b;
    if (isSigned && asSigned(b) < 0)
        upper -= a;
    return upper;
}

/// PTX leaves a division by zero to the machine. A GPU sets all bits, of the remainder too.
constexpr std::uint64_t integerQuotient(std::uint64_t a, std::uint64_t b, bool isSigned)
{
    if (b == 0)
        return lowBits(64);
    if (!isSigned)
        return a / b;
    if (asSigned(b) == -1) // The smallest number has no opposite, and dividing it would trap.
        return 0 - a;
    return asSigned(a) / asSigned(b);
}

constexpr std::uint64_t integerRemainder(std::uint64_t a, std::uint64_t b, bool isSigned)
{
    if (b == 0)
        return lowBits(64);
    return a - integerQuotient(a, b, isSigned) * b;
}

constexpr bool isLess(std::uint64_t a, std::uint64_t b, bool isSigned)
{
    return isSigned ? asSigned(a) < asSigned(b) : a < b;
}

/// The largest and the smallest value of an integer type, extended to 64 bits.
constexpr std::uint64_t largestOf(ValueType type)
{
    return lowBits(type.isSigned() ? type.bits - 1 : type.bits);
}

constexpr std::uint64_t smallestOf(ValueType type)
{
    return type.isSigned() ? ~largestOf(type) : 0;
}

constexpr std::uint64_t clampedTo(ValueType type, std::uint64_t value, bool isSigned)
{
    if (isSigned && asSigned(value) < 0)
        return std::max(asSigned(value), asSigned(smallestOf(type)));
    return std::min(value, largestOf(type));
}

/// Each of the selector's four lowest nibbles picks a byte of b:a. Its top bit spreads that byte's sign.
constexpr std::uint32_t permutedBytes(std::uint32_t a, std::uint32_t b, std::uint32_t selector)
{
    std::uint32_t result = 0;
    for (unsigned index = 0; index < 4; ++index) {
        const std::uint32_t nibble = selector >> (4 * index);
        const std::uint32_t word = (nibble & 4U) != 0 ? b : a;
        std::uint32_t picked = (word >> (8 * (nibble & 3U))) & 0xFFU;
        if ((nibble & 8U) != 0)
            picked = (picked >> 7) * 0xFFU;
        result |= picked << (8 * index);
    }
    return result;
}

} // namespace warpline::ptx
