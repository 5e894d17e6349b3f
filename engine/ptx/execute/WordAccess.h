#pragma once

#include "engine/ptx/execute/Transfers.h"

/// Short cuts for the commonest request: one 32-bit word for each of 32 lanes, in a shape that serveShape has
/// served at that Site before. They count what it would, and leave anything that needs more to it. Each
/// call that they make is their last act, so that they need to save no registers.
namespace warpline::ptx {

/// Compilers copy and fill arrays piecemeal, which stalls the vector loads that follow. This is moved whole.
using EightWords = std::uint32_t __attribute__((vector_size(32)));

inline void copySixteenWords(void* to, const void* from)
{
    for (const std::size_t offset : {std::size_t{0}, sizeof(EightWords)}) {
        EightWords words;
        std::memcpy(&words, static_cast<const std::byte*>(from) + offset, sizeof(words));
        std::memcpy(static_cast<std::byte*>(to) + offset, &words, sizeof(words));
    }
}

/// Moves the words of one half of the warp, whose Pattern is not Scattered.
template <Action Kind>
void moveGroup(std::uint32_t* values, std::byte* data, const Shape& shape, int group)
{
    values += group * Shape::groupLanes;
    data += shape.offsets()[group * Shape::groupLanes];
    if (shape.patternOf(group) == Shape::Pattern::Adjacent) {
        if constexpr (Kind == Action::Load)
            copySixteenWords(values, data);
        else
            copySixteenWords(data, values);
    } else if constexpr (Kind == Action::Load) {
        const EightWords copies = EightWords{} + elementAt<std::uint32_t>(data);
        std::memcpy(values, &copies, sizeof(copies));
        std::memcpy(values + Shape::groupLanes / 2, &copies, sizeof(copies));
    } else {
        std::memcpy(data, values + Shape::groupLanes - 1, sizeof(std::uint32_t));
    }
}

template <Action Kind>
void moveWords(Core& core, const Step& step, std::byte* data, const Shape& shape)
{
    auto* values = static_cast<std::uint32_t*>(core.at(step.operands[Kind == Action::Load ? 0 : 1]));
    if constexpr (Kind == Action::Store)
        ++core.changes;
    if (shape.isScattered())
        return moveScatteredWords(Kind, values, data, shape);
    moveGroup<Kind>(values, data, shape, 0);
    moveGroup<Kind>(values, data, shape, 1);
}

template <Action Kind>
void repeatSharedAccess(Core& core, const Step& step, SiteState& state)
{
    const Shape& shape = *state.shape;
    const std::uint64_t lowest = static_cast<std::uint32_t>(shape.lowest() + state.offset);
    if (shape.version() != state.repeats.version || lowest % 4 != 0 || lowest >= state.repeats.room)
        return serveShape(core, step, allLanes);
    ++state.repeats.sharedRequests;
    moveWords<Kind>(core, step, core.shared.data() + lowest, shape);
}

/// The host cannot foresee a Site's next address, because all Sites go through the same instructions.
inline void prefetchAhead(SiteState& state, std::uint64_t offset)
{
    constexpr std::uint64_t requestsAhead = 4;
    const std::uint64_t expected =
        offset + requestsAhead * (offset - std::exchange(state.lastOffset, offset));
    if (expected < state.repeats.room)
        __builtin_prefetch(state.region.data + expected);
}

/// Serves a repeat for which counting it is not enough.
template <Action Kind>
[[gnu::noinline]] void noteAndMoveWords(Core& core, const Step& step, SiteState& state, std::uint64_t offset)
{
    noteRepeat(core, step.site, state, offset);
    moveWords<Kind>(core, step, state.region.data + offset, *state.shape);
}

template <Action Kind>
void repeatGlobalAccess(Core& core, const Step& step, SiteState& state)
{
    const Shape& shape = *state.shape;
    const std::uint64_t lowest = shape.lowest() + state.offset;
    const std::uint64_t offset = lowest - state.region.address;
    if (shape.version() != state.repeats.version || lowest % 4 != 0 || offset >= state.repeats.room)
        return serveShape(core, step, allLanes);
    prefetchAhead(state, offset);
    const bool startsPhase = state.repeats.globalRequests[Repeats::phaseOf(lowest)]++ == 0;
    if (startsPhase || core.block->reuseKey != 0 || !state.coverTouches(shape, offset))
        return noteAndMoveWords<Kind>(core, step, state, offset);
    moveWords<Kind>(core, step, state.region.data + offset, shape);
}

/// Moves the shape to the Step's addresses, and returns false where they lie otherwise.
template <Action Kind>
bool keepsShape(const Core& core, const Step& step, Shape& shape)
{
    const Operand& address = step.operands[Kind == Action::Load ? 1 : 0];
    if (address.storage == Storage::Wide)
        return shape.moveTo(static_cast<const std::uint64_t*>(core.at(address)), allLanes, 4);
    return shape.moveTo(static_cast<const std::uint32_t*>(core.at(address)), allLanes,
                        core.kernel->sites[step.site]);
}

/// The Site's shape must be up to date, with all 32 lanes.
template <Space In, Action Kind>
void repeatAccess(Core& core, const Step& step, SiteState& state)
{
    if constexpr (In == Space::Shared)
        repeatSharedAccess<Kind>(core, step, state);
    else
        repeatGlobalAccess<Kind>(core, step, state);
}

/// For a Site whose shape an earlier one has brought up to date.
template <Space In, Action Kind>
void accessInKnownShape(Core& core, const Step& step, LaneMask lanes, SiteState& state)
{
    if (lanes != allLanes)
        return serveShape(core, step, lanes);
    repeatAccess<In, Kind>(core, step, state);
}

template <Space In, Action Kind>
void accessInOwnShape(Core& core, const Step& step, LaneMask lanes, SiteState& state)
{
    if (lanes != allLanes || !keepsShape<Kind>(core, step, *state.shape))
        return serveNewShape(core, step, lanes);
    repeatAccess<In, Kind>(core, step, state);
}

} // namespace warpline::ptx
