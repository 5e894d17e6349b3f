#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::ptx {

/// One of PTX's types, such as s32 or f16x2.
struct ValueType {
    enum class Kind : std::uint8_t { Predicate, Bits, Unsigned, Signed, Float };

    Kind kind = Kind::Bits;
    /// Of a pair, this is the width of one half.
    int bits = 32;
    int fractionBits = 0;
    bool isPair = false;

    constexpr bool isPredicate() const { return kind == Kind::Predicate; }
    constexpr bool isSigned() const { return kind == Kind::Signed; }
    constexpr bool isFloat() const { return kind == Kind::Float; }
    constexpr int totalBits() const { return isPair ? 2 * bits : bits; }
    bool operator==(const ValueType&) const = default;
};

constexpr ValueType halfType{ValueType::Kind::Float, 16, 10};
constexpr ValueType floatType{ValueType::Kind::Float, 32, 23};
constexpr ValueType doubleType{ValueType::Kind::Float, 64, 52};

constexpr std::uint64_t lowBits(std::uint64_t count)
{
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

constexpr std::int64_t asSigned(std::uint64_t value)
{
    return static_cast<std::int64_t>(value);
}

/// Keeps the lowest `bits` bits, which must be from 1 to 64, and extends them to 64.
constexpr std::uint64_t extended(std::uint64_t value, int bits, bool isSigned)
{
    const int unused = 64 - bits;
    if (isSigned)
        return asSigned(value << unused) >> unused;
    return value << unused >> unused;
}

constexpr std::uint64_t extended(std::uint64_t value, ValueType type)
{
    return extended(value, type.totalBits(), type.isSigned());
}

enum class Rounding : std::uint8_t { Nearest, TowardZero, Down, Up };

/// An opcode such as "cvt.rzi.ftz.s32.f32", taken apart.
struct Opcode {
    explicit Opcode(std::string_view text);

    bool has(std::string_view modifier) const;

    std::string name;
    /// Those that are not types, sorted.
    std::vector<std::string> modifiers;
    /// The first and the last type. They differ only where the opcode names several.
    ValueType firstType;
    ValueType type;
    Rounding rounding = Rounding::Nearest;
    bool roundsToInteger = false;
    bool flushesSubnormals = false;
    bool saturates = false;
    /// It is the same for each order of the modifiers, since ptxas takes them in any order.
    std::string normalForm;
};

/// Expands braces as a shell does: "add{,.sat}.s32" gives "add.s32" and "add.sat.s32". They do not nest.
std::vector<std::string> expandBraces(std::string_view pattern);

} // namespace warpline::ptx
