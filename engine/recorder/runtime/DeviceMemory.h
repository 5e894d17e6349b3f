#pragma once

#include "engine/base/Units.h"

#include <map>
#include <memory>

namespace warpline::recorder {

/// Hands out the addresses that a program knows device memory by. Nothing lies at them, so host code that
/// follows one crashes, as it would beside a real GPU.
class DeviceAddresses {
public:
    DeviceAddresses();

    /// Returns 0 if there is no room. A wide gap follows, so that an overrun lands in no other buffer.
    std::uintptr_t take(Bytes bytes);
    void giveBack(std::uintptr_t address) { m_taken.erase(address); }
    bool contains(std::uintptr_t address) const { return address >= m_begin && address < m_end; }

private:
    std::uintptr_t m_begin = 0;
    std::uintptr_t m_end = 0;
    /// It goes round the whole range, so that a freed address stays unused for as long as it can.
    std::uintptr_t m_next = 0;
    /// From each start to its end.
    std::map<std::uintptr_t, std::uintptr_t> m_taken;
};

/// Returns zeroed memory that costs only the pages that are touched, or null.
std::shared_ptr<std::byte> allocateLazily(Bytes bytes);

/// Zeroes part of what allocateLazily() gave, and hands its whole pages back to the system.
void zeroLazily(std::byte* start, Bytes bytes);

} // namespace warpline::recorder
