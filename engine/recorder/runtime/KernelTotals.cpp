#include "engine/recorder/runtime/KernelTotals.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

void accumulate(SectorCounts& total, const SectorCounts& part)
{
    total.requests += part.requests;
    total.sectors += part.sectors;
    total.idealSectors += part.idealSectors;
}

void accumulate(WarpCounts& total, const WarpCounts& part)
{
    total.warpInstructions += part.warpInstructions;
    total.threadInstructions += part.threadInstructions;
    accumulate(total.loads, part.loads);
    accumulate(total.stores, part.stores);
    accumulate(total.atomics, part.atomics);
    total.sharedRequests += part.sharedRequests;
    total.sharedPasses += part.sharedPasses;
    total.idealSharedPasses += part.idealSharedPasses;
    total.branches += part.branches;
    total.divergentBranches += part.divergentBranches;
}

double sectorsPerRequest(const WarpCounts& counts)
{
    return ratio(counts.loads.sectors + counts.stores.sectors + counts.atomics.sectors,
                 counts.loads.requests + counts.stores.requests + counts.atomics.requests);
}

/// A launch's samples replace those before if its requests cost more.
void accumulate(LineCounts& total, const LineCounts& part)
{
    const auto passesPerRequest = [](const WarpCounts& counts) {
        return ratio(counts.sharedPasses, counts.sharedRequests);
    };
    if (sectorsPerRequest(part.counts) > sectorsPerRequest(total.counts))
        total.globalSample = part.globalSample;
    if (passesPerRequest(part.counts) > passesPerRequest(total.counts))
        total.sharedSample = part.sharedSample;
    if (total.branchSample.empty())
        total.branchSample = part.branchSample;
    accumulate(total.counts, part.counts);
}

} // namespace

void KernelTotals::add(const Launched& launch, const ptx::LaunchResult& result)
{
    const auto [index, isNew] = m_indices.try_emplace(std::string(launch.kernel), m_totals.size());
    if (isNew)
        m_totals.push_back({});
    Total& total = m_totals[index->second];
    KernelCounts& counts = total.counts;
    counts.name = launch.kernel;
    counts.location = launch.location;
    ++counts.launches;
    counts.isSampled = counts.isSampled || result.isSampled;
    if (result.total.warpInstructions > total.longest) {
        total.longest = result.total.warpInstructions;
        counts.resources = launch.resources;
        counts.limit = launch.limit;
    }
    accumulate(counts.total, result.total);
    for (const LineCounts& line : result.lines) {
        const SourceLocation& at = line.location;
        const auto [known, isFirst] = total.lines.try_emplace({at.file, at.line, at.column}, line);
        if (!isFirst)
            accumulate(known->second, line);
    }
    for (const OutOfBounds& access : result.outOfBounds)
        addOutOfBounds(launch, access);
}

void KernelTotals::addOutOfBounds(const Launched& launch, const OutOfBounds& access)
{
    const auto known = std::ranges::find_if(m_outOfBounds, [&](const OutOfBounds& other) {
        return other.location == access.location && other.writes == access.writes &&
               other.kernel == launch.kernel;
    });
    if (known != m_outOfBounds.end()) {
        known->count += access.count;
        return;
    }
    OutOfBounds& first = m_outOfBounds.emplace_back(access);
    first.kernel = launch.kernel;
    first.launch = idAt<CallId>(launch.ordinal);
}

std::vector<KernelCounts> KernelTotals::kernels() const
{
    std::vector<KernelCounts> kernels;
    for (const Total& total : m_totals) {
        KernelCounts& counts = kernels.emplace_back(total.counts);
        for (const auto& [place, line] : total.lines)
            counts.lines.push_back(line);
    }
    return kernels;
}

} // namespace warpline::recorder
