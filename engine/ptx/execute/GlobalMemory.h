#pragma once

#include "engine/ptx/Launch.h"
#include "engine/ptx/decode/Kernel.h"
#include "engine/ptx/execute/TouchMap.h"

namespace warpline::ptx {

inline bool holds(const Region& region, std::uint64_t address, std::uint64_t bytes)
{
    const auto size = static_cast<std::uint64_t>(region.bytes);
    return address - region.address < size && bytes <= size - (address - region.address);
}

/// The global and constant memory that one launch can reach, and what it touched there.
class GlobalMemory {
public:
    GlobalMemory(const Launch& launch, const Kernel& kernel);

    /// Returns null where no region holds the address.
    const Region* find(std::uint64_t address) const;
    /// The region that an address outside all of them was probably meant for, or null.
    const Region* nearest(std::uint64_t address) const;

    /// Returns null for a region that is no buffer. Any core may call it.
    TouchMap* touchMapOf(const Region& region, Action action);
    void collectTouches(LaunchResult& result) const;
    /// `factor` scales up what a sample of the blocks touched, as far as each buffer's size allows.
    Footprint footprint(double factor) const;

private:
    /// The launch's own, the Module's variables, and the heap. Each list is sorted.
    std::array<std::span<const Region>, 3> m_regions;
    std::mutex m_mutex;
    std::map<std::pair<const Region*, Action>, TouchMap> m_touchMaps;
};

} // namespace warpline::ptx
