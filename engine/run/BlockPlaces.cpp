#include "engine/run/BlockPlaces.h"

#include <cmath>
#include <map>

namespace warpline {
namespace {

/// Each block after the first `places` takes over from the next one to end. In a sample, that lies between
/// two ends. Returns the time that this adds.
Nanoseconds handOverPlaces(std::vector<BlockRecord*>& blocks, double places)
{
    std::vector<Nanoseconds> ends(blocks.size());
    std::ranges::transform(blocks, ends.begin(), &BlockRecord::end);
    std::ranges::sort(ends);
    std::ranges::stable_sort(blocks, {}, &BlockRecord::start);
    Nanoseconds waited = 0;
    const auto whole = static_cast<std::size_t>(std::ceil(places));
    const double later = static_cast<double>(whole) - places;
    for (std::size_t i = whole; i < blocks.size(); ++i) {
        const Nanoseconds earlier = ends[i - whole];
        const Nanoseconds freed =
            earlier + std::llround(later * static_cast<double>(ends[i - whole + 1] - earlier));
        const Nanoseconds placed = std::min(blocks[i]->start, freed + blockSlotHandover);
        waited += blocks[i]->start - placed;
        blocks[i]->start = placed;
    }
    return waited;
}

} // namespace

void countWaitsForFirstInstruction(BlockTrace& trace, const DeviceProfile& device)
{
    // A sample holds no SM's whole sequence, so its blocks share the places of all SMs.
    const bool isSample = trace.every > 1;
    const double places = ratio(std::int64_t{trace.maxResident} * (isSample ? trace.sms : 1), trace.every);
    if (places <= 0 || ratio(trace.activeSmTime, trace.blocks) < 2 * device.blockLaunchNs)
        return;
    std::map<int, std::vector<BlockRecord*>> sharing;
    for (BlockRecord& record : trace.records)
        sharing[isSample ? 0 : record.sm].push_back(&record);
    for (auto& [sm, blocks] : sharing)
        trace.blockTime += handOverPlaces(blocks, places) * trace.every;
    trace.blockTime = std::min(trace.blockTime, trace.activeSmTime * trace.maxResident);
}

} // namespace warpline
