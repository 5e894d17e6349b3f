#pragma once

#include "engine/ptx/Code.h"

namespace warpline::ptx {

/// What a kernel's malloc and free work on. There is one for the process, as its memory outlasts a launch.
class DeviceHeap {
public:
    static DeviceHeap& instance();

    /// Only the first call has an effect.
    void create(Bytes bytes);
    /// It is empty until then.
    const Region& region() const { return m_region; }

    /// Returns 0 where there is no room.
    std::uint64_t allocate(std::uint64_t bytes);
    /// Returns false for an address that allocate() did not give.
    bool release(std::uint64_t address);

private:
    std::mutex m_mutex;
    std::optional<ZeroedMemory> m_memory;
    Region m_region{none<BufferId>, "the device's heap"};
    /// Both give sizes by address.
    std::map<std::uint64_t, std::uint64_t> m_free;
    std::map<std::uint64_t, std::uint64_t> m_used;
};

} // namespace warpline::ptx
