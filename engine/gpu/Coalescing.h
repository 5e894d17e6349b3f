#pragma once

#include "engine/base/Units.h"

#include <set>
#include <vector>

namespace warpline {

/// The smallest unit that a request moves between the caches.
constexpr Bytes sectorBytes = 32;
constexpr Bytes lineBytes = 128;
/// What a miss fetches from device memory: two sectors.
constexpr Bytes fetchBytes = 64;

/// One instruction of one warp in device memory.
struct WarpAccess {
    /// One address for each lane.
    std::vector<Bytes> addresses;
    Bytes width = 0;

    /// The aligned units of this size that it touches.
    std::set<std::int64_t> touched(Bytes unit) const
    {
        std::set<std::int64_t> units;
        for (const Bytes address : addresses)
            units.insert({address / unit, (address + width - 1) / unit});
        return units;
    }

    Bytes askedBytes() const { return std::ssize(addresses) * width; }
    double efficiency() const { return ratio(askedBytes(), std::ssize(touched(sectorBytes)) * sectorBytes); }
};

} // namespace warpline
