#include "engine/ptx/operations/vector/FloatMaths.h"
#include "engine/ptx/operations/vector/Loops.h"

#include <cfenv>

namespace warpline::ptx::vectorized {
namespace {
namespace floats {

template <typename T>
T add(T a, T b)
{
    return a + b;
}

template <typename T>
T subtract(T a, T b)
{
    return a - b;
}

template <typename T>
T multiply(T a, T b)
{
    return a * b;
}

template <typename T>
T multiplyAdd(T a, T b, T c)
{
    return std::fma(a, b, c);
}

float multiplyFlushing(float a, float b)
{
    return flushedIfTiny(a * b, 2 * a * b);
}

float multiplyAddFlushing(float a, float b, float c)
{
    return flushedIfTiny(std::fma(a, b, c), std::fma(2 * a, b, 2 * c));
}

float divideFlushing(float a, float b)
{
    return flushedIfTiny(a / b, 2 * a / b);
}

/// expf and roundf round in other directions than to the nearest.
template <auto Function, int Direction>
void runRounding(Operands operands, LaneMask active, const Definition* definition)
{
    // A call that the compiler cannot see into keeps the arithmetic between the two changes.
    const volatile LaneFunction loop = Loop<Function, Subnormals::Kept>::run;
    std::fesetround(Direction);
    loop(operands, active, definition);
    std::fesetround(FE_TONEAREST);
}

template <typename T>
T divide(T a, T b)
{
    return a / b;
}

float divideRoughly(float a, float b)
{
    const float infinity = std::copysign(std::numeric_limits<float>::infinity(), b);
    return a / (std::abs(b) > 0x1p126F ? infinity : b);
}

template <typename T>
T reciprocal(T a)
{
    return 1 / a;
}

template <typename T>
T squareRoot(T a)
{
    return std::sqrt(a);
}

template <typename T>
T inverseRoot(T a)
{
    return 1 / std::sqrt(a);
}

/// The first guesses for double precision read and write only the upper 32 bits, and flush subnormals.
template <auto Function>
std::uint64_t firstGuess(std::uint64_t a)
{
    const auto upperWord = [](std::uint64_t bits) {
        const bool isSubnormal = (bits & 0x7FF0000000000000U) == 0;
        return bits & (isSubnormal ? 0x8000000000000000U : 0xFFFFFFFF00000000U);
    };
    const double guess = Function(std::bit_cast<double>(upperWord(a)));
    return upperWord(std::isnan(guess) ? lowBits(63) : std::bit_cast<std::uint64_t>(guess));
}

template <typename T>
T negate(T a)
{
    return -a;
}

template <typename T>
T absolute(T a)
{
    return std::abs(a);
}

template <typename Bits>
Bits copySign(Bits a, Bits b)
{
    constexpr Bits magnitude = ~Bits{0} >> 1;
    return (a & ~magnitude) | (b & magnitude);
}

/// It passes over a NaN. Taking both orders puts -0 below +0.
template <typename T>
T minimum(T a, T b)
{
    const T first = selected(std::isnan(a), b, a);
    const T second = selected(std::isnan(b), a, b);
    return std::bit_cast<T>(std::bit_cast<Stored<T>>(first < second ? first : second) |
                            std::bit_cast<Stored<T>>(second < first ? second : first));
}

template <typename T>
T maximum(T a, T b)
{
    return -minimum(-a, -b);
}

/// A float is so much wider than a half that rounding one operation twice does no harm.
template <auto Function>
std::uint32_t onHalves(std::uint32_t a, std::uint32_t b)
{
    return floatToHalf(Function(halfToFloat(a), halfToFloat(b)));
}

template <auto Function>
std::uint32_t onPairs(std::uint32_t a, std::uint32_t b)
{
    return onHalves<Function>(a, b) | (onHalves<Function>(a >> 16, b >> 16) << 16);
}

std::uint32_t pairMultiplyAdd(std::uint32_t a, std::uint32_t b, std::uint32_t c)
{
    return halfMultiplyAdd(a, b, c) | (halfMultiplyAdd(a >> 16, b >> 16, c >> 16) << 16);
}

/// Adds the forms of single precision with and without .ftz.
template <auto Function, auto Flushing = Function>
void addSingle(Forms& forms, const std::string& pattern)
{
    forms.push_back(lanewise<Function>(pattern + ".f32"));
    forms.push_back(flushing<Flushing>(pattern + ".ftz.f32"));
}

} // namespace floats
} // namespace

Forms floatForms()
{
    using namespace floats;
    Forms forms{
        lanewise<add<double>>("add{,.rn}.f64"),
        lanewise<subtract<double>>("sub{,.rn}.f64"),
        lanewise<multiply<double>>("mul{,.rn}.f64"),
        lanewise<multiplyAdd<double>>("{fma,mad}.rn.f64"),
        lanewise<divide<double>>("div.rn.f64"),
        lanewise<reciprocal<double>>("rcp.rn.f64"),
        lanewise<squareRoot<double>>("sqrt.rn.f64"),
        lanewise<inverseRoot<double>>("rsqrt.approx.f64"),
        lanewise<firstGuess<reciprocal<double>>>("rcp.approx.ftz.f64"),
        lanewise<firstGuess<inverseRoot<double>>>("rsqrt.approx.ftz.f64"),
        lanewise<negate<double>>("neg.f64"),
        lanewise<absolute<double>>("abs.f64"),
        lanewise<minimum<double>>("min.f64"),
        lanewise<maximum<double>>("max.f64"),
        lanewise<copySign<std::uint32_t>>("copysign.f32"),
        lanewise<copySign<std::uint64_t>>("copysign.f64"),
        {"fma.rm.f32", 1, 3, runRounding<multiplyAdd<float>, FE_DOWNWARD>},
        {"fma.rp.f32", 1, 3, runRounding<multiplyAdd<float>, FE_UPWARD>},
        {"fma.rz.f32", 1, 3, runRounding<multiplyAdd<float>, FE_TOWARDZERO>},
        {"add.rz.f32", 1, 2, runRounding<add<float>, FE_TOWARDZERO>},
        lanewise<onHalves<add<float>>>("add{,.rn}.f16"),
        lanewise<onHalves<subtract<float>>>("sub{,.rn}.f16"),
        lanewise<onHalves<multiply<float>>>("mul{,.rn}.f16"),
        lanewise<halfMultiplyAdd>("fma.rn.f16"),
        lanewise<onPairs<add<float>>>("add{,.rn}.f16x2"),
        lanewise<onPairs<subtract<float>>>("sub{,.rn}.f16x2"),
        lanewise<onPairs<multiply<float>>>("mul{,.rn}.f16x2"),
        lanewise<pairMultiplyAdd>("fma.rn.f16x2"),
    };
    addSingle<add<float>>(forms, "add{,.rn}");
    addSingle<subtract<float>>(forms, "sub{,.rn}");
    addSingle<multiply<float>, multiplyFlushing>(forms, "mul{,.rn}");
    addSingle<multiplyAdd<float>, multiplyAddFlushing>(forms, "{fma,mad}.rn");
    addSingle<divide<float>, divideFlushing>(forms, "div.rn");
    addSingle<divide<float>>(forms, "div.full");
    addSingle<divideRoughly>(forms, "div.approx");
    addSingle<reciprocal<float>>(forms, "rcp.{rn,approx}");
    addSingle<squareRoot<float>>(forms, "sqrt.{rn,approx}");
    addSingle<inverseSquareRoot>(forms, "rsqrt.approx");
    addSingle<negate<float>>(forms, "neg");
    addSingle<absolute<float>>(forms, "abs");
    addSingle<minimum<float>>(forms, "min");
    addSingle<maximum<float>>(forms, "max");
    addSingle<powerOfTwo>(forms, "ex2.approx");
    addSingle<binaryLogarithm>(forms, "lg2.approx");
    addSingle<sine>(forms, "sin.approx");
    addSingle<cosine>(forms, "cos.approx");
    return forms;
}

} // namespace warpline::ptx::vectorized
