#include "engine/ptx/decode/Passes.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

struct RegisterUse {
    int writes = 0;
    bool isRead = false;
    /// The Segment that names it first.
    const Segment* segment = nullptr;
    /// Its value has to last beyond one run of that Segment.
    bool needsFrame = false;
    const Step* lastStep = nullptr;
    std::optional<Operand> place;
};

class RegisterPlacer {
public:
    RegisterPlacer(Kernel& kernel, Function& function, std::uint32_t registers)
        : m_kernel(kernel), m_function(function), m_segments(segmentsOf(kernel, function)), m_uses(registers)
    {
    }

    void run()
    {
        m_function.frameBytes = bytesOf(Storage::Wide);
        forEachStep([&](const Segment&, const Step& step) { countAccesses(step); });
        dropCopiesOfInvariants();
        forEachStep([&](const Segment& segment, const Step& step) { noteLifetimes(segment, step); });
        for (Segment& segment : m_segments) {
            describeSites(segment);
            m_scratchBytes = 0;
            m_freeScratch = {};
            for (Step& step : stepsOf(m_kernel, segment))
                place(step);
            place(segment.last);
        }
    }

private:
    template <class Visit>
    void forEachStep(Visit visit)
    {
        for (const Segment& segment : m_segments) {
            for (const Step& step : stepsOf(m_kernel, segment))
                visit(segment, step);
            visit(segment, segment.last);
        }
    }

    void countAccesses(const Step& step)
    {
        forEachRegister(step, [&](const Operand& operand, bool isWritten) {
            if (isWritten)
                ++m_uses[operand.offset].writes;
            else
                m_uses[operand.offset].isRead = true;
        });
    }

    /// A register that only ever gets a literal, a parameter or a special register can be that operand
    /// itself.
    bool becomesAlias(const Step& step)
    {
        if (step.action != Action::Copy || m_uses[step.operands[0].offset].writes != 1)
            return false;
        std::optional<Operand> source = step.operands[1];
        if (source->bank == Bank::Virtual)
            source = m_uses[source->offset].place;
        m_uses[step.operands[0].offset].place = source;
        return source.has_value();
    }

    void dropCopiesOfInvariants()
    {
        int kept = m_segments.front().firstStep;
        for (Segment& segment : m_segments) {
            const std::span<Step> steps = stepsOf(m_kernel, segment);
            segment.firstStep = kept;
            for (const Step& step : steps) {
                if (!becomesAlias(step))
                    m_kernel.steps[kept++] = step;
            }
            segment.endStep = kept;
        }
        m_kernel.steps.resize(kept);
    }

    void noteLifetimes(const Segment& segment, const Step& step)
    {
        // Other lanes and warps run while these wait.
        const bool mayWait = &step == &segment.last && segment.exit != Exit::Branch;
        forEachRegister(step, [&](const Operand& operand, bool isWritten) {
            RegisterUse& use = m_uses[operand.offset];
            if (use.segment == nullptr) {
                use.segment = &segment;
                use.needsFrame = !isWritten || step.isGuarded;
            }
            use.needsFrame = use.needsFrame || use.segment != &segment || mayWait;
            use.lastStep = &step;
        });
    }

    /// Finds the atomics whose result is used, and the accesses that differ only in their offset.
    void describeSites(const Segment& segment)
    {
        std::map<int, int> latestSites;
        for (const Step& step : stepsOf(m_kernel, segment)) {
            if (step.action == Action::Atomic)
                m_kernel.sites[step.site].polls = m_uses[step.operands[0].offset].isRead;
            if (step.site >= 0 && !step.isGuarded && step.action != Action::PartialLoad)
                shareShape(step.site, latestSites);
            for (const Operand& result : std::span(step.operands).first(step.results))
                latestSites.erase(static_cast<int>(result.offset));
        }
    }

    void shareShape(int index, std::map<int, int>& latestSites)
    {
        Site& site = m_kernel.sites[index];
        if (site.addressRegister < 0 || (site.space != Space::Shared && site.space != Space::Global))
            return;
        int& latest = latestSites.emplace(site.addressRegister, index).first->second;
        if (m_kernel.sites[latest].width == site.width && m_kernel.sites[latest].space == site.space)
            site.shapeSite = latest;
        else
            latest = index;
    }

    Operand allocate(Storage storage, bool needsFrame)
    {
        if (needsFrame)
            return {std::exchange(m_function.frameBytes, m_function.frameBytes + bytesOf(storage)),
                    Bank::Frame, storage};
        std::vector<Operand>& unused = m_freeScratch[static_cast<std::size_t>(storage)];
        if (unused.empty()) {
            unused.push_back({m_scratchBytes, Bank::Scratch, storage});
            m_scratchBytes += bytesOf(storage);
            m_kernel.scratchBytes = std::max(m_kernel.scratchBytes, m_scratchBytes);
        }
        const Operand operand = unused.back();
        unused.pop_back();
        return operand;
    }

    void place(Step& step)
    {
        std::vector<Operand> released;
        forEachRegister(step, [&](Operand& operand, bool) {
            RegisterUse& use = m_uses[operand.offset];
            if (!use.place)
                use.place = allocate(operand.storage, use.needsFrame);
            operand = *use.place;
            if (use.lastStep == &step && operand.bank == Bank::Scratch) {
                released.push_back(operand);
                use.lastStep = nullptr;
            }
        });
        for (const Operand& operand : released)
            m_freeScratch[static_cast<std::size_t>(operand.storage)].push_back(operand);

        const bool computes = step.action == Action::Compute || step.action == Action::Copy;
        step.isPlain = computes && !step.isGuarded && step.count <= 4;
        step.writesOnlyScratch =
            std::ranges::all_of(std::span(step.operands).first(step.results),
                                [](const Operand& result) { return result.bank == Bank::Scratch; });
    }

    Kernel& m_kernel;
    Function& m_function;
    std::span<Segment> m_segments;
    std::vector<RegisterUse> m_uses;
    /// By Storage.
    std::array<std::vector<Operand>, 3> m_freeScratch;
    std::uint32_t m_scratchBytes = 0;
};

} // namespace

void placeRegisters(Kernel& kernel, Function& function, std::uint32_t registers)
{
    RegisterPlacer(kernel, function, registers).run();
}

} // namespace warpline::ptx
