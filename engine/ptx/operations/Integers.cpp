#include "engine/ptx/operations/Arithmetic.h"
#include "engine/ptx/operations/Table.h"

namespace warpline::ptx {
namespace {
namespace integers {

std::uint64_t saturatedIfAsked(const Opcode& opcode, std::uint64_t value)
{
    return opcode.saturates ? clampedTo(opcode.type, value, true) : value;
}

std::uint64_t add(const Opcode& opcode, const LaneValues& in)
{
    return saturatedIfAsked(opcode, in[0] + in[1]);
}

std::uint64_t subtract(const Opcode& opcode, const LaneValues& in)
{
    return saturatedIfAsked(opcode, in[0] - in[1]);
}

std::uint64_t multiply(const Opcode& opcode, const LaneValues& in)
{
    if (!opcode.has("hi"))
        return in[0] * in[1];
    if (opcode.type.bits == 64)
        return upperProduct(in[0], in[1], opcode.type.isSigned());
    return extended((in[0] * in[1]) >> opcode.type.bits, opcode.type);
}

std::uint64_t multiplyAdd(const Opcode& opcode, const LaneValues& in)
{
    return saturatedIfAsked(opcode, multiply(opcode, in) + in[2]);
}

std::uint64_t multiply24(const Opcode& opcode, const LaneValues& in)
{
    const bool isSigned = opcode.type.isSigned();
    const std::uint64_t product = extended(in[0], 24, isSigned) * extended(in[1], 24, isSigned);
    return extended(opcode.has("hi") ? product >> 16 : product, opcode.type);
}

std::uint64_t multiplyAdd24(const Opcode& opcode, const LaneValues& in)
{
    return saturatedIfAsked(opcode, multiply24(opcode, in) + in[2]);
}

std::uint64_t divide(const Opcode& opcode, const LaneValues& in)
{
    return integerQuotient(in[0], in[1], opcode.type.isSigned());
}

std::uint64_t takeRemainder(const Opcode& opcode, const LaneValues& in)
{
    return integerRemainder(in[0], in[1], opcode.type.isSigned());
}

std::uint64_t negate(const Opcode&, const LaneValues& in)
{
    return 0 - in[0];
}

std::uint64_t distance(std::uint64_t a, std::uint64_t b, bool isSigned)
{
    return isLess(a, b, isSigned) ? b - a : a - b;
}

std::uint64_t absolute(const Opcode&, const LaneValues& in)
{
    return distance(in[0], 0, true);
}

std::uint64_t minimum(const Opcode& opcode, const LaneValues& in)
{
    return isLess(in[0], in[1], opcode.type.isSigned()) ? in[0] : in[1];
}

std::uint64_t maximum(const Opcode& opcode, const LaneValues& in)
{
    return isLess(in[0], in[1], opcode.type.isSigned()) ? in[1] : in[0];
}

std::uint64_t addDistance(const Opcode& opcode, const LaneValues& in)
{
    return distance(in[0], in[1], opcode.type.isSigned()) + in[2];
}

std::uint64_t element(std::uint64_t packed, int index, int bits, ValueType type)
{
    return extended(packed >> (index * bits), bits, type.isSigned());
}

/// dp4a multiplies four bytes by four, and dp2a two halves by two bytes.
template <int Count>
std::uint64_t dotProduct(const Opcode& opcode, const LaneValues& in)
{
    const int firstByte = opcode.has("hi") ? 2 : 0;
    std::uint64_t sum = in[2];
    for (int index = 0; index < Count; ++index) {
        sum += element(in[0], index, 32 / Count, opcode.firstType) *
               element(in[1], firstByte + index, 8, opcode.type);
    }
    return sum;
}

/// vabsdiff2 and vabsdiff4 either pack the distances of their elements or add them to the third source.
template <int Count>
std::uint64_t packedDistances(const Opcode& opcode, const LaneValues& in)
{
    constexpr int bits = 32 / Count;
    std::uint64_t packed = 0;
    std::uint64_t sum = in[2];
    for (int index = 0; index < Count; ++index) {
        std::uint64_t part = distance(element(in[0], index, bits, opcode.type),
                                      element(in[1], index, bits, opcode.type), true);
        if (opcode.saturates)
            part = clampedTo({opcode.firstType.kind, bits}, part, false);
        packed |= part << (index * bits);
        sum += part;
    }
    return opcode.has("add") ? sum : packed;
}

std::uint64_t addThree(const Opcode&, const LaneValues& in)
{
    return in[0] + in[1] + in[2];
}

/// Gives the sum and the carry out of it.
LaneValues sumWithCarry(const Opcode& opcode, std::uint64_t a, std::uint64_t b, std::uint64_t carry)
{
    const std::uint64_t mask = lowBits(opcode.type.bits);
    const std::uint64_t sum = (a + b + carry) & mask;
    const bool hasWrapped = sum < (a & mask) || (sum == (a & mask) && carry != 0);
    return {sum, hasWrapped ? 1U : 0U};
}

/// Where a form does not read the carry, that source is 0.
LaneValues addCarrying(const Opcode& opcode, const LaneValues& in)
{
    return sumWithCarry(opcode, in[0], in[1], in[2]);
}

/// A GPU subtracts by adding the complement, so its flag is set where nothing was borrowed.
LaneValues subtractCarrying(const Opcode& opcode, const LaneValues& in)
{
    return sumWithCarry(opcode, in[0], ~in[1], opcode.name == "subc" ? in[2] : 1);
}

LaneValues multiplyAddCarrying(const Opcode& opcode, const LaneValues& in)
{
    return sumWithCarry(opcode, multiply(opcode, in), in[2], in[3]);
}

} // namespace integers
} // namespace

std::vector<Family> integerFamilies()
{
    using namespace integers;
    using enum OperandRole;
    constexpr auto simple = InstructionClass::Integer;
    constexpr auto product = InstructionClass::IntegerMultiply;
    const std::string any = ".{u,s}{16,32,64}";
    const std::string words = ".{u,s}{32,64}";
    const OperandRoles dot{{U32}, {FirstTyped, Typed, U32}};
    return {
        {"add" + any, sameTyped(2), simple, add},
        {"add.sat.s32", sameTyped(2), simple, add},
        {"sub" + any, sameTyped(2), simple, subtract},
        {"sub.sat.s32", sameTyped(2), simple, subtract},
        {"mul.{lo,hi}" + any, sameTyped(2), product, multiply},
        {"mul.wide.{u,s}{16,32}", {{Doubled}, {Typed, Typed}}, product, multiply},
        {"mad.{lo,hi}" + any, sameTyped(3), product, multiplyAdd},
        {"mad.hi.sat.s32", sameTyped(3), product, multiplyAdd},
        {"mad.wide.{u,s}{16,32}", {{Doubled}, {Typed, Typed, Doubled}}, product, multiplyAdd},
        {"mul24.{lo,hi}.{u,s}32", sameTyped(2), product, multiply24},
        {"mad24.{lo,hi}.{u,s}32", sameTyped(3), product, multiplyAdd24},
        {"mad24.hi.sat.s32", sameTyped(3), product, multiplyAdd24},
        {"div" + any, sameTyped(2), InstructionClass::IntegerDivide, divide},
        {"rem" + any, sameTyped(2), InstructionClass::IntegerDivide, takeRemainder},
        {"neg.s{16,32,64}", sameTyped(1), simple, negate},
        {"abs.s{16,32,64}", sameTyped(1), simple, absolute},
        {"min" + any, sameTyped(2), simple, minimum},
        {"max" + any, sameTyped(2), simple, maximum},
        {"sad" + any, sameTyped(3), simple, addDistance},
        {"dp4a.{u,s}32.{u,s}32", dot, product, dotProduct<4>},
        {"dp2a.{lo,hi}.{u,s}32.{u,s}32", dot, product, dotProduct<2>},
        {"vabsdiff2.{u32.u32.u32,s32.s32.s32}{,.sat,.add}", sameTyped(3), simple, packedDistances<2>},
        {"vabsdiff4.{u32.u32.u32,s32.s32.s32}{,.sat,.add}", sameTyped(3), simple, packedDistances<4>},
        {"vadd.s32.s32.s32.add", sameTyped(3), simple, addThree},

        {"add.cc" + words, {{Typed, Carry}, {Typed, Typed}}, simple, addCarrying},
        {"addc" + words, {{Typed}, {Typed, Typed, Carry}}, simple, addCarrying},
        {"addc.cc" + words, {{Typed, Carry}, {Typed, Typed, Carry}}, simple, addCarrying},
        {"sub.cc" + words, {{Typed, Carry}, {Typed, Typed}}, simple, subtractCarrying},
        {"subc" + words, {{Typed}, {Typed, Typed, Carry}}, simple, subtractCarrying},
        {"subc.cc" + words, {{Typed, Carry}, {Typed, Typed, Carry}}, simple, subtractCarrying},
        {"mad.{lo,hi}.cc" + words, {{Typed, Carry}, {Typed, Typed, Typed}}, product, multiplyAddCarrying},
        {"madc.{lo,hi}" + words, {{Typed}, {Typed, Typed, Typed, Carry}}, product, multiplyAddCarrying},
        {"madc.{lo,hi}.cc" + words,
         {{Typed, Carry}, {Typed, Typed, Typed, Carry}},
         product,
         multiplyAddCarrying},
    };
}

} // namespace warpline::ptx
