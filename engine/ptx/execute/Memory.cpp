#include "engine/ptx/execute/Memory.h"
#include "engine/gpu/BankConflicts.h"
#include "engine/ptx/Addresses.h"

namespace warpline::ptx {
namespace {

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
    case Space::Shared: return placeWithin(request, core.shared.data(), core.shared.size());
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

void countShared(Core& core, const Step& step, const Request& request)
{
    SiteCounts& counts = core.tally.sites[step.site];
    const Shape::BankPasses banks = request.shape->bankPassesAt(static_cast<std::uint32_t>(request.lowest));
    ++counts.sharedRequests;
    counts.passes += banks.passes;
    counts.idealPasses += banks.ideal;
    if (SiteState& state = core.sites[step.site]; banks.passes > state.mostPasses)
        keepSample(core, step.site, Space::Shared, *request.shape, request.lowest,
                   state.mostPasses = banks.passes);
}

void countConstant(Core& core, const Step& step, const Site& site, const Request& request)
{
    const std::span<const Shape::Run> runs = request.shape->runs();
    core.tally.sites[step.site].constantPasses += request.shape->distinctBytes() / site.width;
    if (SiteState& state = core.sites[step.site]; request.space == Space::Constant)
        state.noteTouches(runs, request.lowest - state.region.address);
}

void notePoll(Core& core, const Step& step, const Request& request)
{
    const LaneMask lanes = request.shape->lanes();
    SpinWatch& spin = core.warp->spin;
    spin.hasPolled = true;
    spin.signature = (spin.signature * 31 + request.lowest) * 31 + lanes;
    spin.signature = spin.signature * 31 + core.valueOf(step.operands[0], std::countr_zero(lanes));
}

/// The Site has just served all 32 lanes in one piece of memory.
void expectRepeats(const Core& core, const Step& step, SiteState& state)
{
    const Shape& shape = *state.shape;
    Repeats& repeats = state.repeats;
    repeats.moveInto(*state.counts);
    repeats.version = shape.version();
    if (core.kernel->sites[step.site].space == Space::Shared) {
        repeats.room = core.shared.size() - shape.span() + 1;
        repeats.banks = shape.lastBankPasses();
    } else {
        repeats.room = state.region.bytes - shape.span() + 1;
        repeats.idealSectors = shape.idealSectors();
    }
}

} // namespace

bool serveRequest(Core& core, const Step& step, Shape& shape, std::uint64_t lowest)
{
    const Site& site = core.kernel->sites[step.site];
    Request request{site.space == Space::Generic ? spaceAt(lowest) : site.space, &shape, lowest};
    if (!shape.isAlignedAt(lowest) || !placeRequest(core, step, site, request))
        return false;
    switch (request.space) {
    case Space::Global: countGlobalRequest(core, step.site, core.sites[step.site], shape, lowest); break;
    case Space::Shared: countShared(core, step, request); break;
    case Space::Local: ++core.tally.sites[step.site].localRequests; break;
    default: countConstant(core, step, site, request); break;
    }
    if (site.action == Action::Atomic)
        runAtomic(core, step, request);
    else
        transfer(core, step, request);
    if (site.action == Action::Store && request.space != Space::Local)
        ++core.changes;
    if (site.polls && request.space != Space::Local)
        notePoll(core, step, request);
    return true;
}

void serveShape(Core& core, const Step& step, LaneMask lanes)
{
    SiteState& state = core.sites[step.site];
    Shape& shape = *state.shape;
    state.repeats.version = 0;
    if (shape.lanes() == 0 || !serveRequest(core, step, shape, shape.lowest() + state.offset))
        accessInParts(core, step, lanes);
    else if (lanes == allLanes && step.path == Path::WordAccess)
        expectRepeats(core, step, state);
}

void serveNewShape(Core& core, const Step& step, LaneMask lanes)
{
    followShape(core, step, core.sites[step.site], lanes);
    serveShape(core, step, lanes);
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
    state.marked = {};
    state.region = *region;
    state.touches = known->second;
    return true;
}

void keepSample(Core& core, int site, Space space, const Shape& shape, std::uint64_t lowest,
                std::int64_t cost)
{
    // The picture of the banks shows whole words.
    const bool isShared = space == Space::Shared;
    const Bytes unit = isShared ? 4 : 1;
    SampleAccess sample{.width = std::max<Bytes>(core.kernel->sites[site].width, unit)};
    sample.addresses.reserve(warpLanes);
    for (const int lane : LanesOf{shape.lanes()}) {
        const auto address = static_cast<Bytes>(lowest % bytesInLine + shape.offsets()[lane]);
        sample.addresses.push_back(address & -unit);
    }
    // That picture has no place for inactive lanes, on which the passes of wide words can depend.
    if (isShared && shape.lanes() != allLanes && sample.width > bankBytes &&
        bankAccess(sample.addresses, sample.width).passes != cost)
        return;
    auto& samples = isShared ? core.evidence.sharedAccesses : core.evidence.globalAccesses;
    samples[site] = {cost, core.block->index, std::move(sample)};
}

void noteRepeat(Core& core, int site, SiteState& state, std::uint64_t offset)
{
    Shape& shape = *state.shape;
    const std::uint64_t lowest = state.region.address + offset;
    if (const int phase = Repeats::phaseOf(lowest); state.repeats.globalRequests[phase] == 1) {
        const Shape::Footprint footprint = shape.footprintAt(lowest);
        state.repeats.usedPhases |= maskOf(phase);
        state.repeats.footprints[phase] = footprint;
        if (footprint.sectors > state.mostSectors)
            keepSample(core, site, Space::Global, shape, lowest, state.mostSectors = footprint.sectors);
    }
    if (core.block->reuseKey != 0)
        watchReuse(core, site, shape, lowest);
    state.noteTouches(shape.runs(), offset);
    // A search can cost as much as several requests, and may find nothing.
    constexpr unsigned repeatsBetweenSearches = 8;
    if (state.touches != nullptr && ++state.notedRepeats % repeatsBetweenSearches == 0)
        state.touches->findMarkedStretch(offset, state.marked);
}

void watchReuse(Core& core, int site, Shape& shape, std::uint64_t lowest)
{
    if (core.kernel->sites[site].action != Action::Load)
        return;
    Reuse& reuse = core.tally.loadReuse;
    reuse.requested += shape.footprintAt(lowest).sectors;
    for (const Shape::Run& run : shape.runs())
        reuse.distinct += core.reuse.add(core.block->reuseKey, (lowest + run.begin) / bytesInSector,
                                         (lowest + run.end - 1) / bytesInSector);
}

} // namespace warpline::ptx
