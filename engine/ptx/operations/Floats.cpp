#include "engine/ptx/operations/Rounding.h"
#include "engine/ptx/operations/Table.h"

#include <cmath>

namespace warpline::ptx {
namespace {
namespace floats {

double valueOf(const Opcode& opcode, std::uint64_t bits)
{
    return decodeFloat(bits, opcode.type, opcode.flushesSubnormals);
}

FloatTarget targetOf(const Opcode& opcode)
{
    return {opcode.type, opcode.rounding, opcode.flushesSubnormals};
}

std::uint64_t fused(const Opcode& opcode, double a, double b, double c)
{
    return clampFloat(roundMultiplyAdd(a, b, c, targetOf(opcode)), opcode.type, opcode);
}

std::uint64_t add(const Opcode& opcode, const LaneValues& in)
{
    return fused(opcode, valueOf(opcode, in[0]), 1, valueOf(opcode, in[1]));
}

std::uint64_t subtract(const Opcode& opcode, const LaneValues& in)
{
    return fused(opcode, valueOf(opcode, in[1]), -1, valueOf(opcode, in[0]));
}

std::uint64_t multiply(const Opcode& opcode, const LaneValues& in)
{
    const double a = valueOf(opcode, in[0]);
    const double b = valueOf(opcode, in[1]);
    // Adding a zero of the product's own sign changes nothing.
    return fused(opcode, a, b, std::copysign(0.0, a * b));
}

std::uint64_t multiplyAdd(const Opcode& opcode, const LaneValues& in)
{
    return fused(opcode, valueOf(opcode, in[0]), valueOf(opcode, in[1]), valueOf(opcode, in[2]));
}

std::uint64_t divide(const Opcode& opcode, const LaneValues& in)
{
    return roundQuotient(valueOf(opcode, in[0]), valueOf(opcode, in[1]), targetOf(opcode));
}

/// div.approx multiplies by the reciprocal, and takes that for zero where it would be subnormal.
std::uint64_t divideRoughly(const Opcode& opcode, const LaneValues& in)
{
    const double divisor = valueOf(opcode, in[1]);
    if (std::abs(divisor) > 0x1p126)
        return roundFloat(valueOf(opcode, in[0]) * std::copysign(0.0, divisor), targetOf(opcode));
    return divide(opcode, in);
}

std::uint64_t reciprocal(const Opcode& opcode, const LaneValues& in)
{
    return roundQuotient(1, valueOf(opcode, in[0]), targetOf(opcode));
}

std::uint64_t squareRoot(const Opcode& opcode, const LaneValues& in)
{
    return roundSquareRoot(valueOf(opcode, in[0]), targetOf(opcode));
}

/// An approximate instruction gets the nearest value, which is within the GPU's error of the GPU's.
template <double (*Function)(double)>
std::uint64_t nearestTo(const Opcode& opcode, const LaneValues& in)
{
    return roundFloat(Function(valueOf(opcode, in[0])), targetOf(opcode));
}

/// The first guesses for double precision read and write only the upper 32 bits.
template <double (*Function)(double)>
std::uint64_t firstGuess(const Opcode& opcode, const LaneValues& in)
{
    constexpr std::uint64_t upperWord = ~lowBits(32);
    const double guess = Function(valueOf(opcode, in[0] & upperWord));
    if (std::isnan(guess))
        return canonicalNanOf(doubleType) & upperWord;
    return roundFloat(guess, targetOf(opcode)) & upperWord;
}

double inverse(double x)
{
    return 1 / x;
}

double inverseRoot(double x)
{
    return 1 / std::sqrt(x);
}

double sine(double x)
{
    return std::sin(x);
}

double cosine(double x)
{
    return std::cos(x);
}

double logarithm(double x)
{
    return std::log2(x);
}

double power(double x)
{
    return std::exp2(x);
}

double hyperbolicTangent(double x)
{
    return std::tanh(x);
}

std::uint64_t negate(const Opcode& opcode, const LaneValues& in)
{
    return roundFloat(-valueOf(opcode, in[0]), targetOf(opcode));
}

std::uint64_t absolute(const Opcode& opcode, const LaneValues& in)
{
    return roundFloat(std::abs(valueOf(opcode, in[0])), targetOf(opcode));
}

std::uint64_t copySign(const Opcode& opcode, const LaneValues& in)
{
    const std::uint64_t sign = signBitOf(opcode.type);
    return (in[0] & sign) | (in[1] & ~sign);
}

/// min and max pass over a NaN unless they have .NaN, and take -0 to be less than +0.
template <bool IsMinimum>
std::uint64_t extreme(const Opcode& opcode, const LaneValues& in)
{
    const double a = valueOf(opcode, in[0]);
    const double b = valueOf(opcode, in[1]);
    bool takesFirst = (a < b || (a == b && std::signbit(a))) == IsMinimum;
    if (std::isunordered(a, b))
        takesFirst = std::isnan(a) == opcode.has("NaN");
    return roundFloat(takesFirst ? a : b, targetOf(opcode));
}

} // namespace floats
} // namespace

std::vector<Family> floatFamilies()
{
    using namespace floats;
    constexpr auto simple = InstructionClass::Float;
    constexpr auto division = InstructionClass::FloatDivide;
    constexpr auto special = InstructionClass::SpecialFunction;
    const std::string rounded = ".{rn,rz,rm,rp}";
    const std::string mayBeRounded = "{,.rn,.rz,.rm,.rp}";
    const std::string clampedTypes = "{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}";
    const std::string types = "{.f32,.ftz.f32,.f64}";
    const std::string halves = "{,.ftz}{,.sat}.{f16,f16x2}";
    const std::string allTypes = "{.f32,.ftz.f32,.f64,.f16,.ftz.f16,.f16x2,.ftz.f16x2,.bf16,.bf16x2}";
    const std::string keepingNan = "{.NaN,.ftz.NaN}.{f32,f16,f16x2}";
    return {
        {"add" + mayBeRounded + clampedTypes, sameTyped(2), simple, add},
        {"add{,.rn}" + halves, sameTyped(2), simple, add},
        {"sub" + mayBeRounded + clampedTypes, sameTyped(2), simple, subtract},
        {"sub{,.rn}" + halves, sameTyped(2), simple, subtract},
        {"mul" + mayBeRounded + clampedTypes, sameTyped(2), simple, multiply},
        {"mul{,.rn}" + halves, sameTyped(2), simple, multiply},
        {"{fma,mad}" + rounded + clampedTypes, sameTyped(3), simple, multiplyAdd},
        {"fma.rn{,.ftz}{,.sat,.relu}.{f16,f16x2}", sameTyped(3), simple, multiplyAdd},
        {"fma.rn{,.relu}.{bf16,bf16x2}", sameTyped(3), simple, multiplyAdd},
        {"neg" + allTypes, sameTyped(1), InstructionClass::Free, negate},
        {"abs" + allTypes, sameTyped(1), InstructionClass::Free, absolute},
        {"copysign.f{32,64}", sameTyped(2), InstructionClass::Integer, copySign},
        {"min" + allTypes, sameTyped(2), simple, extreme<true>},
        {"min" + keepingNan, sameTyped(2), simple, extreme<true>},
        {"min.NaN.{bf16,bf16x2}", sameTyped(2), simple, extreme<true>},
        {"max" + allTypes, sameTyped(2), simple, extreme<false>},
        {"max" + keepingNan, sameTyped(2), simple, extreme<false>},
        {"max.NaN.{bf16,bf16x2}", sameTyped(2), simple, extreme<false>},
        {"div" + rounded + types, sameTyped(2), division, divide},
        {"rcp" + rounded + types, sameTyped(1), division, reciprocal},
        {"sqrt" + rounded + types, sameTyped(1), division, squareRoot},

        {"div.full{,.ftz}.f32", sameTyped(2), special, divide},
        {"div.approx{,.ftz}.f32", sameTyped(2), special, divideRoughly},
        {"rcp.approx{,.ftz}.f32", sameTyped(1), special, reciprocal},
        {"rcp.approx.ftz.f64", sameTyped(1), special, firstGuess<inverse>},
        {"sqrt.approx{,.ftz}.f32", sameTyped(1), special, squareRoot},
        {"rsqrt.approx{,.ftz}.f32", sameTyped(1), special, nearestTo<inverseRoot>},
        {"rsqrt.approx.f64", sameTyped(1), division, nearestTo<inverseRoot>},
        {"rsqrt.approx.ftz.f64", sameTyped(1), special, firstGuess<inverseRoot>},
        {"sin.approx{,.ftz}.f32", sameTyped(1), special, nearestTo<sine>},
        {"cos.approx{,.ftz}.f32", sameTyped(1), special, nearestTo<cosine>},
        {"lg2.approx{,.ftz}.f32", sameTyped(1), special, nearestTo<logarithm>},
        {"ex2.approx.{f32,ftz.f32,f16,f16x2}", sameTyped(1), special, nearestTo<power>},
        {"tanh.approx.{f32,f16,f16x2}", sameTyped(1), special, nearestTo<hyperbolicTangent>},
    };
}

} // namespace warpline::ptx
