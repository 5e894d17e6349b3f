#include "engine/gpu/BankConflicts.h"
#include "engine/ptx/execute/Tally.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

/// The L1 cache looks up this many lines in a cycle.
constexpr std::int64_t linesInPass = 4;
constexpr Bytes widestLoad = 16;

std::int64_t& instructionsOf(Work& work, InstructionClass kind)
{
    return work.instructions[static_cast<std::size_t>(kind)];
}

std::int64_t scaled(std::int64_t count, double factor)
{
    return std::llround(static_cast<double>(count) * factor);
}

void addSegments(Work& work, const Kernel& kernel, const Tally& tally)
{
    const MachineCode& code = kernel.machineCode;
    for (std::size_t index = 0; index < kernel.segments.size(); ++index) {
        const Segment& segment = kernel.segments[index];
        const std::int64_t runs = tally.segments[index].runs;
        const std::int64_t issues = code.isPredicated[index] ? tally.segments[index - 1].runs : runs;
        for (int i = segment.firstInstruction; issues > 0 && i < segment.endInstruction; ++i) {
            instructionsOf(work, code.kinds[i]) += issues;
            // Such an access takes its pass even with no active lane.
            if (code.kinds[i] == InstructionClass::SharedAccess)
                work.sharedPasses += std::max<std::int64_t>(issues - runs, 0);
        }
        work.allWarps += runs * segment.weight;
        work.loneWarpCycles += static_cast<double>(runs) * code.delays[index].cycles;
        work.loadWaits += static_cast<double>(runs) * code.delays[index].loadWaits;
    }
}

/// The L1 cache has the banks of shared memory. One request stands for the Site's others.
std::int64_t cachePassesOf(const Site& site, const SiteCounts& counts, const Evidence::Access& sample)
{
    const std::int64_t least = std::max(counts.global.requests * divideRoundingUp(site.width, bankBytes),
                                        counts.lines / linesInPass);
    if (counts.lines == counts.global.requests)
        return least;
    std::vector<Bytes> words = sample.sample.addresses;
    for (Bytes& word : words)
        word -= word % bankBytes;
    const int passes = bankAccess(words, std::max<Bytes>(site.width, bankBytes)).passes;
    return std::max(least, scaled(counts.global.sectors, ratio(passes, sample.cost)));
}

void addGlobalAccess(Work& work, const Site& site, const SiteCounts& counts, const Evidence::Access& sample)
{
    work.cachePasses += cachePassesOf(site, counts, sample);
    if (site.action == Action::Load)
        work.loadLines += counts.lines;
    if (site.action == Action::Store)
        work.storeLines += counts.lines;
    work.atomicSectors += counts.atomicSectors;
}

void addSite(Work& work, const Site& site, const SiteCounts& counts)
{
    if (site.needsLoop)
        work.sharedLoopPasses += counts.atomicPasses;
    else if (site.action == Action::Atomic && !site.addsOne)
        work.sharedPasses += counts.atomicPasses;
    else
        work.sharedPasses += counts.passes;
    if (site.addressRegister >= 0)
        work.constantPasses += counts.constantPasses;
}

void addLocalAccess(Work& work, const Site& site, std::int64_t requests)
{
    const std::int64_t lines = requests * divideRoundingUp(site.width, bankBytes);
    work.cachePasses += lines;
    if (site.action == Action::Store)
        work.localStoreLines += lines;
}

/// Makes one vector load of as many of the first `sites` as their alignment allows, and returns how many.
std::size_t joinLoads(Work& work, std::span<const int> sites, bool mayJoinTurns, const Kernel& kernel,
                      const Tally& tally, const Evidence& evidence)
{
    const auto sample = evidence.sharedAccesses.find(sites.front());
    if (sample == evidence.sharedAccesses.end())
        return 1;
    const std::vector<Bytes>& addresses = sample->second.sample.addresses;
    const Bytes elementBytes = kernel.sites[sites.front()].width;
    for (Bytes width = widestLoad; width > elementBytes; width /= 2) {
        const auto elements = static_cast<std::size_t>(width / elementBytes);
        const bool isAligned =
            std::ranges::all_of(addresses, [&](Bytes address) { return address % width == 0; });
        if (!isAligned || (elements > sites.size() && !mayJoinTurns))
            continue;
        const std::size_t count = std::min(elements, sites.size());
        const std::int64_t requests =
            scaled(tally.sites[sites.front()].sharedRequests, ratio(count, elements));
        work.sharedPasses += requests * bankAccess(addresses, width).passes;
        instructionsOf(work, InstructionClass::SharedAccess) += requests;
        for (const int site : sites.first(count)) {
            work.sharedPasses -= tally.sites[site].passes;
            instructionsOf(work, InstructionClass::SharedAccess) -= tally.sites[site].sharedRequests;
        }
        return count;
    }
    return 1;
}

} // namespace

Work workOf(const Kernel& kernel, const Tally& tally, const Evidence& evidence, const WarpCounts& total)
{
    Work work;
    addSegments(work, kernel, tally);
    for (std::size_t index = 0; index < kernel.sites.size(); ++index) {
        const Site& site = kernel.sites[index];
        addSite(work, site, tally.sites[index]);
        // The parameters of calls are in local memory here, but in registers on a GPU.
        if (kernel.instructions[site.instruction].kind != InstructionClass::Free)
            addLocalAccess(work, site, tally.sites[index].localRequests);
    }
    for (const auto& [site, sample] : evidence.globalAccesses)
        addGlobalAccess(work, kernel.sites[site], tally.sites[site], sample);
    for (const AdjacentLoads& loads : kernel.machineCode.adjacentLoads) {
        for (std::span<const int> sites = loads.sites; sites.size() > 1;) {
            const bool mayJoinTurns = loads.areInLoop && sites.size() == loads.sites.size();
            sites = sites.subspan(joinLoads(work, sites, mayJoinTurns, kernel, tally, evidence));
        }
    }

    work.blockLoadSectors = total.loads.sectors;
    if (tally.loadReuse.requested > 0)
        work.blockLoadSectors =
            scaled(total.loads.sectors, ratio(tally.loadReuse.distinct, tally.loadReuse.requested));
    for (const auto& [slice, sectors] : tally.atomicsBySlice)
        work.hottestAtomicSectors = std::max(work.hottestAtomicSectors, sectors);
    work.longestWarpsOfBlocks = tally.longestWarps;
    work.longestWarp = evidence.longestWarp;
    work.waitCycles = tally.waitCycles;
    return work;
}

} // namespace warpline::ptx
