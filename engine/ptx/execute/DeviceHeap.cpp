#include "engine/ptx/execute/DeviceHeap.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr Bytes heapAlignment = 16;

} // namespace

DeviceHeap& DeviceHeap::instance()
{
    // It is never destroyed, because a program's own destructors may still launch kernels.
    static auto* const heap = new DeviceHeap;
    return *heap;
}

void DeviceHeap::create(Bytes bytes)
{
    if (m_memory)
        return;
    m_region.data = m_memory.emplace(bytes, heapAlignment).bytes().data();
    m_region.address = reinterpret_cast<std::uintptr_t>(m_region.data);
    m_region.bytes = bytes;
    m_free[m_region.address] = bytes;
}

std::uint64_t DeviceHeap::allocate(std::uint64_t bytes)
{
    if (bytes > static_cast<std::uint64_t>(m_region.bytes))
        return 0;
    bytes = roundUp(std::max<Bytes>(static_cast<Bytes>(bytes), 1), heapAlignment);
    const std::scoped_lock lock(m_mutex);
    const auto fit = std::ranges::find_if(m_free, [&](const auto& gap) { return gap.second >= bytes; });
    if (fit == m_free.end())
        return 0;
    const auto [address, room] = *fit;
    m_free.erase(fit);
    if (room > bytes)
        m_free[address + bytes] = room - bytes;
    m_used[address] = bytes;
    return address;
}

bool DeviceHeap::release(std::uint64_t address)
{
    const std::scoped_lock lock(m_mutex);
    auto allocation = m_used.extract(address);
    if (allocation.empty())
        return false;
    if (const auto after = m_free.extract(address + allocation.mapped()); !after.empty())
        allocation.mapped() += after.mapped();
    const auto gap = m_free.insert(std::move(allocation)).position;
    if (gap == m_free.begin())
        return true;
    if (const auto before = std::prev(gap); before->first + before->second == address) {
        before->second += gap->second;
        m_free.erase(gap);
    }
    return true;
}

} // namespace warpline::ptx
