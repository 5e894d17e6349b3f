#include "engine/ptx/operations/Arithmetic.h"
#include "engine/ptx/operations/Rounding.h"
#include "engine/ptx/operations/Table.h"

#include <cmath>

namespace warpline::ptx {
namespace {
namespace conversions {

std::uint64_t copyValue(const Opcode&, const LaneValues& in)
{
    return in[0];
}

template <int Count>
std::uint64_t pack(const Opcode& opcode, const LaneValues& in)
{
    std::uint64_t packed = 0;
    for (int index = 0; index < Count; ++index)
        packed |= in[index] << (index * opcode.type.bits / Count);
    return packed;
}

template <int Count>
LaneValues unpack(const Opcode& opcode, const LaneValues& in)
{
    LaneValues pieces{};
    for (int index = 0; index < Count; ++index)
        pieces[index] = in[0] >> (index * opcode.type.bits / Count);
    return pieces;
}

std::uint64_t saturateInteger(const Opcode& opcode, const LaneValues& in)
{
    return clampedTo(opcode.firstType, in[0], opcode.type.isSigned());
}

/// In cvt, .ftz applies only to single precision, and a GPU ignores it on the way to half precision.
bool flushes(const Opcode& opcode, ValueType type)
{
    return opcode.flushesSubnormals && type == floatType && opcode.firstType != halfType;
}

FloatTarget targetOf(const Opcode& opcode)
{
    return {opcode.firstType, opcode.rounding, flushes(opcode, opcode.firstType)};
}

/// Gives the source's value, as a whole number where the opcode asks for one.
double sourceOf(const Opcode& opcode, std::uint64_t bits)
{
    const double value = decodeFloat(bits, opcode.type, flushes(opcode, opcode.type));
    if (!opcode.roundsToInteger)
        return value;
    switch (opcode.rounding) {
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Nearest: break;
    }
    return std::nearbyint(value);
}

std::uint64_t integerToFloat(const Opcode& opcode, const LaneValues& in)
{
    return roundInteger(in[0], opcode.type.isSigned(), targetOf(opcode));
}

std::uint64_t floatToInteger(const Opcode& opcode, const LaneValues& in)
{
    const ValueType type = opcode.firstType;
    const double value = sourceOf(opcode, in[0]);
    if (std::isnan(value))
        return opcode.type.bits == 64 || type.bits == 64 ? signBitOf(type) : 0;
    if (value >= static_cast<double>(largestOf(type)))
        return largestOf(type);
    if (value <= static_cast<double>(asSigned(smallestOf(type))))
        return smallestOf(type);
    if (value < 0)
        return static_cast<std::int64_t>(value);
    return static_cast<std::uint64_t>(value);
}

std::uint64_t floatToFloat(const Opcode& opcode, const LaneValues& in)
{
    return clampFloat(roundFloat(sourceOf(opcode, in[0]), targetOf(opcode)), opcode.firstType, opcode);
}

/// bf16 is the upper half of a float, so even a NaN keeps its bits.
std::uint64_t widenBrainFloat(const Opcode&, const LaneValues& in)
{
    return in[0] << 16;
}

std::uint64_t floatsToPair(const Opcode& opcode, const LaneValues& in)
{
    return (floatToFloat(opcode, {in[0]}) << 16) | floatToFloat(opcode, {in[1]});
}

/// tf32 is a float whose 13 lowest bits are zero. Ties round away from zero.
std::uint64_t floatToTensorFloat(const Opcode&, const LaneValues& in)
{
    constexpr std::uint64_t dropped = lowBits(13);
    if ((in[0] & infinityOf(floatType)) == infinityOf(floatType))
        return in[0] & ~dropped;
    return (in[0] + dropped / 2 + 1) & ~dropped;
}

} // namespace conversions
} // namespace

std::vector<Family> conversionFamilies()
{
    using namespace conversions;
    using enum OperandRole;
    constexpr auto folded = InstructionClass::Free;
    constexpr auto simple = InstructionClass::Integer;
    constexpr auto slow = InstructionClass::Conversion;
    const std::string anyInteger = ".{u,s}{8,16,32,64}";
    const std::string rounded = "cvt.{rn,rz,rm,rp}";
    const std::string whole = "cvt.{rni,rzi,rmi,rpi}";
    const OperandRoles cvt{{FirstTyped}, {Typed}};
    return {
        {"mov.{b,u,s}{16,32,64}", sameTyped(1), folded, copyValue},
        {"mov.{pred,f32,f64}", sameTyped(1), folded, copyValue},
        {"mov.b{16,32,64}", {{Typed}, {Piece, Piece}}, folded, pack<2>},
        {"mov.b{32,64}", {{Typed}, {Piece, Piece, Piece, Piece}}, simple, pack<4>},
        {"mov.b{16,32,64}", {{Piece, Piece}, {Typed}}, folded, unpack<2>},
        {"mov.b{32,64}", {{Piece, Piece, Piece, Piece}, {Typed}}, simple, unpack<4>},

        {"cvt" + anyInteger + ".{u8,s8,u16,s16,s32}", cvt, simple, copyValue},
        {"cvt" + anyInteger + ".{u32,u64,s64}", cvt, folded, copyValue},
        // PTX allows .sat only where a source can be out of range.
        {"cvt.sat.{u,s}8.{u,s}{16,32,64}", cvt, simple, saturateInteger},
        {"cvt.sat.{u,s}16.{u,s}{32,64}", cvt, simple, saturateInteger},
        {"cvt.sat.{u,s}32.{u,s}64", cvt, simple, saturateInteger},
        {"cvt.sat.{s8.u8,s16.u16,s32.u32,s64.u64}", cvt, simple, saturateInteger},
        {"cvt.sat.{u8.s8,u16.s8,u16.s16,u32.s8,u32.s16,u32.s32}", cvt, simple, saturateInteger},
        {"cvt.sat.u64.s{8,16,32,64}", cvt, simple, saturateInteger},

        {rounded + ".f{16,32,64}" + anyInteger, cvt, slow, integerToFloat},
        {whole + anyInteger + ".f{16,32,64}", cvt, slow, floatToInteger},
        {whole + "{.ftz,.sat,.ftz.sat}" + anyInteger + ".f32", cvt, slow, floatToInteger},

        {"cvt{.ftz,.sat,.ftz.sat}.f32.f32", cvt, InstructionClass::Float, floatToFloat},
        {"cvt.sat.{f16.f16,f64.f64}", cvt, InstructionClass::Float, floatToFloat},
        {whole + "{,.ftz}{,.sat}.f32.f32", cvt, slow, floatToFloat},
        {whole + ".{f16.f16,f64.f64}", cvt, slow, floatToFloat},
        {"cvt{,.ftz}{,.sat}.{f32.f16,f64.f32}", cvt, slow, floatToFloat},
        {"cvt.f64.f16", cvt, slow, floatToFloat},
        {"cvt.f32.bf16", cvt, simple, widenBrainFloat},
        {rounded + "{,.ftz}{,.sat}.{f16.f32,f32.f64}", cvt, slow, floatToFloat},
        {rounded + ".f16.f64", cvt, slow, floatToFloat},
        {"cvt.{rn,rz}{.bf16,.relu.bf16,.relu.f16}.f32", cvt, slow, floatToFloat},
        {"cvt.{rn,rz}{,.relu}.{f16x2,bf16x2}.f32", {{FirstTyped}, {Typed, Typed}}, slow, floatsToPair},
        {"cvt.rna.tf32.f32", cvt, simple, floatToTensorFloat},
    };
}

} // namespace warpline::ptx
