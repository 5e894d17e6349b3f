#pragma once

#include "engine/ptx/execute/Core.h"

namespace warpline::ptx {

/// Lanes of one instruction whose bytes all lie in one piece of memory.
struct Request {
    /// It is never Generic.
    Space space = Space::Global;
    Shape* shape = nullptr;
    /// The lowest address, within the space.
    std::uint64_t lowest = 0;
    /// A lane's bytes are at `data`, plus its offset in the shape, plus its number times `laneStride`.
    std::byte* data = nullptr;
    Bytes laneStride = 0;

    std::byte* dataOf(int lane) const { return data + shape->offsets()[lane] + lane * laneStride; }
};

/// Brings the Site's shape up to date with the addresses of a Load, a Store or an Atomic.
[[gnu::always_inline]] inline void followShape(const Core& core, const Step& step, const SiteState& state,
                                               LaneMask lanes)
{
    if (!state.ownsShape)
        return;
    const Site& site = core.kernel->sites[step.site];
    const Operand& address = step.operands[step.results];
    if (address.storage == Storage::Wide)
        state.shape->follow(static_cast<const std::uint64_t*>(core.at(address)), lanes, site.width);
    else
        state.shape->follow(static_cast<const std::uint32_t*>(core.at(address)), lanes, site);
}

/// Then runs and counts it. What lies outside its memory is recorded, and left out.
[[gnu::noinline]] void serveShape(Core& core, const Step& step, LaneMask lanes);
/// Does both.
[[gnu::noinline]] void serveNewShape(Core& core, const Step& step, LaneMask lanes);
void loadPartially(Core& core, const Step& step, LaneMask lanes);
/// What a lane can reach from a generic address up to the end of its piece of memory. It may be empty.
std::span<std::byte> memoryFrom(const Core& core, int lane, std::uint64_t address);

/// The rest serves those.
///
/// Returns false, having done nothing, unless all the lanes are aligned and within one piece of memory.
bool serveRequest(Core& core, const Step& step, Shape& shape, std::uint64_t lowest);
/// Serves lanes that lie in several pieces of memory, or in none.
[[gnu::noinline]] void accessInParts(Core& core, const Step& step, LaneMask lanes);
/// Makes the region that holds the address the site's own. Returns false where there is none.
[[gnu::noinline]] bool switchRegion(Core& core, int site, std::uint64_t address);

/// These move the bytes of any request.
[[gnu::noinline]] void transfer(Core& core, const Step& step, const Request& request);
[[gnu::noinline]] void runAtomic(Core& core, const Step& step, const Request& request);
/// Loads or stores one word for each of the 32 lanes.
[[gnu::noinline]] void moveScatteredWords(Action action, std::uint32_t* values, std::byte* data,
                                          const Shape& shape);

[[gnu::noinline]] void keepSample(Core& core, int site, Space space, const Shape& shape, std::uint64_t lowest,
                                  std::int64_t cost);
/// Notes the footprint, the reuse and the touches of one of a Site's Repeats, at `offset` in its region.
void noteRepeat(Core& core, int site, SiteState& state, std::uint64_t offset);
[[gnu::noinline]] void watchReuse(Core& core, int site, Shape& shape, std::uint64_t lowest);

/// The request must lie within the Site's region.
inline void countGlobalRequest(Core& core, int site, SiteState& state, Shape& shape, std::uint64_t lowest)
{
    const Shape::Footprint footprint = shape.footprintAt(lowest);
    SiteCounts& counts = *state.counts;
    ++counts.global.requests;
    counts.global.sectors += footprint.sectors;
    counts.global.idealSectors += shape.idealSectors();
    counts.lines += footprint.lines;
    state.noteTouches(shape.runs(), lowest - state.region.address);
    if (footprint.sectors > state.mostSectors)
        keepSample(core, site, Space::Global, shape, lowest, state.mostSectors = footprint.sectors);
    if (core.block->reuseKey != 0)
        watchReuse(core, site, shape, lowest);
}

} // namespace warpline::ptx
