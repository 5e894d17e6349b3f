#pragma once

#include "engine/ptx/execute/Transfers.h"

/// Short cuts for the commonest request: one 32-bit word for each of 32 lanes, in a shape that serveShape has
/// served at that Site before. They count what it would, and return false for anything that needs more.
namespace warpline::ptx {

template <Action Kind>
void moveWords(Core& core, const Step& step, std::byte* data, const Shape& shape)
{
    if constexpr (Kind == Action::Load) {
        loadAllLanes<std::uint32_t>(static_cast<std::uint32_t*>(core.at(step.operands[0])), data, shape,
                                    true);
    } else {
        ++core.changes;
        storeAllLanes<std::uint32_t>(static_cast<std::uint32_t*>(core.at(step.operands[1])), data, shape,
                                     true);
    }
}

template <Action Kind>
bool repeatSharedAccess(Core& core, const Step& step, const SiteState& state)
{
    const Shape& shape = *state.shape;
    const std::uint64_t lowest = static_cast<std::uint32_t>(shape.lowest() + state.offset);
    if (shape.version() != state.servedVersion || lowest % 4 != 0 ||
        lowest + shape.span() > core.shared.size())
        return false;
    ++state.counts->sharedRequests;
    state.counts->passes += shape.lastBankPasses().passes;
    state.counts->idealPasses += shape.lastBankPasses().ideal;
    moveWords<Kind>(core, step, core.shared.data() + lowest, shape);
    return true;
}

template <Action Kind>
bool repeatGlobalAccess(Core& core, const Step& step, SiteState& state)
{
    Shape& shape = *state.shape;
    const std::uint64_t lowest = shape.lowest() + state.offset;
    if (shape.version() != state.servedVersion || lowest % 4 != 0 ||
        !holds(state.region, lowest, shape.span()))
        return false;
    const std::uint64_t offset = lowest - state.region.address;
    // The host cannot foresee a Site's next address, because all Sites go through the same instructions.
    const std::uint64_t expected = offset + 2 * (offset - std::exchange(state.lastOffset, offset));
    if (expected < static_cast<std::uint64_t>(state.region.bytes))
        __builtin_prefetch(state.region.data + expected);
    countGlobalRequest(core, step.site, state, shape, lowest);
    moveWords<Kind>(core, step, state.region.data + offset, shape);
    return true;
}

template <Space In, Action Kind>
void accessWords(Core& core, const Step& step, LaneMask lanes)
{
    SiteState& state = core.sites[step.site];
    followShape(core, step, state, lanes);
    if (In == Space::Shared ? repeatSharedAccess<Kind>(core, step, state)
                            : repeatGlobalAccess<Kind>(core, step, state))
        return;
    serveShape(core, step, lanes);
}

} // namespace warpline::ptx
