#include "engine/ptx/operations/Arithmetic.h"
#include "engine/ptx/operations/Lanes.h"
#include "engine/ptx/operations/Table.h"

#include <bit>

namespace warpline::ptx {
namespace {
namespace across {

using Words = std::array<std::uint32_t, lanesOfOperand>;

const std::uint32_t* wordsOf(const void* operand)
{
    return static_cast<const std::uint32_t*>(operand);
}

enum class ShuffleMode : std::uint8_t { Up, Down, Butterfly, Index };

/// Gives the lane to read, or a negative number where that is out of range. `control` has the last lane of a
/// segment in its first byte, and the bits that number the segments in its second.
template <ShuffleMode Mode>
int shuffleSource(int lane, std::uint32_t argument, std::uint32_t control)
{
    const int offset = static_cast<int>(argument % 32);
    const int segmentBits = static_cast<int>((control >> 8) % 32);
    const int bound = (lane & segmentBits) | (static_cast<int>(control % 32) & ~segmentBits);
    if (Mode == ShuffleMode::Up)
        return lane - offset >= bound ? lane - offset : -1;
    int source = (lane & segmentBits) | (offset & ~segmentBits);
    if (Mode == ShuffleMode::Down)
        source = lane + offset;
    if (Mode == ShuffleMode::Butterfly)
        source = lane ^ offset;
    return source <= bound ? source : -1;
}

template <ShuffleMode Mode>
void shuffle(Operands operands, LaneMask active, const Definition* definition)
{
    const Operands sources = operands.after(definition->results.size());
    const std::uint32_t* arguments = wordsOf(sources[1]);
    const std::uint32_t* controls = wordsOf(sources[2]);
    // PTX does not say what a lane that takes no part gives. On a GPU it is 0.
    Words values{};
    for (unsigned lane = 0; lane < lanesOfOperand; ++lane)
        values[lane] = hasLane(active, lane) ? wordsOf(sources[0])[lane] : 0;

    auto* result = static_cast<std::uint32_t*>(operands[0]);
    LaneMask inRange = 0;
    for (int lane = 0; lane < static_cast<int>(lanesOfOperand); ++lane) {
        const int source = shuffleSource<Mode>(lane, arguments[lane], controls[lane]);
        result[lane] = values[source < 0 ? lane : source];
        inRange |= (source < 0 ? 0U : 1U) << lane;
    }
    if (definition->results.size() == 2)
        *static_cast<LaneMask*>(operands[1]) = inRange;
}

/// The lanes that named each other in their member masks, and what each lane of the warp brings.
struct LaneGroup {
    LaneMask members = 0;
    std::array<std::uint64_t, lanesOfOperand> values{};

    LaneMask membersWith(std::uint64_t value) const
    {
        LaneMask found = 0;
        for (unsigned lane = 0; lane < lanesOfOperand; ++lane)
            found |= (values[lane] == value ? 1U : 0U) << lane;
        return found & members;
    }
};

/// `own` is the value of the lane that asks.
using GroupRule = LaneValues (*)(const Opcode& opcode, const LaneGroup& group, std::uint64_t own);

/// Unless `IsPerLane`, all lanes of a group get the same results, which are worked out once.
template <GroupRule Apply, bool IsPerLane = false>
void inGroups(Operands operands, LaneMask active, const Definition* definition)
{
    const Operands sources = operands.after(definition->results.size());
    LaneGroup group;
    for (unsigned lane = 0; lane < lanesOfOperand; ++lane)
        group.values[lane] = readLane(sources[0], definition->sources[0], lane);

    LaneValues results{};
    for (LaneMask waiting = active; waiting != 0; waiting &= waiting - 1) {
        const unsigned lane = std::countr_zero(waiting);
        const LaneMask members = (wordsOf(sources[1])[lane] | (1U << lane)) & active;
        if (IsPerLane || members != group.members) {
            group.members = members;
            results = Apply(definition->opcode, group, group.values[lane]);
        }
        for (std::size_t index = 0; index < definition->results.size(); ++index)
            writeLane(operands[index], definition->results[index], lane, results[index]);
    }
}

LaneValues ballot(const Opcode&, const LaneGroup& group, std::uint64_t)
{
    return {group.membersWith(1)};
}

LaneValues vote(const Opcode& opcode, const LaneGroup& group, std::uint64_t)
{
    const LaneMask ayes = group.membersWith(1);
    bool isCarried = ayes == group.members;
    if (opcode.has("any"))
        isCarried = ayes != 0;
    if (opcode.has("uni"))
        isCarried = ayes == 0 || ayes == group.members;
    return {isCarried ? 1U : 0U};
}

LaneValues matchAny(const Opcode&, const LaneGroup& group, std::uint64_t own)
{
    return {group.membersWith(own)};
}

LaneValues matchAll(const Opcode&, const LaneGroup& group, std::uint64_t own)
{
    if (group.membersWith(own) != group.members)
        return {0, 0};
    return {group.members, 1};
}

/// redux folds the members' values as the atomic of the same name would.
LaneValues reduce(const Opcode& opcode, const LaneGroup& group, std::uint64_t)
{
    const std::string& operation = opcode.modifiers[opcode.modifiers[0] == "sync" ? 1 : 0];
    const std::string_view text = opcode.normalForm;
    const AtomicFunction fold = findAtomic(operation, text.substr(text.rfind('.') + 1), true);
    std::uint64_t total = group.values[std::countr_zero(group.members)];
    for (LaneMask rest = group.members & (group.members - 1); rest != 0; rest &= rest - 1)
        total = fold(total, group.values[std::countr_zero(rest)], 0);
    return {total};
}

void activeMask(Operands operands, LaneMask active, const Definition*)
{
    std::fill_n(static_cast<std::uint32_t*>(operands[0]), lanesOfOperand, active);
}

} // namespace across
} // namespace

std::vector<Family> warpFamilies()
{
    using namespace across;
    using enum OperandRole;
    constexpr auto simple = InstructionClass::Integer;
    constexpr auto exchange = InstructionClass::Shuffle;
    const OperandRoles match{{U32}, {Typed, MemberMask}};
    std::vector<Family> families{
        {"activemask.b32", sameTyped(0), simple, activeMask},
        {"vote.sync.{all,any,uni}.pred", {{Predicate}, {Predicate, MemberMask}}, simple, inGroups<vote>},
        {"vote.sync.ballot.b32", {{U32}, {Predicate, MemberMask}}, simple, inGroups<ballot>},
        {"match.any.sync.b{32,64}", match, exchange, inGroups<matchAny, true>},
        {"match.all.sync.b{32,64}", match, exchange, inGroups<matchAll>},
        {"match.all.sync.b{32,64}", {{U32, Predicate}, match.sources}, exchange, inGroups<matchAll>},
        {"redux.sync.{add,min,max}.{u,s}32", {{Typed}, match.sources}, exchange, inGroups<reduce>},
        {"redux.sync.{and,or,xor}.b32", {{Typed}, match.sources}, exchange, inGroups<reduce>},
    };
    for (const std::vector<OperandRole>& results : {std::vector{Typed}, std::vector{Typed, Predicate}}) {
        const OperandRoles roles{results, {Typed, U32, U32, MemberMask}};
        families.push_back({"shfl.sync.up.b32", roles, exchange, shuffle<ShuffleMode::Up>});
        families.push_back({"shfl.sync.down.b32", roles, exchange, shuffle<ShuffleMode::Down>});
        families.push_back({"shfl.sync.bfly.b32", roles, exchange, shuffle<ShuffleMode::Butterfly>});
        families.push_back({"shfl.sync.idx.b32", roles, exchange, shuffle<ShuffleMode::Index>});
    }
    return families;
}

} // namespace warpline::ptx
