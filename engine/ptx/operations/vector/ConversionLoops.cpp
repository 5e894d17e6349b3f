#include "engine/ptx/operations/vector/FloatMaths.h"
#include "engine/ptx/operations/vector/Loops.h"

namespace warpline::ptx::vectorized {
namespace {
namespace conversions {

using std::int16_t, std::int32_t, std::int64_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <typename To, typename From>
To convert(From value)
{
    return static_cast<To>(value);
}

template <typename To>
To extendByte(uint32_t value)
{
    return static_cast<int32_t>(value << 24) >> 24;
}

/// The pieces are stored as words, whether they have 16 bits or 32.
template <typename Whole, typename Piece>
Whole pack(Piece low, Piece high)
{
    return low | (static_cast<Whole>(high) << (8 * sizeof(Piece)));
}

template <typename Whole>
WARPLINE_VECTOR_CODE void unpack(Operands operands, LaneMask, const Definition*)
{
    uint32_t* low = elementsOf<uint32_t>(operands[0]);
    uint32_t* high = elementsOf<uint32_t>(operands[1]);
    const Whole* packed = elementsOf<Whole>(operands[2]);
    WARPLINE_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < lanesOfOperand; ++lane) {
        const Whole value = packed[lane];
        low[lane] = static_cast<uint32_t>(value);
        high[lane] = static_cast<uint32_t>(value >> (4 * sizeof(Whole)));
    }
}

template <typename T, Rounding Mode>
T wholeNumber(T value)
{
    if constexpr (Mode == Rounding::TowardZero)
        return std::trunc(value);
    else if constexpr (Mode == Rounding::Down)
        return std::floor(value);
    else if constexpr (Mode == Rounding::Up)
        return std::ceil(value);
    else
        return std::nearbyint(value);
}

/// It saturates. A NaN gives 0 from a float to 32 bits, and otherwise only the highest bit.
template <typename To, typename From, Rounding Mode>
To toInteger(From value)
{
    using Limits = std::numeric_limits<To>;
    constexpr auto lowest = static_cast<From>(Limits::min());
    constexpr From beyond = 2 * static_cast<From>(To{1} << (Limits::digits - 1));
    constexpr bool nanGivesZero = sizeof(To) == 4 && sizeof(From) == 4;
    constexpr auto fromNan = static_cast<To>(nanGivesZero ? 0 : uint64_t{1} << (8 * sizeof(To) - 1));
    const From whole = wholeNumber<From, Mode>(value);
    From inRange = whole > lowest ? whole : lowest;
    inRange = inRange < beyond ? inRange : 0;
    const To saturated = static_cast<To>(inRange) | (whole >= beyond ? Limits::max() : 0);
    return std::isnan(value) ? fromNan : saturated;
}

float narrowFlushing(double value)
{
    return flushedIfTiny(static_cast<float>(value), static_cast<float>(2 * value));
}

float saturate(float value)
{
    const float positive = selected(value > 0, value, 0.0F);
    return selected(positive < 1, positive, 1.0F);
}

uint32_t floatsToPair(float high, float low)
{
    return floatToHalf(low) | (floatToHalf(high) << 16);
}

template <Rounding Mode>
void addRoundingToWhole(Forms& forms, const std::string& opcode)
{
    forms.push_back(lanewise<wholeNumber<float, Mode>>(opcode + ".f32.f32"));
    forms.push_back(flushing<wholeNumber<float, Mode>>(opcode + ".ftz.f32.f32"));
    forms.push_back(lanewise<wholeNumber<double, Mode>>(opcode + ".f64.f64"));
    forms.push_back(lanewise<toInteger<int32_t, float, Mode>>(opcode + ".s32.f32"));
    forms.push_back(lanewise<toInteger<int32_t, double, Mode>>(opcode + ".s32.f64"));
}

} // namespace conversions
} // namespace

Forms conversionForms()
{
    using namespace conversions;
    constexpr Rounding truncating = Rounding::TowardZero;
    Forms forms{
        lanewise<convert<uint32_t, uint32_t>>("mov.{b16,u16,s16,b32,u32,s32,f32}"),
        lanewise<convert<uint64_t, uint64_t>>("mov.{b,u,s,f}64"),
        lanewise<pack<uint32_t, uint16_t>>("mov.b32"),
        lanewise<pack<uint64_t, uint32_t>>("mov.b64"),
        {"mov.b32", 2, 1, unpack<uint32_t>},
        {"mov.b64", 2, 1, unpack<uint64_t>},

        lanewise<convert<uint32_t, uint32_t>>("cvt.{u,s}32.{u,s}32"),
        lanewise<convert<uint64_t, uint64_t>>("cvt.{u,s}64.{u,s}64"),
        lanewise<convert<uint32_t, uint64_t>>("cvt.{u,s}32.{u,s}64"),
        lanewise<convert<uint64_t, uint32_t>>("cvt.{u,s}64.u32"),
        lanewise<convert<int64_t, int32_t>>("cvt.{u,s}64.s32"),
        lanewise<convert<uint32_t, uint16_t>>("cvt.{u32.u16,s32.u16,u16.u32,u16.s32}"),
        lanewise<convert<int32_t, int16_t>>("cvt.{u32.s16,s32.s16,s16.u32,s16.s32}"),
        lanewise<convert<uint16_t, uint64_t>>("cvt.u16.{u,s}64"),
        lanewise<convert<uint64_t, uint16_t>>("cvt.{u,s}64.u16"),
        lanewise<convert<int64_t, int16_t>>("cvt.{u,s}64.s16"),
        lanewise<convert<uint32_t, uint8_t>>("cvt.{u,s}{16,32}.u8"),
        lanewise<convert<uint64_t, uint8_t>>("cvt.{u,s}64.u8"),
        lanewise<extendByte<int32_t>>("cvt.{s16,s32}.s8"),
        lanewise<extendByte<int64_t>>("cvt.s64.s8"),

        lanewise<convert<float, uint16_t>>("cvt.rn.f32.u16"),
        lanewise<convert<float, int16_t>>("cvt.rn.f32.s16"),
        lanewise<convert<float, uint32_t>>("cvt.rn.f32.u32"),
        lanewise<convert<float, int32_t>>("cvt.rn.f32.s32"),
        lanewise<convert<float, uint64_t>>("cvt.rn.f32.u64"),
        lanewise<convert<float, int64_t>>("cvt.rn.f32.s64"),
        lanewise<convert<double, uint16_t>>("cvt.rn.f64.u16"),
        lanewise<convert<double, uint32_t>>("cvt.rn.f64.u32"),
        lanewise<convert<double, int32_t>>("cvt.rn.f64.s32"),
        lanewise<convert<double, uint64_t>>("cvt.rn.f64.u64"),
        lanewise<convert<double, int64_t>>("cvt.rn.f64.s64"),
        // Flushing a subnormal number does not change the integer that it is truncated or nearest to.
        lanewise<toInteger<int32_t, float, truncating>>("cvt.rzi.ftz.s32.f32"),
        lanewise<toInteger<int32_t, float, Rounding::Nearest>>("cvt.rni.ftz.s32.f32"),
        lanewise<toInteger<uint32_t, float, truncating>>("cvt.rzi{,.ftz}.u32.f32"),
        lanewise<toInteger<uint32_t, double, truncating>>("cvt.rzi.u32.f64"),
        lanewise<toInteger<int64_t, float, truncating>>("cvt.rzi{,.ftz}.s64.f32"),
        lanewise<toInteger<int64_t, double, truncating>>("cvt.rzi.s64.f64"),
        lanewise<toInteger<uint64_t, double, truncating>>("cvt.rzi.u64.f64"),

        lanewise<convert<double, float>>("cvt.f64.f32"),
        flushing<convert<double, float>>("cvt.ftz.f64.f32"),
        lanewise<convert<float, double>>("cvt.rn.f32.f64"),
        flushing<narrowFlushing>("cvt.rn.ftz.f32.f64"),
        lanewise<saturate>("cvt.sat.f32.f32"),
        flushing<saturate>("cvt.ftz.sat.f32.f32"),
        lanewise<halfToFloat>("cvt.f32.f16"),
        lanewise<floatToHalf>("cvt.rn.f16.f32"),
        lanewise<floatsToPair>("cvt.rn.f16x2.f32"),
    };
    addRoundingToWhole<Rounding::Nearest>(forms, "cvt.rni");
    addRoundingToWhole<Rounding::TowardZero>(forms, "cvt.rzi");
    addRoundingToWhole<Rounding::Down>(forms, "cvt.rmi");
    addRoundingToWhole<Rounding::Up>(forms, "cvt.rpi");
    return forms;
}

} // namespace warpline::ptx::vectorized
