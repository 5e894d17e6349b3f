#include "engine/ptx/decode/Passes.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr std::uint32_t maxScale = 0xFFFF;

bool isUniform(const Operand& operand)
{
    return operand.bank == Bank::Constant || operand.bank == Bank::Launch;
}

/// A Wide value as `root` plus `addend`, which is the same in all threads. A Word root is extended and
/// scaled.
struct Sum {
    Operand root;
    /// How often the root had been written.
    int version = 0;
    std::uint32_t scale = 1;
    bool isSigned = true;
    std::optional<Operand> addend = {};
};

class Simplifier {
public:
    Simplifier(Kernel& kernel, const Function& function, std::uint32_t registers)
        : m_kernel(kernel), m_segments(segmentsOf(kernel, function)), m_registers(registers)
    {
    }

    void run()
    {
        forEachStep([&](Step& step) {
            forEachRegister(step, [&](const Operand& operand, bool isWritten) {
                m_registers[operand.offset].writes += static_cast<int>(isWritten);
            });
        });
        for (const Segment& segment : m_segments) {
            m_sums.clear();
            m_shapeSites.clear();
            for (Step& step : stepsOf(m_kernel, segment))
                simplify(step);
        }
        forEachStep([&](Step& step) {
            useInvariants(step);
            countReads(step, 1);
        });
        dropUnusedSteps();
    }

private:
    struct Register {
        int writes = 0;
        int reads = 0;
        int version = 0;
        /// The operand that can stand for it everywhere.
        std::optional<Operand> invariant;
    };

    template <class Visit>
    void forEachStep(Visit visit)
    {
        for (Segment& segment : m_segments) {
            std::ranges::for_each(stepsOf(m_kernel, segment), visit);
            visit(segment.last);
        }
    }

    void useInvariants(Step& step)
    {
        forEachRegister(step, [&](Operand& operand, bool isWritten) {
            if (!isWritten)
                operand = m_registers[operand.offset].invariant.value_or(operand);
        });
    }

    void simplify(Step& step)
    {
        useInvariants(step);
        if (step.computes() && step.results == 1 && m_registers[step.operands[0].offset].writes == 1)
            m_registers[step.operands[0].offset].invariant = invariantOf(step);
        if (step.site >= 0)
            foldAddress(step);
        const std::optional<Sum> sum = sumComputedBy(step);
        for (const Operand& result : std::span(step.operands).first(step.results)) {
            ++m_registers[result.offset].version;
            m_sums.erase(result.offset);
        }
        if (sum)
            m_sums[step.operands[0].offset] = *sum;
    }

    std::optional<Operand> invariantOf(const Step& step)
    {
        if (step.action == Action::Copy && step.operands[1].bank != Bank::Virtual)
            return step.operands[1];
        const auto sources = std::span(step.operands).subspan(1, step.count - 1);
        if (!sources.empty() && std::ranges::all_of(sources, isUniform))
            return computeAtLaunch(step);
        return std::nullopt;
    }

    Operand computeAtLaunch(Step step)
    {
        Operand& result = step.operands[0];
        result = {m_kernel.uniformBytes, Bank::Launch, result.storage};
        m_kernel.uniformBytes += bytesOf(result.storage);
        m_kernel.launchSteps.push_back(step);
        return result;
    }

    int versionOf(const Operand& operand) const
    {
        return operand.bank == Bank::Virtual ? m_registers[operand.offset].version : 0;
    }

    Sum sumIn(const Operand& operand) const
    {
        const auto known = operand.bank == Bank::Virtual ? m_sums.find(operand.offset) : m_sums.end();
        if (known != m_sums.end() && known->second.version == versionOf(known->second.root))
            return known->second;
        return {operand, versionOf(operand)};
    }

    /// It also makes an addition start from the root, so that those in between may go unused.
    std::optional<Sum> sumComputedBy(Step& step)
    {
        if (step.isGuarded || step.results != 1 || step.operands[0].storage != Storage::Wide)
            return std::nullopt;
        if (step.action == Action::Copy)
            return sumIn(step.operands[1]);
        if (step.arithmetic == AddressArithmetic::None)
            return std::nullopt;
        if (isUniform(step.operands[1]))
            std::swap(step.operands[1], step.operands[2]);
        if (step.arithmetic != AddressArithmetic::Add)
            return productComputedBy(step);
        if (isUniform(step.operands[1]) || !isUniform(step.operands[2]))
            return std::nullopt;

        Sum sum = sumIn(step.operands[1]);
        if (sum.addend) {
            Step addition = step;
            addition.operands[1] = *sum.addend;
            sum.addend = computeAtLaunch(addition);
        } else {
            sum.addend = step.operands[2];
        }
        if (sum.root.storage == Storage::Wide) {
            step.operands[1] = sum.root;
            step.operands[2] = *sum.addend;
        }
        return sum;
    }

    std::optional<Sum> productComputedBy(const Step& step) const
    {
        const Operand& factor = step.operands[2];
        if (factor.bank != Bank::Constant)
            return std::nullopt;
        const auto scale = *reinterpret_cast<const std::uint32_t*>(m_kernel.constants.data() + factor.offset);
        if (scale == 0 || scale > maxScale)
            return std::nullopt;
        return Sum{step.operands[1], versionOf(step.operands[1]), scale,
                   step.arithmetic == AddressArithmetic::SignedProduct};
    }

    void foldAddress(Step& step)
    {
        Site& site = m_kernel.sites[step.site];
        Operand& address = step.operands[step.results];
        const Sum sum = sumIn(address);
        address = sum.root;
        site.scale = sum.scale;
        site.isIndexSigned = sum.isSigned;
        site.base = sum.addend;
        if (step.isGuarded || step.action == Action::PartialLoad)
            return;
        const ShapeKey key{address.bank, address.offset, sum.version, sum.scale, sum.isSigned, site.width};
        site.shapeSite = m_shapeSites.emplace(key, step.site).first->second;
    }

    void countReads(const Step& step, int change)
    {
        forEachRegister(step, [&](const Operand& operand, bool isWritten) {
            if (!isWritten)
                m_registers[operand.offset].reads += change;
        });
    }

    bool isResultUsed(const Step& step) const
    {
        return std::ranges::any_of(std::span(step.operands).first(step.results), [&](const Operand& result) {
            return m_registers[result.offset].reads > 0;
        });
    }

    void dropUnusedSteps()
    {
        const int first = m_segments.front().firstStep;
        std::vector<bool> isUnused(m_kernel.steps.size() - first);
        for (auto index = std::ssize(m_kernel.steps) - 1; index >= first; --index) {
            const Step& step = m_kernel.steps[index];
            if (step.computes() && !isResultUsed(step)) {
                isUnused[index - first] = true;
                countReads(step, -1);
            }
        }
        int kept = first;
        for (Segment& segment : m_segments) {
            for (int index = std::exchange(segment.firstStep, kept); index < segment.endStep; ++index) {
                if (!isUnused[index - first])
                    m_kernel.steps[kept++] = m_kernel.steps[index];
            }
            segment.endStep = kept;
        }
        m_kernel.steps.resize(kept);
    }

    using ShapeKey = std::tuple<Bank, std::uint32_t, int, std::uint32_t, bool, int>;

    Kernel& m_kernel;
    std::span<Segment> m_segments;
    std::vector<Register> m_registers;
    /// These two hold for the present Segment. The sums are by register.
    std::map<std::uint32_t, Sum> m_sums;
    std::map<ShapeKey, int> m_shapeSites;
};

} // namespace

void simplifySteps(Kernel& kernel, const Function& function, std::uint32_t registers)
{
    Simplifier(kernel, function, registers).run();
}

} // namespace warpline::ptx
