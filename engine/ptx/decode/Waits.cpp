#include "engine/ptx/decode/Passes.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

/// Each round follows a value once more round a loop.
constexpr int maxRounds = 8;

/// Follows the time from the registers that read it to those that are computed from them.
class ClockUse {
public:
    ClockUse(const Kernel& kernel, std::uint32_t registers) : m_kernel(kernel), m_isTime(registers) {}

    bool isTime(const Operand& operand) const
    {
        return operand.bank == Bank::Virtual && m_isTime[operand.offset];
    }
    void assumeTimeInLocalMemory() { m_isInLocalMemory = true; }

    /// Returns whether it learned something.
    bool follow(const Step& step)
    {
        const auto sources = std::span(step.operands).subspan(step.results, step.count - step.results);
        bool givesTime = std::ranges::any_of(sources, [&](const Operand& source) { return isTime(source); });
        if (step.site >= 0) {
            const bool isLocal = m_kernel.sites[step.site].space == Space::Local;
            if (isLocal && step.action == Action::Store && givesTime)
                return !std::exchange(m_isInLocalMemory, true);
            givesTime = isLocal && m_isInLocalMemory;
        }
        if (!givesTime && step.action != Action::ReadCycles && step.action != Action::ReadNanoseconds)
            return false;
        bool learned = false;
        for (const Operand& result : std::span(step.operands).first(step.results)) {
            learned = learned || !isTime(result);
            m_isTime[result.offset] = true;
        }
        return learned;
    }

private:
    const Kernel& m_kernel;
    std::vector<bool> m_isTime;
    bool m_isInLocalMemory = false;
};

/// Follows the conditions of branches back to the registers that they are computed from.
class BranchInputs {
public:
    BranchInputs(const Kernel& kernel, std::uint32_t registers) : m_kernel(kernel), m_isInput(registers) {}

    bool decidesBranch(const Step& step) const
    {
        return std::ranges::any_of(std::span(step.operands).first(step.results),
                                   [&](const Operand& result) { return m_isInput[result.offset]; });
    }

    void followExit(const Segment& segment)
    {
        add(segment.last.guard);
        if (segment.exit == Exit::IndexedBranch || decidesBranch(segment.last))
            addSources(segment.last);
    }

    void follow(const Step& step)
    {
        // Another thread or function may branch on what is stored near by.
        const bool passesOn =
            step.action == Action::Store && m_kernel.sites[step.site].space != Space::Global;
        if (passesOn)
            std::ranges::for_each(std::span(step.operands).subspan(1),
                                  [&](const Operand& value) { add(value); });
        else if (step.computes() && decidesBranch(step))
            addSources(step);
    }

    /// Whether it has found more since the last call.
    bool hasLearned() { return std::exchange(m_hasLearned, false); }

private:
    void add(const Operand& operand)
    {
        if (operand.bank != Bank::Virtual || m_isInput[operand.offset])
            return;
        m_isInput[operand.offset] = true;
        m_hasLearned = true;
    }

    void addSources(const Step& step)
    {
        forEachRegister(step, [&](const Operand& operand, bool isWritten) {
            if (!isWritten)
                add(operand);
        });
    }

    const Kernel& m_kernel;
    std::vector<bool> m_isInput;
    bool m_hasLearned = true;
};

} // namespace

void findClockWaits(Kernel& kernel, const Function& function, std::uint32_t registers)
{
    const std::span<Segment> segments = segmentsOf(kernel, function);
    ClockUse use(kernel, registers);
    // A callee may return the time. The executor skips ahead only in a loop that did read the clock.
    const auto callsFunction = [](const Segment& segment) {
        return segment.exit == Exit::Call && segment.call.builtin == Builtin::None &&
               !segment.call.results.empty();
    };
    if (std::ranges::any_of(segments, callsFunction))
        use.assumeTimeInLocalMemory();
    bool learned = true;
    for (int round = 0; learned && round < maxRounds; ++round) {
        learned = false;
        for (const Segment& segment : segments) {
            for (const Step& step : stepsOf(kernel, segment))
                learned = use.follow(step) || learned;
            learned = use.follow(segment.last) || learned;
        }
    }
    for (Segment& segment : segments)
        segment.waitsForClock = segment.waitsForClock && use.isTime(segment.last.guard);
}

void findPolls(Kernel& kernel, const Function& function, std::uint32_t registers)
{
    const std::span<Segment> segments = segmentsOf(kernel, function);
    BranchInputs inputs(kernel, registers);
    for (int round = 0; inputs.hasLearned() && round < maxRounds; ++round) {
        std::for_each(segments.rbegin(), segments.rend(), [&](const Segment& segment) {
            inputs.followExit(segment);
            const std::span<Step> steps = stepsOf(kernel, segment);
            std::for_each(steps.rbegin(), steps.rend(), [&](const Step& step) { inputs.follow(step); });
        });
    }
    for (const Step& step : std::span(kernel.steps).subspan(segments.front().firstStep)) {
        if (step.site < 0)
            continue;
        Site& site = kernel.sites[step.site];
        const bool seesOthers =
            site.action == Action::Atomic || (site.isOrdered && site.space != Space::Local);
        site.polls = seesOthers && inputs.decidesBranch(step);
    }
}

} // namespace warpline::ptx
