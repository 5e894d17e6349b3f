#include "engine/run/EventBars.h"

#include <algorithm>
#include <numeric>

namespace warpline {
namespace {

/// A longer gap between two events means that the host was late with the second.
constexpr Nanoseconds maxEventCost = 15 * microsecond;
constexpr Nanoseconds minKernelTime = microsecond;

Interval withoutEventCost(const EventPair& pair)
{
    const Nanoseconds start = std::min(pair.raw.start, pair.raw.end);
    const Nanoseconds spare = std::max<Nanoseconds>(pair.raw.end - start - minKernelTime, 0);
    const Nanoseconds cost = std::clamp<Nanoseconds>(pair.eventCost, 0, std::min(maxEventCost, spare / 2));
    return {start + cost, pair.raw.end - cost};
}

} // namespace

std::vector<Interval> workedParts(const std::vector<EventPair>& pairs)
{
    std::vector<Interval> bars(pairs.size());
    std::ranges::transform(pairs, bars.begin(), withoutEventCost);

    // Engines do not keep to issue order, but the order of the ends is the order of the work.
    std::vector<std::size_t> byEnd(pairs.size());
    std::iota(byEnd.begin(), byEnd.end(), 0);
    std::ranges::stable_sort(byEnd, {}, [&](std::size_t i) { return bars[i].end; });
    std::map<int, Nanoseconds> freeFrom;
    for (const std::size_t i : byEnd) {
        const std::optional<int>& engine = pairs[i].engine;
        if (!engine)
            continue;
        Nanoseconds& engineFree = freeFrom.try_emplace(*engine, bars[i].start).first->second;
        bars[i].start = std::max(bars[i].start, engineFree);
        engineFree = bars[i].end;
    }
    return bars;
}

} // namespace warpline
