#pragma once

#include "engine/ptx/operations/Opcode.h"

/// Correctly rounded arithmetic for any of PTX's floating-point types and roundings. It never changes the
/// processor's rounding mode, which WebAssembly lacks. Results are the type's bits.
namespace warpline::ptx {

/// How a result is to be rounded.
struct FloatTarget {
    ValueType type;
    Rounding rounding = Rounding::Nearest;
    bool flushesSubnormals = false;
};

constexpr std::uint64_t signBitOf(ValueType type)
{
    return std::uint64_t{1} << (type.bits - 1);
}

constexpr std::uint64_t infinityOf(ValueType type)
{
    return lowBits(type.bits - 1) & ~lowBits(type.fractionBits);
}

/// The only NaN that a GPU's arithmetic makes, except in double precision.
constexpr std::uint64_t canonicalNanOf(ValueType type)
{
    return lowBits(type.bits - 1);
}

/// A double holds every value of each type exactly.
double decodeFloat(std::uint64_t bits, ValueType type, bool flushesSubnormals = false);

std::uint64_t roundFloat(double value, FloatTarget target);
std::uint64_t roundInteger(std::uint64_t value, bool isSigned, FloatTarget target);
std::uint64_t roundMultiplyAdd(double a, double b, double c, FloatTarget target);
std::uint64_t roundQuotient(double a, double b, FloatTarget target);
std::uint64_t roundSquareRoot(double a, FloatTarget target);

/// Applies an opcode's .sat and .relu to its result.
std::uint64_t clampFloat(std::uint64_t bits, ValueType type, const Opcode& opcode);

} // namespace warpline::ptx
