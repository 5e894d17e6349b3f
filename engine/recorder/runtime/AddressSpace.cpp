#include "engine/recorder/runtime/AddressSpace.h"

namespace warpline::recorder {
namespace {

constexpr std::string_view tokenPrefix = "#";

} // namespace

BufferId bufferOfToken(std::string_view token)
{
    if (!token.starts_with(tokenPrefix))
        return none<BufferId>;
    return idAt<BufferId>(*parseInteger(token.substr(tokenPrefix.size())));
}

void AddressSpace::add(std::uintptr_t address, Allocation allocation)
{
    allocation.token = fmt::format("{}{}", tokenPrefix, indexOf(allocation.buffer));
    m_allocations[address] = std::move(allocation);
    m_areRegionsCurrent = false;
}

void AddressSpace::remove(std::uintptr_t address)
{
    m_allocations.erase(address);
    m_areRegionsCurrent = false;
}

const AddressSpace::Allocations::value_type* AddressSpace::find(const void* pointer) const
{
    const auto next = m_allocations.upper_bound(addressOf(pointer));
    if (next == m_allocations.begin())
        return nullptr;
    const auto& candidate = *std::prev(next);
    return addressOf(pointer) < candidate.first + candidate.second.bytes ? &candidate : nullptr;
}

bool AddressSpace::overlapsAny(const void* start, Bytes bytes) const
{
    const auto next = m_allocations.upper_bound(addressOf(start));
    return find(start) != nullptr || (next != m_allocations.end() && next->first < addressOf(start) + bytes);
}

Located AddressSpace::locate(const void* start, Bytes bytes, int argument)
{
    if (const auto* found = find(start)) {
        const auto& [address, allocation] = *found;
        const auto offset = static_cast<Bytes>(addressOf(start) - address);
        require(bytes <= allocation.bytes - offset);
        return {{allocation.buffer, offset, bytes},
                allocation.data + offset,
                allocation.space,
                allocation.gpu,
                allocation.storage != nullptr};
    }
    require(start != nullptr && !deviceAddresses.contains(addressOf(start)));
    return {pageableRange(addressOf(start), bytes, argument),
            static_cast<std::byte*>(const_cast<void*>(start))};
}

program::Range AddressSpace::pageableRange(std::uintptr_t start, Bytes bytes, int argument)
{
    if (const auto next = m_pageable.upper_bound(start); next != m_pageable.begin()) {
        const auto [address, id] = *std::prev(next);
        const auto offset = static_cast<Bytes>(start - address);
        Bytes& size = m_journal.program.buffers[id].bytes;
        // The chunks of one array come from one line, and a neighbouring variable from another.
        const BufferOrigin& origin = m_journal.bufferOrigins[id];
        const bool continues = offset < size || (offset == size && origin.hint.site == m_journal.site());
        if (continues && origin.pageableAddress != 0)
            size = std::max(size, offset + bytes);
        if (offset + bytes <= size)
            return {id, offset, bytes};
    }
    return {addPageable(start, bytes, argument), 0, bytes};
}

BufferId AddressSpace::addPageable(std::uintptr_t start, Bytes bytes, int argument)
{
    return m_pageable[start] = m_journal.addBuffer({"host memory", MemoryKind::Pageable, bytes},
                                                   {m_journal.hintAt(argument), start});
}

BufferId AddressSpace::bufferToRegister(const void* start, Bytes bytes)
{
    const auto known = m_pageable.find(addressOf(start));
    const bool isKnown = known != m_pageable.end() && m_journal.program.buffers[known->second].bytes == bytes;
    const BufferId buffer = isKnown ? known->second : addPageable(addressOf(start), bytes, 0);
    m_journal.bufferOrigins[buffer].pageableAddress = 0;
    return buffer;
}

std::span<const ptx::Region> AddressSpace::regionsFor(GpuOrdinal gpu)
{
    // With several GPUs, the answer also follows the asker and its peer access.
    if (m_areRegionsCurrent && m_journal.setup.gpuCount == 1)
        return m_regions;
    m_regions.clear();
    for (const auto& [address, allocation] : m_allocations) {
        if (allocation.space != Space::Device || allocation.gpu == gpu ||
            m_devices.hasPeerAccess(gpu, allocation.gpu))
            m_regions.push_back(
                {allocation.buffer, allocation.token, address, allocation.bytes, allocation.data});
    }
    m_areRegionsCurrent = true;
    return m_regions;
}

} // namespace warpline::recorder
