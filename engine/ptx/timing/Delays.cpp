#include "engine/base/Text.h"
#include "engine/ptx/decode/Kernel.h"
#include "engine/ptx/timing/InstructionCost.h"

#include <algorithm>
#include <set>

namespace warpline::ptx {
namespace {

/// To spare registers, ptxas moves an instruction ahead of only so many others, integer arithmetic aside.
constexpr std::size_t reorderWindow = 32;
/// A branch reads its predicate this much later than other instructions could.
constexpr double predicateLatency = 9;
/// ptxas unrolls a simple loop further, until it has this many loads or instructions.
constexpr double maxUnrolledLoads = 16;
constexpr double maxUnrolledInstructions = 80;
/// NVVM has unrolled such a loop this often already.
constexpr double firstUnrolling = 4;

Delay later(const Delay& one, const Delay& other)
{
    return {std::max(one.cycles, other.cycles), std::max(one.loadWaits, other.loadWaits)};
}

/// Its machine code has a branch to a slow path, so nothing moves across it.
bool hasSlowPath(InstructionClass kind)
{
    using enum InstructionClass;
    return kind == FloatDivide || kind == DoubleDivide || kind == WideIntegerDivide;
}

bool isIntegerArithmetic(InstructionClass kind)
{
    using enum InstructionClass;
    return kind == Integer || kind == IntegerAdd || kind == IntegerMultiply || kind == WideInteger;
}

/// Follows one warp through instructions that have no branch between them.
class WarpSchedule {
public:
    explicit WarpSchedule(const Kernel& kernel) : m_kernel(kernel) {}

    void add(const Instruction& instruction, InstructionClass kind)
    {
        Delay start = earliestStart(instruction, kind);
        if (kind == InstructionClass::Free)
            return write(instruction, start);
        if (instruction.site >= 0)
            start = orderAccess(instruction, start);
        if (kind == InstructionClass::Branch && !instruction.reads.empty())
            start.cycles += predicateLatency;
        if (kind == InstructionClass::Branch || kind == InstructionClass::Barrier || hasSlowPath(kind))
            start = later(start, m_issued);

        const InstructionCost cost = costOf(kind);
        Delay end = start;
        if (waitsForResult(instruction))
            end.cycles += cost.latency;
        if (waitsForResult(instruction) &&
            (kind == InstructionClass::GlobalAccess || kind == InstructionClass::GlobalAtomic))
            ++end.loadWaits;
        write(instruction, end);
        m_issued = later(start, m_issued);
        ++m_issued.cycles;
        ++m_instructions;
        if (!isIntegerArithmetic(kind))
            m_starts.push_back(m_issued);
        m_end = later(m_end, end);
        if (hasSlowPath(kind))
            m_floor = end;
    }

    Delay total(bool isLoop) const
    {
        const Delay delay = later(m_end, m_issued);
        if (!isLoop || m_writesMemory || m_followsPointers || m_loads < firstUnrolling || m_floor.cycles > 0)
            return delay;
        const double unrolling =
            std::max(std::min(maxUnrolledLoads / m_loads, maxUnrolledInstructions / m_instructions), 1.0);
        return {m_instructions + (delay.cycles - m_instructions) / unrolling, delay.loadWaits / unrolling};
    }

private:
    Delay earliestStart(const Instruction& instruction, InstructionClass kind) const
    {
        Delay start = m_floor;
        for (const int source : instruction.reads) {
            if (const auto found = m_ready.find(source); found != m_ready.end())
                start = later(start, found->second);
        }
        if (kind != InstructionClass::Free && m_starts.size() >= reorderWindow)
            start = later(start, m_starts[m_starts.size() - reorderWindow]);
        return start;
    }

    bool waitsForResult(const Instruction& instruction) const
    {
        if (instruction.site < 0)
            return true;
        const Site& site = m_kernel.sites[instruction.site];
        return site.action == Action::Load || site.polls;
    }

    /// A load cannot pass a store that may be to the same place.
    Delay orderAccess(const Instruction& instruction, const Delay& start)
    {
        const Site& site = m_kernel.sites[instruction.site];
        Delay& lastStore = m_lastStores[site.space];
        if (site.action != Action::Load) {
            m_writesMemory = true;
            lastStore = later(lastStore, start);
            return lastStore;
        }
        ++m_loads;
        m_followsPointers = m_followsPointers || m_loaded.contains(site.addressRegister);
        return contains(instruction.opcode, ".nc.") ? start : later(start, lastStore);
    }

    void write(const Instruction& instruction, const Delay& ready)
    {
        for (const int result : instruction.writes)
            m_ready[result] = ready;
        const auto isLoaded = [&](int source) { return m_loaded.contains(source); };
        if (instruction.site >= 0 || std::ranges::any_of(instruction.reads, isLoaded))
            m_loaded.insert(instruction.writes.begin(), instruction.writes.end());
    }

    const Kernel& m_kernel;
    /// By register.
    std::map<int, Delay> m_ready;
    /// The registers whose values depend on a load.
    std::set<int> m_loaded;
    std::map<Space, Delay> m_lastStores;
    /// All instructions so far have been issued by then. The list has this for each one in the window.
    Delay m_issued;
    std::vector<Delay> m_starts;
    /// Nothing more starts before this.
    Delay m_floor;
    Delay m_end;
    double m_instructions = 0;
    double m_loads = 0;
    bool m_writesMemory = false;
    bool m_followsPointers = false;
};

/// By Segment, whether warps come to it from the one before, and from nowhere else, with no branch.
std::vector<bool> findContinuations(const Kernel& kernel, const MachineCode& code)
{
    const std::size_t count = kernel.segments.size();
    std::vector<int> branchesTo(count + 1);
    for (std::size_t index = 0; index < count; ++index) {
        if (index + 1 < count && code.isPredicated[index + 1])
            continue;
        for (const int target : kernel.segments[index].targets)
            ++branchesTo[target];
    }
    std::vector<bool> continues(count);
    for (std::size_t index = 1; index < count; ++index) {
        const Exit exit = kernel.segments[index - 1].exit;
        const bool fallsThrough = exit == Exit::Next || exit == Exit::WarpSync || code.isPredicated[index];
        continues[index] = fallsThrough && branchesTo[index] == 0;
    }
    return continues;
}

} // namespace

std::vector<Delay> delaysOf(const Kernel& kernel, const MachineCode& code)
{
    const std::vector<bool> continues = findContinuations(kernel, code);
    const auto count = static_cast<int>(kernel.segments.size());
    std::vector<Delay> delays(count);
    for (int first = 0; first < count;) {
        int last = first;
        while (last + 1 < count && continues[last + 1])
            ++last;
        WarpSchedule schedule(kernel);
        for (int i = kernel.segments[first].firstInstruction; i < kernel.segments[last].endInstruction; ++i)
            schedule.add(kernel.instructions[i], code.kinds[i]);
        delays[first] = schedule.total(first == last && kernel.segments[last].targets == std::vector{first});
        first = last + 1;
    }
    return delays;
}

} // namespace warpline::ptx
