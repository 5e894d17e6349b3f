#include "engine/ptx/Addresses.h"
#include "engine/ptx/execute/Transfers.h"

namespace warpline::ptx {
namespace {

constexpr std::uint64_t bytesInSector = 32;
constexpr std::uint64_t bytesInLine = 128;

/// Sets `data` if the request lies within those bytes of its space.
bool placeWithin(Request& request, std::byte* memory, std::uint64_t bytes)
{
    request.lowest = static_cast<std::uint32_t>(request.lowest);
    if (request.lowest + request.shape->span() > bytes)
        return false;
    request.data = memory + request.lowest;
    return true;
}

bool placeRequest(Core& core, const Step& step, const Site& site, Request& request)
{
    switch (request.space) {
    case Space::Shared: return placeWithin(request, core.block->shared.data(), core.block->shared.size());
    case Space::Local:
        request.laneStride = core.warp->localStride;
        return placeWithin(request, core.warp->local.data(), core.activation->localEnd);
    case Space::Parameter: {
        const std::span<const std::byte> parameters = core.running->launch.parameters;
        return site.action == Action::Load &&
               placeWithin(request, const_cast<std::byte*>(parameters.data()), parameters.size());
    }
    default: break;
    }
    const Region& region = core.sites[step.site].region;
    const std::uint32_t span = request.shape->span();
    if (!holds(region, request.lowest, span) &&
        !(switchRegion(core, step.site, request.lowest) && holds(region, request.lowest, span)))
        return false;
    request.data = region.data + (request.lowest - region.address);
    return true;
}

void markRuns(SiteState& state, std::span<const Shape::Run> runs, std::uint64_t offset)
{
    if (state.touches == nullptr)
        return;
    if (runs.size() > 1) {
        for (const Shape::Run& run : runs)
            state.touches->mark({offset + run.begin, offset + run.end});
        return;
    }
    if (offset < state.unmarked.begin || offset > state.unmarked.end) {
        state.markTouches();
        state.unmarked.begin = offset;
    }
    state.unmarked.end = std::max(state.unmarked.end, offset + runs[0].end);
}

/// How many aligned pieces of `Size` bytes the runs reach into.
template <std::uint64_t Size>
std::int64_t countPieces(std::span<const Shape::Run> runs, std::uint64_t lowest)
{
    std::uint64_t count = 0;
    std::uint64_t firstUncounted = 0;
    for (const Shape::Run& run : runs) {
        const std::uint64_t end = (lowest + run.end + Size - 1) / Size;
        count += end - std::max((lowest + run.begin) / Size, firstUncounted);
        firstUncounted = end;
    }
    return static_cast<std::int64_t>(count);
}

void countGlobal(Core& core, const Step& step, const Site& site, const Request& request)
{
    SiteState& state = core.sites[step.site];
    SiteCounts& counts = core.tally.sites[step.site];
    const std::span<const Shape::Run> runs = request.shape->runs();
    markRuns(state, runs, request.lowest - state.region.address);
    const std::int64_t sectors = countPieces<bytesInSector>(runs, request.lowest);
    ++counts.global.requests;
    counts.global.sectors += sectors;
    counts.global.idealSectors +=
        static_cast<std::int64_t>((request.shape->distinctBytes() + bytesInSector - 1) / bytesInSector);
    counts.lines += countPieces<bytesInLine>(runs, request.lowest);
    if (sectors > state.mostSectors)
        keepSample(core, step.site, request, state.mostSectors = sectors);
    if (core.block->reuseKey != 0)
        watchReuse(core, site, request, sectors);
}

void countShared(Core& core, const Step& step, const Request& request)
{
    SiteCounts& counts = core.tally.sites[step.site];
    const Shape::BankPasses banks = request.shape->bankPassesAt(static_cast<std::uint32_t>(request.lowest));
    ++counts.sharedRequests;
    counts.passes += banks.passes;
    counts.idealPasses += banks.ideal;
    if (SiteState& state = core.sites[step.site]; banks.passes > state.mostPasses)
        keepSample(core, step.site, request, state.mostPasses = banks.passes);
}

[[gnu::noinline]] void countConstant(Core& core, const Step& step, const Site& site, const Request& request)
{
    const std::span<const Shape::Run> runs = request.shape->runs();
    core.tally.sites[step.site].constantPasses += request.shape->distinctBytes() / site.width;
    if (SiteState& state = core.sites[step.site]; request.space == Space::Constant)
        markRuns(state, runs, request.lowest - state.region.address);
}

void notePoll(Core& core, const Step& step, const Request& request)
{
    const LaneMask lanes = request.shape->lanes();
    SpinWatch& spin = core.warp->spin;
    spin.hasPolled = true;
    spin.signature = (spin.signature * 31 + request.lowest) * 31 + lanes;
    spin.signature = spin.signature * 31 + core.valueOf(step.operands[0], std::countr_zero(lanes));
}

void moveBytes(Core& core, const Step& step, const Site& site, const Request& request)
{
    if (site.action == Action::Atomic)
        return runAtomic(core, step, request);
    if (site.action == Action::Store && request.space != Space::Local)
        ++core.changes;
    // The commonest kind, one 32-bit word for every lane, is worth a short cut.
    const Operand& value = step.operands[site.action == Action::Load ? 0 : 1];
    const bool isOneWord = site.width == 4 && site.elementBytes == 4 && value.storage == Storage::Word;
    if (!isOneWord || site.isOrdered || request.shape->lanes() != allLanes || request.laneStride != 0)
        return transfer(core, step, request);
    auto* words = static_cast<std::uint32_t*>(core.at(value));
    if (site.action == Action::Load)
        loadAllLanes<std::uint32_t>(words, request.data, *request.shape, true);
    else
        storeAllLanes<std::uint32_t>(words, request.data, *request.shape, true);
}

/// Brings the site's shape up to date. Returns the lowest address, unless the lanes are too far apart.
template <class Address>
std::optional<std::uint64_t> followShape(Shape& shape, const Site& site, bool isKnown, const void* values,
                                         LaneMask lanes)
{
    const auto* addresses = static_cast<const Address*>(values);
    const bool isSame = shape.isFor(lanes, site.width) && (isKnown || shape.matches(addresses));
    if (!isSame && !shape.assign(addresses, lanes, site.width))
        return std::nullopt;
    return std::uint64_t{shape.lowestOf(addresses)} + site.offset;
}

} // namespace

bool serveRequest(Core& core, const Step& step, Shape& shape, std::uint64_t lowest)
{
    const Site& site = core.kernel->sites[step.site];
    Request request{site.space == Space::Generic ? spaceAt(lowest) : site.space, &shape, lowest};
    if (!shape.isAlignedAt(lowest) || !placeRequest(core, step, site, request))
        return false;
    switch (request.space) {
    case Space::Global: countGlobal(core, step, site, request); break;
    case Space::Shared: countShared(core, step, request); break;
    case Space::Local: ++core.tally.sites[step.site].localRequests; break;
    default: countConstant(core, step, site, request); break;
    }
    moveBytes(core, step, site, request);
    if (site.polls && request.space != Space::Local)
        notePoll(core, step, request);
    return true;
}

void accessMemory(Core& core, const Step& step, LaneMask lanes)
{
    const Site& site = core.kernel->sites[step.site];
    Shape& shape = core.shapes[site.shapeSite];
    const bool isKnown = site.shapeSite != step.site;
    const Operand& address = step.operands[step.results];
    const std::optional<std::uint64_t> lowest =
        address.storage == Storage::Wide
            ? followShape<std::uint64_t>(shape, site, isKnown, core.at(address), lanes)
            : followShape<std::uint32_t>(shape, site, isKnown, core.at(address), lanes);
    if (!lowest || !serveRequest(core, step, shape, *lowest))
        accessInParts(core, step, lanes);
}

bool switchRegion(Core& core, int site, std::uint64_t address)
{
    GlobalMemory& memory = core.running->memory;
    const Region* region = memory.find(address);
    if (region == nullptr)
        return false;
    const Action action = core.kernel->sites[site].action;
    const auto [known, isNew] = core.touchMaps.try_emplace({region, action});
    if (isNew)
        known->second = memory.touchMapOf(*region, action);
    SiteState& state = core.sites[site];
    state.markTouches();
    state.region = *region;
    state.touches = known->second;
    return true;
}

void keepSample(Core& core, int site, const Request& request, std::int64_t cost)
{
    // The picture of the banks shows whole words.
    const bool isShared = request.space == Space::Shared;
    const Bytes unit = isShared ? 4 : 1;
    SampleAccess sample{.width = std::max<Bytes>(core.kernel->sites[site].width, unit)};
    sample.addresses.reserve(warpLanes);
    for (const int lane : LanesOf{request.shape->lanes()}) {
        const auto address =
            static_cast<Bytes>(request.lowest % bytesInLine + request.shape->offsets()[lane]);
        sample.addresses.push_back(address & -unit);
    }
    auto& samples = isShared ? core.evidence.sharedAccesses : core.evidence.globalAccesses;
    samples[site] = {cost, core.block->index, std::move(sample)};
}

void watchReuse(Core& core, const Site& site, const Request& request, std::int64_t sectors)
{
    if (site.action == Action::Atomic)
        return;
    const bool stores = site.action == Action::Store;
    Reuse& reuse = stores ? core.tally.storeReuse : core.tally.loadReuse;
    reuse.requested += sectors;
    for (const Shape::Run& run : request.shape->runs())
        reuse.distinct += core.reuse.add(core.block->reuseKey, (request.lowest + run.begin) / bytesInSector,
                                         (request.lowest + run.end - 1) / bytesInSector, stores);
}

} // namespace warpline::ptx
