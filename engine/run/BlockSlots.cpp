#include "engine/run/BlockTrace.h"

#include <cmath>
#include <map>

namespace warpline {
namespace {

/// Each block after the first `slots` takes over from the next one to end. In a sample, that lies between
/// two ends. Returns the time that this adds.
Nanoseconds handOverSlots(std::vector<BlockRecord*>& blocks, double slots)
{
    std::vector<Nanoseconds> ends(blocks.size());
    std::ranges::transform(blocks, ends.begin(), &BlockRecord::end);
    std::ranges::sort(ends);
    std::ranges::stable_sort(blocks, {}, &BlockRecord::start);
    Nanoseconds waited = 0;
    const auto whole = static_cast<std::size_t>(std::ceil(slots));
    const double later = static_cast<double>(whole) - slots;
    for (std::size_t i = whole; i < blocks.size(); ++i) {
        const Nanoseconds earlier = ends[i - whole];
        const Nanoseconds freed =
            earlier + std::llround(later * static_cast<double>(ends[i - whole + 1] - earlier));
        const Nanoseconds admitted = std::min(blocks[i]->start, freed + blockSlotHandover);
        waited += blocks[i]->start - admitted;
        blocks[i]->start = admitted;
    }
    return waited;
}

} // namespace

void correctBlockStarts(BlockTrace& trace, const DeviceProfile& device)
{
    // A sample holds no SM's whole sequence, so its blocks share the slots of all SMs.
    const bool isSample = trace.every > 1;
    const double slots = ratio(std::int64_t{trace.maxResident} * (isSample ? trace.sms : 1), trace.every);
    if (slots <= 0 || ratio(trace.activeSmTime, trace.blocks) < 2 * device.blockLaunchNs)
        return;
    std::map<int, std::vector<BlockRecord*>> sharing;
    for (BlockRecord& record : trace.records)
        sharing[isSample ? 0 : record.sm].push_back(&record);
    for (auto& [sm, blocks] : sharing)
        trace.blockTime += handOverSlots(blocks, slots) * trace.every;
    trace.blockTime = std::min(trace.blockTime, trace.activeSmTime * trace.maxResident);
}

} // namespace warpline
