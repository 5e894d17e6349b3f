#include "engine/ptx/timing/MachineCode.h"

#include "engine/ptx/decode/Kernel.h"
#include "engine/ptx/timing/InstructionCost.h"

#include <algorithm>
#include <set>

namespace warpline::ptx {
namespace {

/// ptxas branches around more instructions than these. An access to device memory counts as several.
constexpr double maxPredicated = 7;
constexpr double globalAccessWeight = 2;

bool startsWithAny(std::string_view opcode, std::initializer_list<std::string_view> starts)
{
    return std::ranges::any_of(starts, [&](std::string_view start) { return opcode.starts_with(start); });
}

bool isIntegerSum(const Instruction& instruction)
{
    const bool isInteger =
        instruction.kind == InstructionClass::Integer || instruction.kind == InstructionClass::WideInteger;
    return isInteger && startsWithAny(instruction.opcode, {"add.", "sub."});
}

/// The class of an instruction's machine code, whatever its neighbours are.
InstructionClass kindAlone(const Kernel& kernel, const Instruction& instruction)
{
    using enum InstructionClass;
    // A comparison can combine its result with a predicate, and a narrow load extends its value itself.
    if (instruction.opcode.ends_with(".pred") ||
        startsWithAny(instruction.opcode, {"bra.uni", "cvt.u32.u8", "cvt.u32.u16"}))
        return Free;
    if (instruction.kind == Integer && startsWithAny(instruction.opcode, {"add.", "sub.", "shl."}))
        return IntegerAdd;
    if (instruction.kind == Conversion &&
        startsWithAny(instruction.opcode, {"cvt.rn.f32.s32", "cvt.rn.f32.u32"}))
        return Integer;
    // A 64-bit literal is too wide to be an operand.
    if (instruction.opcode == "mov.f64" && instruction.reads.empty())
        return WideInteger;
    // A constant at a fixed place is an operand.
    if (instruction.kind == ConstantAccess && instruction.site >= 0 &&
        kernel.sites[instruction.site].addressRegister < 0)
        return Free;
    return instruction.kind;
}

/// A product or a shift becomes part of the sums that use it, which is how addresses are made.
void foldProducts(const Kernel& kernel, const Function& function, std::vector<InstructionClass>& kinds)
{
    std::map<int, int> productsByRegister;
    const int end = kernel.segments[function.endSegment - 1].endInstruction;
    for (int i = kernel.segments[function.firstSegment].firstInstruction; i < end; ++i) {
        const Instruction& instruction = kernel.instructions[i];
        const auto isProduct = [&](int source) { return productsByRegister.contains(source); };
        const auto source = std::ranges::find_if(instruction.reads, isProduct);
        if (source != instruction.reads.end() && isIntegerSum(instruction)) {
            const int product = productsByRegister[*source];
            kinds[product] = InstructionClass::Free;
            if (kernel.instructions[product].kind == InstructionClass::IntegerMultiply)
                kinds[i] = InstructionClass::IntegerMultiply;
        }
        for (const int result : instruction.writes) {
            if (startsWithAny(instruction.opcode, {"mul.wide.", "mul.lo.", "shl."}))
                productsByRegister[result] = i;
            else
                productsByRegister.erase(result);
        }
    }
}

/// Finds the short bodies of `if`, and drops the branches around them.
void predicateShortBodies(const Kernel& kernel, MachineCode& code)
{
    std::set<int> targets;
    for (const Segment& segment : kernel.segments)
        targets.insert(segment.targets.begin(), segment.targets.end());
    for (int index = 1; index < std::ssize(kernel.segments); ++index) {
        const Segment& before = kernel.segments[index - 1];
        const Segment& body = kernel.segments[index];
        const bool isSkipped =
            before.exit == Exit::Branch && before.last.isGuarded && before.targets == std::vector{index + 1};
        if (!isSkipped || body.exit != Exit::Next || targets.contains(index))
            continue;
        double issued = 0;
        for (int i = body.firstInstruction; i < body.endInstruction; ++i)
            issued += code.kinds[i] == InstructionClass::GlobalAccess ? globalAccessWeight
                                                                      : costOf(code.kinds[i]).issued;
        if (issued <= maxPredicated) {
            code.isPredicated[index] = true;
            code.kinds[before.endInstruction - 1] = InstructionClass::Free;
        }
    }
}

bool follows(const Site& site, const Site& previous)
{
    // Offsets wrap around, as addresses do.
    const auto distance =
        static_cast<std::uint64_t>(site.offset) - static_cast<std::uint64_t>(previous.offset);
    return site.width == previous.width && distance == previous.width;
}

class AdjacentLoadFinder {
public:
    AdjacentLoadFinder(const Kernel& kernel, std::vector<AdjacentLoads>& found)
        : m_kernel(kernel), m_found(found)
    {
    }

    void search(int index)
    {
        const Segment& segment = m_kernel.segments[index];
        m_isInLoop = segment.targets == std::vector{index};
        for (int i = segment.firstInstruction; i < segment.endInstruction; ++i) {
            const Instruction& instruction = m_kernel.instructions[i];
            if (instruction.site >= 0 && m_kernel.sites[instruction.site].space == Space::Shared)
                addAccess(instruction.site);
            followAlignment(instruction);
            for (const int result : instruction.writes)
                finish(result);
        }
        finishAll();
    }

private:
    /// ptxas cannot tell how a product of two variables is aligned.
    void followAlignment(const Instruction& instruction)
    {
        const auto isUnknown = [&](int source) { return m_withUnknownAlignment.contains(source); };
        const bool multiplies = (instruction.opcode.starts_with("mul.") && instruction.reads.size() >= 2) ||
                                (instruction.opcode.starts_with("mad.") && instruction.reads.size() >= 3);
        if (multiplies || (instruction.site < 0 && std::ranges::any_of(instruction.reads, isUnknown)))
            m_withUnknownAlignment.insert(instruction.writes.begin(), instruction.writes.end());
    }

    void addAccess(int index)
    {
        const Site& site = m_kernel.sites[index];
        if (site.action != Action::Load || site.isOrdered)
            finishAll();
        else if (site.width >= 4 && !m_withUnknownAlignment.contains(site.addressRegister))
            m_loads[site.addressRegister].emplace(site.offset, index);
    }

    void finish(int addressRegister)
    {
        const auto loads = m_loads.extract(addressRegister);
        if (loads.empty())
            return;
        std::vector<int> run;
        const auto endRun = [&] {
            if (run.size() > 1)
                m_found.push_back({run, m_isInLoop});
            run.clear();
        };
        for (const auto& [offset, index] : loads.mapped()) {
            if (!run.empty() && !follows(m_kernel.sites[index], m_kernel.sites[run.back()]))
                endRun();
            run.push_back(index);
        }
        endRun();
    }

    void finishAll()
    {
        while (!m_loads.empty())
            finish(m_loads.begin()->first);
    }

    const Kernel& m_kernel;
    std::vector<AdjacentLoads>& m_found;
    bool m_isInLoop = false;
    std::set<int> m_withUnknownAlignment;
    /// Sites, by their address register and then their offset.
    std::map<int, std::map<std::int64_t, int>> m_loads;
};

} // namespace

MachineCode machineCodeOf(const Kernel& kernel)
{
    MachineCode code;
    for (const Instruction& instruction : kernel.instructions)
        code.kinds.push_back(kindAlone(kernel, instruction));
    for (const Function& function : kernel.functions) {
        foldProducts(kernel, function, code.kinds);
        AdjacentLoadFinder finder(kernel, code.adjacentLoads);
        for (int index = function.firstSegment; index < function.endSegment; ++index)
            finder.search(index);
    }
    code.isPredicated.resize(kernel.segments.size());
    predicateShortBodies(kernel, code);
    code.delays = delaysOf(kernel, code);
    return code;
}

} // namespace warpline::ptx
