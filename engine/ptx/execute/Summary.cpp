#include "engine/ptx/execute/Tally.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

void addSegmentCounts(WarpCounts& counts, const SegmentCounts& segment, bool isBranch)
{
    counts.warpInstructions += segment.runs;
    counts.threadInstructions += segment.activeLanes();
    if (isBranch) {
        counts.branches += segment.runs;
        counts.divergentBranches += segment.divergences;
    }
}

void addSiteCounts(WarpCounts& counts, const SiteCounts& site, Action action)
{
    SectorCounts* sectors = &counts.loads;
    if (action == Action::Store)
        sectors = &counts.stores;
    if (action == Action::Atomic)
        sectors = &counts.atomics;
    sectors->requests += site.global.requests;
    sectors->sectors += site.global.sectors;
    sectors->idealSectors += site.global.idealSectors;
    counts.sharedRequests += site.sharedRequests;
    counts.sharedPasses += site.passes;
    counts.idealSharedPasses += site.idealPasses;
}

int lineOfSite(const Kernel& kernel, std::size_t site)
{
    return kernel.instructions[kernel.sites[site].instruction].line;
}

std::vector<LineCounts> countLines(const Kernel& kernel, const Tally& tally, WarpCounts& total)
{
    std::vector<LineCounts> lines;
    lines.reserve(kernel.lines.size());
    for (const SourceLocation& location : kernel.lines)
        lines.push_back({location});
    for (std::size_t index = 0; index < kernel.segments.size(); ++index) {
        const Segment& segment = kernel.segments[index];
        const SegmentCounts& counts = tally.segments[index];
        const bool chooses =
            segment.exit == Exit::IndexedBranch || segment.last.isGuarded || counts.divergences > 0;
        for (int i = segment.firstInstruction; counts.runs > 0 && i < segment.endInstruction; ++i) {
            const bool isBranch = chooses && i == segment.endInstruction - 1;
            addSegmentCounts(lines[kernel.instructions[i].line].counts, counts, isBranch);
            addSegmentCounts(total, counts, isBranch);
        }
    }
    for (std::size_t index = 0; index < kernel.sites.size(); ++index) {
        addSiteCounts(lines[lineOfSite(kernel, index)].counts, tally.sites[index],
                      kernel.sites[index].action);
        addSiteCounts(total, tally.sites[index], kernel.sites[index].action);
    }
    return lines;
}

/// Gives each line the sample of its site that wasted the most.
template <class Waste>
void chooseSamples(const Kernel& kernel, std::map<int, Evidence::Access>& accesses, Waste wasteOf,
                   std::vector<LineCounts>& lines, SampleAccess LineCounts::*field)
{
    std::vector<std::int64_t> mostWaste(lines.size(), -1);
    for (auto& [site, access] : accesses) {
        const int line = lineOfSite(kernel, site);
        if (wasteOf(site) > mostWaste[line]) {
            mostWaste[line] = wasteOf(site);
            lines[line].*field = std::move(access.sample);
        }
    }
}

void addSamples(const Kernel& kernel, const Tally& tally, Evidence& evidence, std::vector<LineCounts>& lines)
{
    const auto& sites = tally.sites;
    const auto wastedSectors = [&](int site) {
        return sites[site].global.sectors - sites[site].global.idealSectors;
    };
    const auto wastedPasses = [&](int site) { return sites[site].passes - sites[site].idealPasses; };
    chooseSamples(kernel, evidence.globalAccesses, wastedSectors, lines, &LineCounts::globalSample);
    chooseSamples(kernel, evidence.sharedAccesses, wastedPasses, lines, &LineCounts::sharedSample);

    std::vector<std::int64_t> mostDivergences(lines.size());
    for (auto& [segment, divergence] : evidence.divergences) {
        const int line = kernel.instructions[kernel.segments[segment].endInstruction - 1].line;
        if (tally.segments[segment].divergences > mostDivergences[line]) {
            mostDivergences[line] = tally.segments[segment].divergences;
            lines[line].branchSample = std::move(divergence.sides);
        }
    }
}

} // namespace

void summarize(const Kernel& kernel, const Tally& tally, Evidence evidence, LaunchResult& result)
{
    const auto inSourceOrder = [](const auto& row) {
        return std::pair(row.location.file, row.location.line);
    };
    result.lines = countLines(kernel, tally, result.total);
    result.work = workOf(kernel, tally, evidence, result.total);
    addSamples(kernel, tally, evidence, result.lines);
    std::erase_if(result.lines, [](const LineCounts& line) {
        return line.location.line == 0 || line.counts.warpInstructions == 0;
    });
    std::ranges::sort(result.lines, {}, inSourceOrder);

    for (auto& [place, stray] : evidence.strays)
        result.outOfBounds.push_back(std::move(stray.access));
    std::ranges::stable_sort(result.outOfBounds, {}, inSourceOrder);
    for (const auto& [block, text] : evidence.output)
        result.output += text;
    for (auto& [block, children] : evidence.children)
        std::ranges::move(children, std::back_inserter(result.children));
    std::ranges::stable_sort(result.children, {}, &ChildLaunch::isTail);
    result.fault = std::move(evidence.fault);
}

} // namespace warpline::ptx
