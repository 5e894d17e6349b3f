#include "engine/ptx/execute/Lanes.h"

namespace warpline::ptx {
namespace {

constexpr PerLane<LaneMask> laneBits = [] {
    PerLane<LaneMask> bits{};
    for (int lane = 0; lane < warpLanes; ++lane)
        bits[lane] = maskOf(lane);
    return bits;
}();

/// It has no branch, so that the compiler can use vector instructions.
template <class Value>
void blendLanes(Value* __restrict to, const Value* __restrict from, LaneMask lanes)
{
    for (int lane = 0; lane < warpLanes; ++lane) {
        const auto chosen = static_cast<Value>(-static_cast<std::int32_t>((lanes & laneBits[lane]) != 0));
        to[lane] ^= (to[lane] ^ from[lane]) & chosen;
    }
}

} // namespace

void fillLanes(void* values, Storage storage, LaneMask lanes, std::uint64_t value)
{
    if (storage == Storage::Predicate) {
        const LaneMask all = value == 0 ? 0 : allLanes;
        return copyLanes(values, &all, storage, lanes);
    }
    for (const int lane : LanesOf{lanes}) {
        if (storage == Storage::Word)
            static_cast<std::uint32_t*>(values)[lane] = static_cast<std::uint32_t>(value);
        else
            static_cast<std::uint64_t*>(values)[lane] = value;
    }
}

void copyLanes(void* to, const void* from, Storage storage, LaneMask lanes)
{
    if (storage == Storage::Word)
        return blendLanes(static_cast<std::uint32_t*>(to), static_cast<const std::uint32_t*>(from), lanes);
    if (storage == Storage::Wide)
        return blendLanes(static_cast<std::uint64_t*>(to), static_cast<const std::uint64_t*>(from), lanes);
    LaneMask& predicate = *static_cast<LaneMask*>(to);
    predicate = (predicate & ~lanes) | (*static_cast<const LaneMask*>(from) & lanes);
}

} // namespace warpline::ptx
