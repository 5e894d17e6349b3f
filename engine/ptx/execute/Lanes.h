#pragma once

#include "engine/ptx/decode/Kernel.h"

#include <bit>

namespace warpline::ptx {

template <class Value>
using PerLane = std::array<Value, warpLanes>;

constexpr LaneMask maskOf(int lane)
{
    return LaneMask{1} << lane;
}

/// The lanes of a mask, for a range-based loop.
struct LanesOf {
    LaneMask mask;

    LanesOf begin() const { return *this; }
    static LanesOf end() { return {0}; }
    int operator*() const { return std::countr_zero(mask); }
    void operator++() { mask &= mask - 1; }
    bool operator==(const LanesOf&) const = default;
};

/// The value that a register holds in one lane.
inline std::uint64_t valueIn(const void* values, Storage storage, int lane)
{
    switch (storage) {
    case Storage::Word: return static_cast<const std::uint32_t*>(values)[lane];
    case Storage::Wide: return static_cast<const std::uint64_t*>(values)[lane];
    default: return (*static_cast<const LaneMask*>(values) >> lane) & 1U;
    }
}

void fillLanes(void* values, Storage storage, LaneMask lanes, std::uint64_t value);
void copyLanes(void* to, const void* from, Storage storage, LaneMask lanes);

} // namespace warpline::ptx
