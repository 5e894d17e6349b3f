#include "engine/ptx/execute/Tally.h"

namespace warpline::ptx {
namespace {

void mergeAccesses(std::map<int, Evidence::Access>& kept, std::map<int, Evidence::Access>& others)
{
    kept.merge(others);
    for (auto& [site, other] : others) {
        Evidence::Access& access = kept[site];
        if (other.cost > access.cost || (other.cost == access.cost && other.block < access.block))
            access = std::move(other);
    }
}

} // namespace

void Tally::reset(const Kernel& kernel)
{
    segments.assign(kernel.segments.size(), {});
    sites.assign(kernel.sites.size(), {});
    loadReuse = {};
    longestWarps = 0;
    waitCycles = 0;
    if (!atomicsBySlice.empty())
        atomicsBySlice = decltype(atomicsBySlice)();
}

void Tally::add(const Tally& other, double factor)
{
    const auto addTo = [factor](std::int64_t& sum, std::int64_t count) {
        if (count != 0)
            sum += std::llround(static_cast<double>(count) * factor);
    };
    for (std::size_t i = 0; i < segments.size(); ++i) {
        for (const auto field :
             {&SegmentCounts::runs, &SegmentCounts::idleLanes, &SegmentCounts::divergences})
            addTo(segments[i].*field, other.segments[i].*field);
    }
    for (std::size_t i = 0; i < sites.size(); ++i) {
        for (const auto field :
             {&SectorCounts::requests, &SectorCounts::sectors, &SectorCounts::idealSectors})
            addTo(sites[i].global.*field, other.sites[i].global.*field);
        for (const auto field :
             {&SiteCounts::lines, &SiteCounts::sharedRequests, &SiteCounts::passes, &SiteCounts::idealPasses,
              &SiteCounts::atomicSectors, &SiteCounts::atomicPasses, &SiteCounts::localRequests,
              &SiteCounts::constantPasses})
            addTo(sites[i].*field, other.sites[i].*field);
    }
    for (const auto field : {&Reuse::requested, &Reuse::distinct})
        addTo(loadReuse.*field, other.loadReuse.*field);
    addTo(longestWarps, other.longestWarps);
    addTo(waitCycles, other.waitCycles);
    for (const auto& [slice, count] : other.atomicsBySlice)
        addTo(atomicsBySlice[slice], count);
}

void Evidence::merge(Evidence&& other)
{
    // std::map::merge leaves behind the entries whose keys both have.
    mergeAccesses(globalAccesses, other.globalAccesses);
    mergeAccesses(sharedAccesses, other.sharedAccesses);
    divergences.merge(other.divergences);
    for (auto& [segment, divergence] : other.divergences) {
        if (divergence.block < divergences[segment].block)
            divergences[segment] = std::move(divergence);
    }
    strays.merge(other.strays);
    for (auto& [place, stray] : other.strays) {
        Stray& kept = strays[place];
        if (stray.block < kept.block)
            std::swap(kept, stray);
        kept.access.count += stray.access.count;
    }
    output.merge(other.output);
    children.merge(other.children);
    longestWarp = std::max(longestWarp, other.longestWarp);
    if (other.fault && (!fault || other.faultBlock < faultBlock)) {
        fault = std::move(other.fault);
        faultBlock = other.faultBlock;
    }
}

} // namespace warpline::ptx
