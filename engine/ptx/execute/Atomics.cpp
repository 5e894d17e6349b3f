#include "engine/gpu/Coalescing.h"
#include "engine/ptx/execute/Memory.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr std::size_t maxCountedSlices = 1 << 14;
/// One slice of the L2 cache serves this many adjacent bytes.
constexpr std::uint64_t sliceBytes = 512;

/// Applies the operation of each of `lanes`, in their order, to one word. Other cores see them as one change.
template <class Value>
void updateWord(Core& core, const Step& step, const Request& request, LaneMask lanes)
{
    const Site& site = core.kernel->sites[step.site];
    const AtomicFunction function = request.space == Space::Shared ? site.sharedAtomic : site.globalAtomic;
    const bool compares = step.count == 4;
    const Operand& operand = step.operands[step.count - 1];
    // The result may be the register of a source, which another try still needs.
    auto* results = static_cast<std::uint64_t*>(core.staged(0));
    const std::atomic_ref<Value> word(*reinterpret_cast<Value*>(request.dataOf(std::countr_zero(lanes))));
    Value before = word.load();
    while (true) {
        Value value = before;
        for (const int lane : LanesOf{lanes}) {
            results[lane] = value;
            const auto compared = static_cast<Value>(compares ? core.valueOf(step.operands[2], lane) : 0);
            value = static_cast<Value>(
                function(value, static_cast<Value>(core.valueOf(operand, lane)), compared));
        }
        if (value == before)
            return;
        if (request.space != Space::Global)
            word.store(value, std::memory_order_relaxed);
        else if (!word.compare_exchange_weak(before, value))
            continue;
        ++core.changes;
        return;
    }
}

void addAtomicSectors(Core& core, const Step& step, std::uint64_t address, std::int64_t count)
{
    core.tally.sites[step.site].atomicSectors += count;
    auto& counts = core.tally.atomicsBySlice;
    if (const auto found = counts.find(address / sliceBytes); found != counts.end())
        found->second += count;
    else if (counts.size() < maxCountedSlices)
        counts.emplace(address / sliceBytes, count);
}

/// A GPU sends each sector as often as one of its words has lanes.
void countAtomicSectors(Core& core, const Step& step, const Request& request, bool hasOneAddress)
{
    if (hasOneAddress) {
        // ptxas joins the lanes of an integer atomic. Each floating-point sum waits for the one before, which
        // takes as long as two and a half sectors.
        if (!core.kernel->sites[step.site].isFloat)
            return addAtomicSectors(core, step, request.lowest, 1);
        const std::int64_t roundsUp = core.block->index % 2;
        return addAtomicSectors(core, step, request.lowest,
                                (5 * std::popcount(request.shape->lanes()) + roundsUp) / 2);
    }
    PerLane<std::uint64_t> storage{};
    std::size_t count = 0;
    for (const int lane : LanesOf{request.shape->lanes()})
        storage[count++] = request.lowest + request.shape->offsets()[lane];
    const std::span addresses = std::span(storage).first(count);
    std::ranges::sort(addresses);
    int lanesOnWord = 0;
    int mostLanes = 0;
    for (std::size_t i = 0; i < count; ++i) {
        mostLanes = std::max(mostLanes, ++lanesOnWord);
        const bool isLast = i + 1 == count;
        if (isLast || addresses[i + 1] != addresses[i])
            lanesOnWord = 0;
        if (isLast || addresses[i + 1] / sectorBytes != addresses[i] / sectorBytes)
            addAtomicSectors(core, step, addresses[i], std::exchange(mostLanes, 0));
    }
}

} // namespace

void runAtomic(Core& core, const Step& step, const Request& request)
{
    const Site& site = core.kernel->sites[step.site];
    const Shape& shape = *request.shape;
    const bool hasOneAddress = shape.span() == site.width && request.laneStride == 0;
    for (LaneMask left = shape.lanes(); left != 0;) {
        const int first = std::countr_zero(left);
        const LaneMask lanes = hasOneAddress ? left : maskOf(first);
        left &= ~lanes;
        switch (site.width) {
        case 2: updateWord<std::uint16_t>(core, step, request, lanes); break;
        case 4: updateWord<std::uint32_t>(core, step, request, lanes); break;
        default: updateWord<std::uint64_t>(core, step, request, lanes); break;
        }
    }
    if (request.space == Space::Global)
        countAtomicSectors(core, step, request, hasOneAddress);
    if (request.space == Space::Shared)
        core.tally.sites[step.site].atomicPasses +=
            shape.mostLanesOnOneBank(static_cast<std::uint32_t>(request.lowest));

    const auto* results = static_cast<const std::uint64_t*>(core.staged(0));
    void* target = core.at(step.operands[0]);
    if (step.operands[0].storage == Storage::Wide)
        return copyLanes(target, results, Storage::Wide, shape.lanes());
    for (const int lane : LanesOf{shape.lanes()})
        static_cast<std::uint32_t*>(target)[lane] = static_cast<std::uint32_t>(results[lane]);
}

} // namespace warpline::ptx
