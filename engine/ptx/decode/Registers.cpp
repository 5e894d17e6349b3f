#include "engine/ptx/decode/Passes.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

struct RegisterUse {
    /// The Segment that names it first.
    const Segment* segment = nullptr;
    /// Its value has to last beyond one run of that Segment.
    bool needsFrame = false;
    const Step* lastStep = nullptr;
    std::optional<Operand> place;
};

Path pathOf(const Kernel& kernel, const Step& step)
{
    if (step.isGuarded)
        return Path::General;
    if (step.computes())
        return step.writesOnlyScratch ? Path::ComputeScratch : Path::Compute;
    if (step.action != Action::Load && step.action != Action::Store)
        return Path::General;
    const Site& site = kernel.sites[step.site];
    const bool loads = step.action == Action::Load;
    const bool isWord =
        site.width == 4 && site.elementBytes == 4 && step.operands[loads ? 0 : 1].storage == Storage::Word;
    const bool hasSpace = site.space == Space::Shared || site.space == Space::Global;
    return isWord && hasSpace && !site.isOrdered ? Path::WordAccess : Path::General;
}

class RegisterPlacer {
public:
    RegisterPlacer(Kernel& kernel, Function& function, std::uint32_t registers)
        : m_kernel(kernel), m_function(function), m_segments(segmentsOf(kernel, function)), m_uses(registers)
    {
    }

    void run()
    {
        m_function.frameBytes = bytesOf(Storage::Wide);
        for (const Segment& segment : m_segments) {
            for (const Step& step : stepsOf(m_kernel, segment))
                noteLifetimes(segment, step);
            noteLifetimes(segment, segment.last);
        }
        for (Segment& segment : m_segments) {
            m_scratchBytes = 0;
            m_freeScratch = {};
            for (Step& step : stepsOf(m_kernel, segment))
                place(step);
            place(segment.last);
        }
    }

private:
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

        step.writesOnlyScratch =
            std::ranges::all_of(std::span(step.operands).first(step.results),
                                [](const Operand& result) { return result.bank == Bank::Scratch; });
        step.path = pathOf(m_kernel, step);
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
