#include "engine/ptx/operations/Comparisons.h"

#include "engine/ptx/operations/Arithmetic.h"
#include "engine/ptx/operations/Rounding.h"
#include "engine/ptx/operations/Table.h"

#include <cmath>

namespace warpline::ptx {
namespace {
namespace comparisons {

unsigned outcomesOf(const Opcode& opcode)
{
    // Comparisons of unsigned integers have second names.
    static constexpr std::array<std::string_view, 15> unsignedNames{"", "lo", "", "ls", "hi", "", "hs"};
    for (const std::string& modifier : opcode.modifiers) {
        for (unsigned outcomes = 1; outcomes < comparisonNames.size(); ++outcomes) {
            if (modifier == comparisonNames[outcomes] || modifier == unsignedNames[outcomes])
                return outcomes;
        }
    }
    return 0;
}

unsigned outcome(const Opcode& opcode, const LaneValues& in)
{
    if (!opcode.type.isFloat()) {
        if (in[0] == in[1])
            return whenEqual;
        return isLess(in[0], in[1], opcode.type.isSigned()) ? whenLess : whenGreater;
    }
    const double a = decodeFloat(in[0], opcode.type, opcode.flushesSubnormals);
    const double b = decodeFloat(in[1], opcode.type, opcode.flushesSubnormals);
    if (std::isunordered(a, b))
        return whenUnordered;
    if (a == b)
        return whenEqual;
    return a < b ? whenLess : whenGreater;
}

bool holds(const Opcode& opcode, const LaneValues& in)
{
    return (outcomesOf(opcode) & outcome(opcode, in)) != 0;
}

/// Where a form has no third source, it is 0 and changes nothing.
std::uint64_t combined(const Opcode& opcode, std::uint64_t truth, std::uint64_t predicate)
{
    if (opcode.has("and"))
        return truth & predicate;
    if (opcode.has("or"))
        return truth | predicate;
    return truth ^ predicate;
}

/// The second result of setp comes from the opposite of the comparison.
LaneValues setPredicates(const Opcode& opcode, const LaneValues& in)
{
    const std::uint64_t truth = holds(opcode, in) ? 1 : 0;
    return {combined(opcode, truth, in[2]), combined(opcode, truth ^ 1U, in[2])};
}

std::uint64_t setValue(const Opcode& opcode, const LaneValues& in)
{
    if (!holds(opcode, in))
        return 0;
    return opcode.firstType.isFloat() ? roundFloat(1, {opcode.firstType}) : lowBits(64);
}

std::uint64_t selectByPredicate(const Opcode&, const LaneValues& in)
{
    return in[2] != 0 ? in[0] : in[1];
}

std::uint64_t selectBySign(const Opcode& opcode, const LaneValues& in)
{
    return (outcome(opcode, {in[2], 0}) & (whenEqual | whenGreater)) != 0 ? in[0] : in[1];
}

bool hasProperty(const Opcode& opcode, std::uint64_t magnitude)
{
    const std::uint64_t infinity = infinityOf(opcode.type);
    const bool isSubnormal = magnitude != 0 && magnitude <= lowBits(opcode.type.fractionBits);
    if (opcode.has("finite"))
        return magnitude < infinity;
    if (opcode.has("infinite"))
        return magnitude == infinity;
    if (opcode.has("number"))
        return magnitude <= infinity;
    if (opcode.has("notanumber"))
        return magnitude > infinity;
    if (opcode.has("subnormal"))
        return isSubnormal;
    // PTX counts zero as normal.
    return magnitude < infinity && !isSubnormal;
}

std::uint64_t testProperty(const Opcode& opcode, const LaneValues& in)
{
    return hasProperty(opcode, in[0] & ~signBitOf(opcode.type)) ? 1 : 0;
}

/// Adds setp with one result or two, and with or without a predicate to combine them with.
void addSetp(std::vector<Family>& families, const std::string& tests, const std::string& types,
             InstructionClass kind)
{
    using enum OperandRole;
    const std::string plain = "setp" + tests + types;
    const std::string combining = "setp" + tests + ".{and,or,xor}" + types;
    for (const std::size_t count : {1, 2}) {
        const std::vector<OperandRole> results(count, Predicate);
        families.push_back({plain, {results, {Typed, Typed}}, kind, setPredicates});
        families.push_back({combining, {results, {Typed, Typed, Predicate}}, kind, setPredicates});
    }
}

} // namespace comparisons
} // namespace

std::vector<Family> comparisonFamilies()
{
    using namespace comparisons;
    using enum OperandRole;
    constexpr auto integer = InstructionClass::Integer;
    constexpr auto floating = InstructionClass::Float;
    const std::string ordered = ".{eq,ne,lt,le,gt,ge}";
    const std::string any = ".{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";
    const OperandRoles set{{FirstTyped}, {Typed, Typed}};
    const OperandRoles selection{{Typed}, {Typed, Typed, Predicate}};
    const OperandRoles bySign{{FirstTyped}, {FirstTyped, FirstTyped, Typed}};
    std::vector<Family> families{
        {"setp" + any + "{,.ftz}.f16", {{Predicate}, {Typed, Typed}}, floating, setPredicates},
        {"setp" + any + "{,.ftz}.f16x2", {{Predicate, Predicate}, {Typed, Typed}}, floating, setPredicates},
        {"set" + ordered + ".{u32,s32,f32}.{u,s}{16,32,64}", set, integer, setValue},
        {"set" + any + "{,.ftz}.{u32,s32,f32}.f32", set, floating, setValue},
        {"set" + any + ".{u32,s32,f32}.f64", set, floating, setValue},
        {"set" + any + ".{f16.f16,u16.f16,u32.f16,f16x2.f16x2,u32.f16x2}", set, floating, setValue},
        {"selp.{b,u,s}{16,32,64}", selection, integer, selectByPredicate},
        {"selp.f{32,64}", selection, integer, selectByPredicate},
        {"slct.{b,u,s}{16,32,64}.{s32,f32}", bySign, integer, selectBySign},
        {"slct.f{32,64}.{s32,f32}", bySign, integer, selectBySign},
        {"slct.ftz.{b,u,s,f}{32,64}.f32", bySign, integer, selectBySign},
        {"testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64}",
         {{Predicate}, {Typed}},
         floating,
         testProperty},
    };
    addSetp(families, ".{eq,ne}", ".b{16,32,64}", integer);
    addSetp(families, ordered, ".{u,s}{16,32,64}", integer);
    addSetp(families, ".{lo,ls,hi,hs}", ".u{16,32,64}", integer);
    addSetp(families, any, "{.f32,.ftz.f32,.f64}", floating);
    return families;
}

} // namespace warpline::ptx
