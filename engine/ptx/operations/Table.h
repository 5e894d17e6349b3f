#pragma once

#include "engine/ptx/Operations.h"
#include "engine/ptx/operations/Opcode.h"

#include <array>
#include <span>
#include <variant>

/// The table of instructions that work only on registers. Each has a rule, which says what it does in one
/// lane for any type. The common ones also have a function in vector/, which does a whole warp at once.
namespace warpline::ptx {

/// One lane's sources or results, as bits. Each source is extended to 64 bits as its type says, and each
/// result is cut to its type afterwards.
using LaneValues = std::array<std::uint64_t, 4>;

using Rule = std::uint64_t (*)(const Opcode& opcode, const LaneValues& sources);
using RuleWithResults = LaneValues (*)(const Opcode& opcode, const LaneValues& sources);
/// An instruction in which lanes see each other has a LaneFunction instead of a rule.
using Behavior = std::variant<Rule, RuleWithResults, LaneFunction>;

/// How an operand's type follows from the opcode.
enum class OperandRole : std::uint8_t {
    Typed,      ///< The opcode's last type.
    FirstTyped, ///< Its first type, as for the result of cvt.
    Doubled,    ///< Twice as wide as its last type.
    Piece,      ///< An element of the "{a, b}" that mov packs or unpacks.
    U32,
    Predicate,
    Carry,
    MemberMask,
};

struct OperandRoles {
    std::vector<OperandRole> results;
    std::vector<OperandRole> sources;
};

/// One result and `sources` sources, all of the opcode's type.
OperandRoles sameTyped(int sources);

/// Forms that share their operands and their behavior.
struct Family {
    /// Their opcodes, for expandBraces().
    std::string pattern;
    OperandRoles operands;
    /// It is given for 32 bits. The table changes it for other widths.
    InstructionClass kind = InstructionClass::Integer;
    Behavior behavior;
};

std::vector<Family> integerFamilies();
std::vector<Family> bitFamilies();
std::vector<Family> floatFamilies();
std::vector<Family> comparisonFamilies();
std::vector<Family> conversionFamilies();
std::vector<Family> warpFamilies();

struct Definition {
    /// The opcode in the order of the PTX manual.
    std::string text;
    Opcode opcode;
    /// These include the carry flag.
    std::vector<ValueType> results;
    std::vector<ValueType> sources;
    bool writesCarry = false;
    bool readsCarry = false;
    bool synchronizesWarp = false;
    InstructionClass kind = InstructionClass::Integer;
    Behavior behavior;
    /// The first runs on any processor. The second is null unless the form is common and this processor can
    /// run it.
    LaneFunction portable = nullptr;
    LaneFunction vectorized = nullptr;

    int writtenResults() const { return static_cast<int>(results.size()) - (writesCarry ? 1 : 0); }
    int writtenSources() const { return static_cast<int>(sources.size()) - (readsCarry ? 1 : 0); }
};

/// Every form that findOperation accepts. It looks nowhere else.
std::span<const Definition> allDefinitions();

/// Applies the definition's rule to each active lane.
void applyRule(Operands operands, LaneMask active, const Definition* definition);

} // namespace warpline::ptx
