#include "engine/analysis/LineCosts.h"

#include <algorithm>

namespace warpline {
namespace {

/// A line must waste this share of its kernel's sectors, passes or lane slots.
constexpr double minWastedShare = 0.05;
/// Requests that are only misaligned need a quarter more sectors, which the next warp finds in the cache.
constexpr double minExcess = 1.5;

double excessShare(std::int64_t used, std::int64_t needed, std::int64_t kernelTotal)
{
    return ratio(used, needed) >= minExcess ? ratio(used - needed, kernelTotal) : 0;
}

/// Lanes stand idle in the lines after a divergent branch, so the branches share out the kernel's idle lanes.
double divergenceShare(const WarpCounts& line, const KernelCounts& kernel)
{
    // The lanes of a block's last warp that have no thread are idle in any case.
    const int threads = std::max(kernel.resources.threads, 1);
    const double withThreads = ratio(threads, roundUp(threads, warpSize));
    const double idle = std::max(0.0, withThreads - activeLaneShare(kernel.total));
    return idle * ratio(line.divergentBranches, kernel.total.divergentBranches);
}

double wastedShare(Waste waste, const WarpCounts& line, const KernelCounts& kernel)
{
    if (waste == Waste::Divergence)
        return divergenceShare(line, kernel);
    if (waste == Waste::BankConflicts)
        return excessShare(line.sharedPasses, line.idealSharedPasses, kernel.total.sharedPasses);
    const std::int64_t allSectors = globalAccessesOf(kernel.total).sectors;
    return excessShare(line.loads.sectors, line.loads.idealSectors, allSectors) +
           excessShare(line.stores.sectors, line.stores.idealSectors, allSectors);
}

std::string describeSectors(const WarpCounts& counts)
{
    const auto excess = [](const SectorCounts& each) { return each.sectors - each.idealSectors; };
    const bool areStoresWorse = excess(counts.stores) > excess(counts.loads);
    const SectorCounts& worse = areStoresWorse ? counts.stores : counts.loads;
    return fmt::format("a warp's {} touches {:.1f} sectors on average, where {:.1f} would do",
                       areStoresWorse ? "store" : "load", ratio(worse.sectors, worse.requests),
                       ratio(worse.idealSectors, worse.requests));
}

/// A session may hold any numbers, and the pictures take only those of a real request.
bool isDrawable(const SampleAccess& sample)
{
    const auto isNear = [](Bytes address) { return address >= 0 && address < (Bytes{1} << 56); };
    return !sample.addresses.empty() && std::ssize(sample.addresses) <= warpSize && sample.width > 0 &&
           sample.width <= sectorBytes && std::ranges::all_of(sample.addresses, isNear);
}

Mechanism sectorMechanism(const SampleAccess& sample)
{
    const WarpAccess access{sample.addresses, sample.width};
    const std::set<Bytes> distinct(sample.addresses.begin(), sample.addresses.end());
    const auto sectors = std::ssize(access.touched(sectorBytes));
    const Bytes used = std::ssize(distinct) * sample.width;
    return {access,
            fmt::format("One request of a warp, with {} active, touches {} in {}. It uses {} of their {}.",
                        counted(std::ssize(sample.addresses), "lane"), counted(sectors, "sector"),
                        counted(std::ssize(access.touched(lineBytes)), "cache line"), withCommas(used),
                        counted(sectors * sectorBytes, "byte"))};
}

Mechanism bankMechanism(SampleAccess sample)
{
    // A bank serves a whole word, however few of its bytes a lane wants.
    const Bytes width = std::max(sample.width, bankBytes);
    for (Bytes& address : sample.addresses)
        address -= address % width;
    const BankAccess access = bankAccess(sample.addresses, width);
    std::string text = fmt::format("One request of a warp takes {} {} through the banks", access.passes,
                                   access.passes == 1 ? "pass" : "passes");
    if (access.passes == access.leastPasses)
        return {access, text + ", with no conflict."};
    text += fmt::format(", where {} would do: lanes that want different words of one bank take turns.",
                        access.leastPasses);
    return {access, text};
}

Mechanism branchMechanism(const std::vector<std::uint32_t>& sides)
{
    std::vector<PathPass> passes;
    for (const std::uint32_t lanes : sides) {
        PathPass pass{.path = static_cast<int>(passes.size())};
        for (int lane = 0; lane < warpSize; ++lane)
            pass.active.at(lane) = ((lanes >> lane) & 1U) != 0;
        passes.push_back(pass);
    }
    return {passes, fmt::format("One warp diverges here, and runs their {} one after another.",
                                counted(std::ssize(passes), "path"))};
}

} // namespace

std::vector<CostlyLine> costlyLinesOf(const KernelCounts& kernel)
{
    std::vector<CostlyLine> costly;
    for (const LineCounts& line : kernel.lines) {
        for (const Waste waste : allWastes) {
            if (const double share = wastedShare(waste, line.counts, kernel); share >= minWastedShare)
                costly.push_back({&line, waste, share});
        }
    }
    std::ranges::stable_sort(costly, std::greater<>(), &CostlyLine::share);
    return costly;
}

bool slowsKernel(Waste waste, KernelLimit limit)
{
    using enum KernelLimit;
    if (waste == Waste::Uncoalesced)
        return limit == DeviceMemory || limit == Cache || limit == Link || limit == Latency;
    if (waste == Waste::BankConflicts)
        return limit == SharedMemory || limit == Latency;
    return limit == Instructions || limit == DoublePrecision || limit == SpecialFunctions;
}

std::string describe(Waste waste, const WarpCounts& counts)
{
    if (waste == Waste::Uncoalesced)
        return describeSectors(counts);
    if (waste == Waste::Divergence)
        return fmt::format("a warp's lanes go different ways at {} of the branches",
                           formatPercent(ratio(counts.divergentBranches, counts.branches)));
    return fmt::format("a request to shared memory takes {:.1f} passes on average, where {:.1f} would do",
                       ratio(counts.sharedPasses, counts.sharedRequests),
                       ratio(counts.idealSharedPasses, counts.sharedRequests));
}

std::string_view nameOf(KernelLimit limit)
{
    constexpr std::array names{
        "launch",        "latency", "instructions",  "double-precision", "special-functions",
        "device-memory", "cache",   "shared-memory", "atomics",          "link"};
    return names.at(indexOf(limit));
}

std::string_view describe(KernelLimit limit)
{
    constexpr std::array texts{
        "launch overhead", "latency",    "instruction issue", "double precision", "special functions",
        "device memory",   "the caches", "shared memory",     "atomics",          "the link to the host"};
    return texts.at(indexOf(limit));
}

SectorCounts globalAccessesOf(const WarpCounts& counts)
{
    SectorCounts sum;
    for (const SectorCounts& each : {counts.loads, counts.stores, counts.atomics}) {
        sum.requests += each.requests;
        sum.sectors += each.sectors;
        sum.idealSectors += each.idealSectors;
    }
    return sum;
}

double activeLaneShare(const WarpCounts& counts)
{
    return counts.warpInstructions > 0 ? ratio(counts.threadInstructions, counts.warpInstructions) / warpSize
                                       : 1;
}

std::optional<Mechanism> mechanismOf(const LineCounts& line, Waste waste)
{
    if (waste == Waste::Uncoalesced && isDrawable(line.globalSample))
        return sectorMechanism(line.globalSample);
    if (waste == Waste::BankConflicts && isDrawable(line.sharedSample))
        return bankMechanism(line.sharedSample);
    if (waste == Waste::Divergence && !line.branchSample.empty())
        return branchMechanism(line.branchSample);
    return std::nullopt;
}

} // namespace warpline
