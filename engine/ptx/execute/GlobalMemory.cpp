#include "engine/ptx/execute/GlobalMemory.h"

#include "engine/ptx/Code.h"
#include "engine/ptx/execute/DeviceHeap.h"

#include <algorithm>

namespace warpline::ptx {

GlobalMemory::GlobalMemory(const Launch& launch, const Kernel& kernel)
{
    if (kernel.usesHeap)
        DeviceHeap::instance().create(launch.heapBytes);
    m_regions = {launch.regions, launch.module->code().regions, {&DeviceHeap::instance().region(), 1}};
}

const Region* GlobalMemory::find(std::uint64_t address) const
{
    for (const std::span<const Region> regions : m_regions) {
        const auto after = std::ranges::upper_bound(regions, address, {}, &Region::address);
        if (after != regions.begin() && holds(*(after - 1), address, 1))
            return &*(after - 1);
    }
    return nullptr;
}

const Region* GlobalMemory::nearest(std::uint64_t address) const
{
    constexpr Bytes nearBytes = mib;
    const Region* best = nullptr;
    std::uint64_t leastDistance = ~std::uint64_t{0};
    for (const std::span<const Region> regions : m_regions) {
        for (const Region& region : regions) {
            const std::uint64_t last = region.address + region.bytes - 1;
            const std::uint64_t distance = std::max(address, region.address) - std::min(address, last);
            const auto reach = static_cast<std::uint64_t>(std::max(region.bytes, nearBytes));
            if (region.bytes > 0 && distance <= reach && distance < leastDistance) {
                best = &region;
                leastDistance = distance;
            }
        }
    }
    return best;
}

TouchMap* GlobalMemory::touchMapOf(const Region& region, Action action)
{
    if (!isSet(region.buffer))
        return nullptr;
    const std::scoped_lock lock(m_mutex);
    return &m_touchMaps.try_emplace({&region, action}, region.bytes).first->second;
}

void GlobalMemory::collectTouches(LaunchResult& result) const
{
    for (const auto& [key, map] : m_touchMaps) {
        const auto& [region, action] = key;
        const program::Touch model{.range = {region->buffer},
                                   .writes = action != Action::Load,
                                   .isAtomic = action == Action::Atomic};
        if (!appendTouches(map, model, result.touches))
            result.hasPartialTouches = true;
    }
    // Addresses change from run to run, and the result must not.
    std::ranges::stable_sort(result.touches, {},
                             [](const program::Touch& touch) { return touch.range.buffer; });
}

Footprint GlobalMemory::footprint(double factor) const
{
    Footprint total;
    for (auto entry = m_touchMaps.begin(); entry != m_touchMaps.end();) {
        const Region* region = entry->first.first;
        std::vector<const TouchMap*> reads;
        std::vector<const TouchMap*> writes;
        for (; entry != m_touchMaps.end() && entry->first.first == region; ++entry) {
            if (entry->first.second != Action::Store)
                reads.push_back(&entry->second);
            if (entry->first.second != Action::Load)
                writes.push_back(&entry->second);
        }
        const Footprint part = TouchMap::footprintOf(reads, writes);
        const double room = std::max(ratio(region->bytes, part.cachedBytes), 1.0);
        for (const auto field : {&Footprint::readBytes, &Footprint::writtenBytes,
                                 &Footprint::partlyWrittenBytes, &Footprint::cachedBytes})
            total.*field += std::llround(static_cast<double>(part.*field) * std::min(factor, room));
    }
    return total;
}

} // namespace warpline::ptx
