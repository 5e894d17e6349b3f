#include "engine/ptx/operations/Arithmetic.h"
#include "engine/ptx/operations/Table.h"

#include <bit>
#include <cstdlib>

namespace warpline::ptx {
namespace {
namespace bitwise {

constexpr std::uint64_t noPosition = 0xFFFFFFFF;

std::uint64_t both(const Opcode&, const LaneValues& in)
{
    return in[0] & in[1];
}

std::uint64_t either(const Opcode&, const LaneValues& in)
{
    return in[0] | in[1];
}

std::uint64_t different(const Opcode&, const LaneValues& in)
{
    return in[0] ^ in[1];
}

std::uint64_t invert(const Opcode&, const LaneValues& in)
{
    return ~in[0];
}

std::uint64_t isZero(const Opcode&, const LaneValues& in)
{
    return in[0] == 0 ? 1 : 0;
}

/// The fourth source of lop3 is the truth table of a function of the other three.
std::uint64_t lookUp(const Opcode&, const LaneValues& in)
{
    std::uint64_t result = 0;
    for (unsigned row = 0; row < 8; ++row) {
        const auto matching = [&](int source, unsigned bit) {
            return (row & bit) != 0 ? in[source] : ~in[source];
        };
        if (((in[3] >> row) & 1U) != 0)
            result |= matching(0, 4) & matching(1, 2) & matching(2, 1);
    }
    return result;
}

std::uint64_t shiftedLeft(std::uint64_t value, std::uint64_t count)
{
    return count < 64 ? value << count : 0;
}

std::uint64_t shiftedRight(std::uint64_t value, std::uint64_t count, bool isSigned)
{
    if (isSigned)
        return asSigned(value) >> std::min<std::uint64_t>(count, 63);
    return count < 64 ? value >> count : 0;
}

std::uint64_t shiftLeft(const Opcode&, const LaneValues& in)
{
    return shiftedLeft(in[0], in[1]);
}

std::uint64_t shiftRight(const Opcode& opcode, const LaneValues& in)
{
    return shiftedRight(in[0], in[1], opcode.type.isSigned());
}

std::uint64_t shiftLeftAndAdd(const Opcode& opcode, const LaneValues& in)
{
    return shiftLeft(opcode, in) + in[2];
}

std::uint64_t shiftRightAndAdd(const Opcode& opcode, const LaneValues& in)
{
    return shiftRight(opcode, in) + in[2];
}

/// Applies .clamp or .wrap to a count of bits.
std::uint64_t limited(const Opcode& opcode, std::uint64_t count)
{
    return opcode.has("clamp") ? std::min<std::uint64_t>(count, 32) : count % 32;
}

std::uint64_t funnelShift(const Opcode& opcode, const LaneValues& in)
{
    const std::uint64_t pair = (in[1] << 32) | in[0];
    const std::uint64_t count = limited(opcode, in[2]);
    return opcode.has("l") ? pair >> (32 - count) : pair >> count;
}

std::uint64_t countOnes(const Opcode&, const LaneValues& in)
{
    return std::popcount(in[0]);
}

std::uint64_t countLeadingZeros(const Opcode& opcode, const LaneValues& in)
{
    return opcode.type.bits - std::bit_width(in[0]);
}

std::uint64_t reverseBits(const Opcode& opcode, const LaneValues& in)
{
    std::uint64_t result = 0;
    for (int bit = 0; bit < opcode.type.bits; ++bit)
        result = (result << 1) | ((in[0] >> bit) & 1U);
    return result;
}

/// bfind gives the highest bit that is not a sign bit.
std::uint64_t findHighest(const Opcode& opcode, const LaneValues& in)
{
    const std::uint64_t value = isLess(in[0], 0, opcode.type.isSigned()) ? ~in[0] : in[0];
    if (value == 0)
        return noPosition;
    const std::uint64_t width = std::bit_width(value);
    return opcode.has("shiftamt") ? opcode.type.bits - width : width - 1;
}

/// fns counts set bits from a base, upward or downward as the sign of its third source says.
std::uint64_t findNthOne(const Opcode&, const LaneValues& in)
{
    const std::int64_t offset = static_cast<std::int32_t>(in[2]);
    if (offset == 0)
        return (shiftedRight(in[0], in[1], false) & 1U) != 0 ? in[1] : noPosition;
    const std::int64_t step = offset > 0 ? 1 : -1;
    std::int64_t remaining = std::abs(offset);
    for (std::int64_t position = asSigned(in[1]); position >= 0 && position < 32; position += step) {
        remaining -= asSigned((in[0] >> position) & 1U);
        if (remaining == 0)
            return position;
    }
    return noPosition;
}

/// The manual says that only the lowest byte of a position or length counts. For 64 bits, a GPU reads it all.
std::uint64_t fieldArgument(const Opcode& opcode, std::uint64_t source)
{
    return opcode.type.bits == 64 ? source : source % 256;
}

std::uint64_t extractField(const Opcode& opcode, const LaneValues& in)
{
    const bool isSigned = opcode.type.isSigned();
    const auto length = static_cast<int>(std::min<std::uint64_t>(fieldArgument(opcode, in[2]), 64));
    if (length == 0)
        return 0;
    return extended(shiftedRight(in[0], fieldArgument(opcode, in[1]), isSigned), length, isSigned);
}

std::uint64_t insertField(const Opcode& opcode, const LaneValues& in)
{
    const std::uint64_t position = fieldArgument(opcode, in[2]);
    const std::uint64_t field = shiftedLeft(lowBits(fieldArgument(opcode, in[3])), position);
    return (in[1] & ~field) | (shiftedLeft(in[0], position) & field);
}

std::uint64_t makeMask(const Opcode& opcode, const LaneValues& in)
{
    return lowBits(limited(opcode, in[1])) << limited(opcode, in[0]);
}

std::uint64_t extendField(const Opcode& opcode, const LaneValues& in)
{
    const int length = static_cast<int>(limited(opcode, in[1]));
    return length == 0 ? 0 : extended(in[0], length, opcode.type.isSigned());
}

/// Each mode of prmt stands for four selectors, of which the third source picks one.
std::uint64_t permute(const Opcode& opcode, const LaneValues& in)
{
    static constexpr auto modes = std::to_array<std::pair<std::string_view, std::array<std::uint32_t, 4>>>({
        {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}},
        {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
        {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}},
        {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
        {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}},
        {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}},
    });
    for (const auto& [mode, selectors] : modes) {
        if (opcode.has(mode))
            return permutedBytes(in[0], in[1], selectors[in[2] % 4]);
    }
    return permutedBytes(in[0], in[1], in[2]);
}

} // namespace bitwise
} // namespace

std::vector<Family> bitFamilies()
{
    using namespace bitwise;
    using enum OperandRole;
    constexpr auto simple = InstructionClass::Integer;
    // A GPU counts and reverses bits at the rate of its special functions.
    constexpr auto slow = InstructionClass::SpecialFunction;
    const OperandRoles shift{{Typed}, {Typed, U32}};
    const OperandRoles count{{U32}, {Typed}};
    return {
        {"and.{pred,b16,b32,b64}", sameTyped(2), simple, both},
        {"or.{pred,b16,b32,b64}", sameTyped(2), simple, either},
        {"xor.{pred,b16,b32,b64}", sameTyped(2), simple, different},
        {"not.{pred,b16,b32,b64}", sameTyped(1), simple, invert},
        {"cnot.b{16,32,64}", sameTyped(1), simple, isZero},
        {"lop3.b32", sameTyped(4), simple, lookUp},
        {"shl.b{16,32,64}", shift, simple, shiftLeft},
        {"shr.{b,u,s}{16,32,64}", shift, simple, shiftRight},
        {"vshl.u32.u32.u32.clamp.add", sameTyped(3), simple, shiftLeftAndAdd},
        {"vshr.u32.u32.u32.clamp.add", sameTyped(3), simple, shiftRightAndAdd},
        {"shf.{l,r}.{clamp,wrap}.b32", sameTyped(3), simple, funnelShift},
        {"popc.b{32,64}", count, slow, countOnes},
        {"clz.b{32,64}", count, slow, countLeadingZeros},
        {"brev.b{32,64}", sameTyped(1), slow, reverseBits},
        {"bfind{,.shiftamt}.{u,s}{32,64}", count, slow, findHighest},
        {"fns.b32", sameTyped(3), slow, findNthOne},
        {"bfe.{u,s}{32,64}", {{Typed}, {Typed, U32, U32}}, simple, extractField},
        {"bfi.b{32,64}", {{Typed}, {Typed, Typed, U32, U32}}, simple, insertField},
        {"bmsk.{clamp,wrap}.b32", sameTyped(2), simple, makeMask},
        {"szext.{clamp,wrap}.{u,s}32", shift, simple, extendField},
        {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", sameTyped(3), simple, permute},
    };
}

} // namespace warpline::ptx
