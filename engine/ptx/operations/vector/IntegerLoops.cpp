#include "engine/ptx/operations/Arithmetic.h"
#include "engine/ptx/operations/vector/Loops.h"

#include <functional>

namespace warpline::ptx::vectorized {
namespace {
namespace integers {

using std::int16_t, std::int32_t, std::int64_t, std::uint16_t, std::uint32_t, std::uint64_t;

template <typename T, typename Operator>
T binary(T a, T b)
{
    return Operator()(a, b);
}

template <typename T, typename Operator>
T unary(T a)
{
    return Operator()(a);
}

/// A predicate's lanes are the bits of one word.
template <typename Operator>
void combinePredicates(Operands operands, LaneMask, const Definition*)
{
    *static_cast<LaneMask*>(operands[0]) =
        Operator()(*static_cast<const LaneMask*>(operands[1]), *static_cast<const LaneMask*>(operands[2]));
}

template <LaneMask Inverted>
void copyPredicate(Operands operands, LaneMask, const Definition*)
{
    *static_cast<LaneMask*>(operands[0]) = *static_cast<const LaneMask*>(operands[1]) ^ Inverted;
}

template <typename T>
T multiplyAdd(T a, T b, T c)
{
    return a * b + c;
}

template <typename T, typename Wider>
Wider multiplyWide(T a, T b)
{
    return static_cast<Wider>(a) * static_cast<Wider>(b);
}

template <typename T, typename Wider>
uint64_t multiplyAddWide(T a, T b, uint64_t c)
{
    return static_cast<uint64_t>(multiplyWide<T, Wider>(a, b)) + c;
}

template <typename T, typename Wider>
T multiplyHigh(T a, T b)
{
    return static_cast<T>(multiplyWide<T, Wider>(a, b) >> (8 * sizeof(T)));
}

template <bool IsSigned>
uint64_t multiplyHigh64(uint64_t a, uint64_t b)
{
    return upperProduct(a, b, IsSigned);
}

template <typename T>
uint32_t multiply24(uint32_t a, uint32_t b)
{
    return static_cast<uint32_t>(static_cast<T>(a << 8) >> 8) *
           static_cast<uint32_t>(static_cast<T>(b << 8) >> 8);
}

/// Processors have no vector division of integers, but that of doubles is exact enough. They convert only
/// signed integers, so the numbers are moved into that range and back.
uint32_t divideUnsigned(uint32_t a, uint32_t b)
{
    constexpr uint32_t middle = 0x80000000;
    const auto exactly = [](uint32_t value) { return static_cast<int32_t>(value - middle) + 0x1p31; };
    const uint32_t ifByZero = b == 0 ? ~0U : 0;
    const double quotient = std::floor(exactly(a) / exactly(b - ifByZero));
    return (static_cast<uint32_t>(static_cast<int32_t>(quotient - 0x1p31)) + middle) | ifByZero;
}

uint32_t divideSigned(int32_t a, int32_t b)
{
    const int32_t ifByZero = b == 0 ? -1 : 0;
    const double quotient = static_cast<double>(a) / static_cast<double>(b - ifByZero);
    // The smallest number divided by -1 wraps around to itself.
    return static_cast<int32_t>(quotient < 0x1p31 ? quotient : -0x1p31) | ifByZero;
}

template <typename T, auto Divide>
uint32_t remainderOf(T a, T b)
{
    const uint32_t ifByZero = b == 0 ? ~0U : 0;
    return (static_cast<uint32_t>(a) - Divide(a, b) * static_cast<uint32_t>(b)) | ifByZero;
}

template <bool IsSigned, auto Function>
uint64_t divide64(uint64_t a, uint64_t b)
{
    return Function(a, b, IsSigned);
}

template <typename T>
Stored<T> absolute(T a)
{
    const auto bits = static_cast<Stored<T>>(a);
    return a < 0 ? 0 - bits : bits;
}

template <typename T>
T minimum(T a, T b)
{
    return a < b ? a : b;
}

template <typename T>
T maximum(T a, T b)
{
    return a < b ? b : a;
}

template <typename T>
T shiftLeft(T a, uint32_t count)
{
    constexpr T bits = 8 * sizeof(T);
    const T wideCount = count;
    return (a << (wideCount % bits)) & (wideCount < bits ? ~T{0} : 0);
}

template <typename T>
Stored<T> shiftRight(T a, uint32_t count)
{
    using Bits = Stored<T>;
    constexpr Bits bits = 8 * sizeof(Bits);
    const Bits wideCount = count;
    if constexpr (std::is_signed_v<T>)
        return static_cast<std::make_signed_t<Bits>>(a) >> minimum<Bits>(wideCount, bits - 1);
    else
        return (static_cast<Bits>(a) >> (wideCount % bits)) & (wideCount < bits ? ~Bits{0} : 0);
}

uint32_t funnelLeft(uint32_t low, uint32_t high, uint32_t count)
{
    return (high << (count % 32)) | (low >> 1 >> (31 - count % 32));
}

uint32_t funnelRight(uint32_t low, uint32_t high, uint32_t count)
{
    return (low >> (count % 32)) | (high << 1 << (31 - count % 32));
}

uint32_t fieldOfLength(uint32_t length)
{
    return ~shiftLeft(~0U, length % 256);
}

uint32_t extractField(uint32_t a, uint32_t position, uint32_t length)
{
    return shiftRight(a, position % 256) & fieldOfLength(length);
}

template <typename T>
T insertField(T a, T b, uint32_t position, uint32_t length)
{
    if constexpr (sizeof(T) == 4) {
        position %= 256;
        length %= 256;
    }
    const T ones = std::numeric_limits<T>::max();
    const T field = shiftLeft<T>(~shiftLeft(ones, length), position);
    return (b & ~field) | (shiftLeft(a, position) & field);
}

template <typename T>
uint32_t countOnes(T a)
{
    return std::popcount(a);
}

template <typename T>
uint32_t countLeadingZeros(T a)
{
    return std::countl_zero(a);
}

uint32_t reverseBits(uint32_t a)
{
    a = ((a >> 1) & 0x55555555U) | ((a & 0x55555555U) << 1);
    a = ((a >> 2) & 0x33333333U) | ((a & 0x33333333U) << 2);
    a = ((a >> 4) & 0x0F0F0F0FU) | ((a & 0x0F0F0F0FU) << 4);
    a = ((a >> 8) & 0x00FF00FFU) | ((a & 0x00FF00FFU) << 8);
    return (a >> 16) | (a << 16);
}

} // namespace integers
} // namespace

Forms integerForms()
{
    using namespace integers;
    // The upper bits of a 16-bit value may hold anything, so many such forms share the loop for 32 bits.
    return {
        {"mov.pred", 1, 1, copyPredicate<0>},
        {"not.pred", 1, 1, copyPredicate<~LaneMask{0}>},
        {"and.pred", 1, 2, combinePredicates<std::bit_and<>>},
        {"or.pred", 1, 2, combinePredicates<std::bit_or<>>},
        {"xor.pred", 1, 2, combinePredicates<std::bit_xor<>>},
        lanewise<binary<uint32_t, std::plus<>>>("add.{u,s}{16,32}"),
        lanewise<binary<uint64_t, std::plus<>>>("add.{u,s}64"),
        lanewise<binary<uint32_t, std::minus<>>>("sub.{u,s}{16,32}"),
        lanewise<binary<uint64_t, std::minus<>>>("sub.{u,s}64"),
        lanewise<binary<uint32_t, std::multiplies<>>>("mul.lo.{u,s}{16,32}"),
        lanewise<binary<uint64_t, std::multiplies<>>>("mul.lo.{u,s}64"),
        lanewise<binary<uint32_t, std::bit_and<>>>("and.b{16,32}"),
        lanewise<binary<uint64_t, std::bit_and<>>>("and.b64"),
        lanewise<binary<uint32_t, std::bit_or<>>>("or.b{16,32}"),
        lanewise<binary<uint64_t, std::bit_or<>>>("or.b64"),
        lanewise<binary<uint32_t, std::bit_xor<>>>("xor.b{16,32}"),
        lanewise<binary<uint64_t, std::bit_xor<>>>("xor.b64"),
        lanewise<unary<uint32_t, std::bit_not<>>>("not.b{16,32}"),
        lanewise<unary<uint64_t, std::bit_not<>>>("not.b64"),
        lanewise<unary<uint32_t, std::negate<>>>("neg.s{16,32}"),
        lanewise<unary<uint64_t, std::negate<>>>("neg.s64"),
        lanewise<multiplyAdd<uint32_t>>("mad.lo.{u,s}{16,32}"),
        lanewise<multiplyAdd<uint64_t>>("mad.lo.{u,s}64"),
        lanewise<multiplyWide<uint16_t, uint32_t>>("mul.wide.u16"),
        lanewise<multiplyWide<int16_t, int32_t>>("mul.wide.s16"),
        lanewise<multiplyWide<uint32_t, uint64_t>>("mul.wide.u32"),
        lanewise<multiplyWide<int32_t, int64_t>>("mul.wide.s32"),
        lanewise<multiplyAddWide<uint32_t, uint64_t>>("mad.wide.u32"),
        lanewise<multiplyAddWide<int32_t, int64_t>>("mad.wide.s32"),
        lanewise<multiplyHigh<uint32_t, uint64_t>>("mul.hi.u32"),
        lanewise<multiplyHigh<int32_t, int64_t>>("mul.hi.s32"),
        lanewise<multiplyHigh64<false>>("mul.hi.u64"),
        lanewise<multiplyHigh64<true>>("mul.hi.s64"),
        lanewise<multiply24<uint32_t>>("mul24.lo.u32"),
        lanewise<multiply24<int32_t>>("mul24.lo.s32"),
        lanewise<divideUnsigned>("div.u32"),
        lanewise<divideSigned>("div.s32"),
        lanewise<remainderOf<uint32_t, divideUnsigned>>("rem.u32"),
        lanewise<remainderOf<int32_t, divideSigned>>("rem.s32"),
        lanewise<divide64<false, integerQuotient>>("div.u64"),
        lanewise<divide64<true, integerQuotient>>("div.s64"),
        lanewise<divide64<false, integerRemainder>>("rem.u64"),
        lanewise<divide64<true, integerRemainder>>("rem.s64"),
        lanewise<absolute<int32_t>>("abs.s32"),
        lanewise<absolute<int64_t>>("abs.s64"),
        lanewise<minimum<uint16_t>>("min.u16"),
        lanewise<minimum<int16_t>>("min.s16"),
        lanewise<minimum<uint32_t>>("min.u32"),
        lanewise<minimum<int32_t>>("min.s32"),
        lanewise<minimum<uint64_t>>("min.u64"),
        lanewise<minimum<int64_t>>("min.s64"),
        lanewise<maximum<uint16_t>>("max.u16"),
        lanewise<maximum<int16_t>>("max.s16"),
        lanewise<maximum<uint32_t>>("max.u32"),
        lanewise<maximum<int32_t>>("max.s32"),
        lanewise<maximum<uint64_t>>("max.u64"),
        lanewise<maximum<int64_t>>("max.s64"),
        lanewise<shiftLeft<uint32_t>>("shl.b{16,32}"),
        lanewise<shiftLeft<uint64_t>>("shl.b64"),
        lanewise<shiftRight<uint16_t>>("shr.{b,u}16"),
        lanewise<shiftRight<int16_t>>("shr.s16"),
        lanewise<shiftRight<uint32_t>>("shr.{b,u}32"),
        lanewise<shiftRight<int32_t>>("shr.s32"),
        lanewise<shiftRight<uint64_t>>("shr.{b,u}64"),
        lanewise<shiftRight<int64_t>>("shr.s64"),
        lanewise<funnelLeft>("shf.l.wrap.b32"),
        lanewise<funnelRight>("shf.r.wrap.b32"),
        lanewise<extractField>("bfe.u32"),
        lanewise<insertField<uint32_t>>("bfi.b32"),
        lanewise<insertField<uint64_t>>("bfi.b64"),
        lanewise<permutedBytes>("prmt.b32"),
        lanewise<countOnes<uint32_t>>("popc.b32"),
        lanewise<countOnes<uint64_t>>("popc.b64"),
        lanewise<countLeadingZeros<uint32_t>>("clz.b32"),
        lanewise<countLeadingZeros<uint64_t>>("clz.b64"),
        lanewise<reverseBits>("brev.b32"),
    };
}

} // namespace warpline::ptx::vectorized
