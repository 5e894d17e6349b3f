#include "engine/recorder/runtime/MemoryCalls.h"

namespace warpline::recorder {
namespace {

using Owner = Allocation::Owner;

/// No host has this much.
constexpr std::size_t maxHostBytes = 4096 * gib;

MemoryKind kindOfHostMemory(Space space)
{
    if (space == Space::Managed)
        return MemoryKind::Managed;
    return space == Space::Mapped ? MemoryKind::Mapped : MemoryKind::Pinned;
}

} // namespace

void* MemoryCalls::allocate(Space space, std::size_t bytes)
{
    if (bytes == 0)
        return nullptr;
    const std::uintptr_t address = space == Space::Device
                                       ? allocateOnDevice(bytes, thisThread().gpu, Owner::Program)
                                       : allocateOnHost(space, bytes);
    m_journal.addOnHost(program::Allocate{m_addresses.allocations().at(address).buffer});
    return pointerTo(address);
}

std::uintptr_t MemoryCalls::allocateOnDevice(std::size_t bytes, GpuOrdinal gpu, Owner owner)
{
    const Bytes room = m_journal.setup.device.memoryBytes() - m_usedBytes[gpu];
    require(bytes <= static_cast<std::size_t>(room), Status::MemoryAllocation);
    const auto size = static_cast<Bytes>(bytes);
    std::shared_ptr<std::byte> storage = allocateLazily(size);
    const std::uintptr_t address = storage ? m_addresses.deviceAddresses.take(size) : 0;
    if (address == 0) {
        throw ProgramStopped(
            Ending::OutOfMemory,
            fmt::format("This computer has no room for {} more of the GPU's memory.", formatBytes(size)));
    }

    const auto freed = m_freedRows.find({m_journal.site(), size, gpu});
    const BufferId buffer =
        freed != m_freedRows.end()
            ? m_freedRows.extract(freed).mapped()
            : m_journal.addBuffer({"device memory", MemoryKind::Device, size, gpu}, {m_journal.hintAt(0)});
    m_addresses.add(address, {buffer, size, storage.get(), Space::Device, gpu, owner, storage});
    m_usedBytes[gpu] += size;
    return address;
}

std::uintptr_t MemoryCalls::allocateOnHost(Space space, std::size_t bytes)
{
    require(bytes <= maxHostBytes, Status::MemoryAllocation);
    const auto size = static_cast<Bytes>(bytes);
    const MemoryKind kind = kindOfHostMemory(space);
    const GpuOrdinal gpu = thisThread().gpu;
    const BufferId buffer =
        m_journal.addBuffer({fmt::format("{} memory", nameOf(kind)), kind, size, gpu}, {m_journal.hintAt(0)});
    const HostWatch::Mapping mapping = m_journal.watch.allocate(buffer);
    require(mapping.address != nullptr, Status::MemoryAllocation);
    m_addresses.add(addressOf(mapping.address), {buffer, size, mapping.unguarded, space, gpu});
    return addressOf(mapping.address);
}

const Allocation& MemoryCalls::startingAt(const void* pointer, Status otherwise) const
{
    const auto found = m_addresses.allocations().find(addressOf(pointer));
    require(found != m_addresses.allocations().end(), otherwise);
    return found->second;
}

void MemoryCalls::forget(std::uintptr_t address)
{
    const Allocation& allocation = m_addresses.allocations().at(address);
    if (allocation.space == Space::Device) {
        const StatementId site = m_journal.bufferOrigins[allocation.buffer].hint.site;
        m_freedRows.emplace(Shape{site, allocation.bytes, allocation.gpu}, allocation.buffer);
        m_usedBytes[allocation.gpu] -= allocation.bytes;
        m_addresses.deviceAddresses.giveBack(address);
    } else {
        m_journal.watch.release(pointerTo(address));
    }
    m_addresses.remove(address);
}

void MemoryCalls::release(void* pointer, bool isOnHost)
{
    if (pointer == nullptr)
        return;
    const Allocation& allocation = startingAt(pointer);
    const bool isPinned = allocation.space == Space::Pinned || allocation.space == Space::Mapped;
    const bool isPooled = allocation.owner == Owner::Pool;
    require(isPinned == isOnHost && (isPooled || allocation.owner == Owner::Program));
    // The call waits for the GPU that holds the memory, which need not be the current one.
    const StreamId stream =
        m_journal.legacyStream(allocation.space == Space::Device ? allocation.gpu : thisThread().gpu);
    if (isPooled)
        m_journal.add(program::PoolFree{allocation.buffer, false}, stream);
    else
        m_journal.add(program::Free{allocation.buffer}, stream);
    forget(addressOf(pointer));
    if (!isPooled)
        m_devices.finishWaiting();
}

const StreamWork& MemoryCalls::allocateInOrder(void** pointer, std::size_t bytes, int device)
{
    *pointer = nullptr;
    if (bytes == 0)
        return m_journal.prepare({.type = layer::NodeType::Allocate});
    *pointer = pointerTo(allocateOnDevice(bytes, static_cast<GpuOrdinal>(device), Owner::Pool));
    const program::PoolAllocate action{startingAt(*pointer).buffer};
    return m_journal.prepare({.type = layer::NodeType::Allocate,
                              .run = [action](const StreamWork::Context&) { return action; },
                              .site = m_journal.site()});
}

const StreamWork& MemoryCalls::releaseInOrder(void* pointer)
{
    if (pointer == nullptr)
        return m_journal.prepare({.type = layer::NodeType::Free});
    const Allocation& allocation = startingAt(pointer);
    require(allocation.space == Space::Device && allocation.owner != Owner::Module);
    const auto run = [this, pointer, buffer = allocation.buffer](const StreamWork::Context& context) {
        // A graph's memory keeps its address from one launch to the next.
        if (!context.isInGraph)
            forget(addressOf(pointer));
        return program::PoolFree{buffer};
    };
    return m_journal.prepare({.type = layer::NodeType::Free, .run = run, .site = m_journal.site()});
}

void MemoryCalls::pin(void* pointer, std::size_t bytes)
{
    require(pointer != nullptr && bytes > 0 && bytes <= maxHostBytes);
    const auto size = static_cast<Bytes>(bytes);
    const auto* known = m_addresses.find(pointer);
    require(known == nullptr || known->second.owner == Owner::Registration);
    require(!m_addresses.deviceAddresses.contains(addressOf(pointer)));
    require(!m_addresses.overlapsAny(pointer, size), Status::HostMemoryAlreadyRegistered);
    const BufferId buffer = m_addresses.bufferToRegister(pointer, size);
    m_journal.addOnHost(program::Register{buffer});
    m_journal.watch.adopt(buffer, 0, pointer, size);
    m_addresses.add(addressOf(pointer), {buffer, size, static_cast<std::byte*>(pointer), Space::Pinned,
                                         thisThread().gpu, Owner::Registration});
}

void MemoryCalls::unpin(void* pointer)
{
    const Allocation& allocation = startingAt(pointer, Status::HostMemoryNotRegistered);
    require(allocation.owner == Owner::Registration);
    m_journal.addOnHost(program::Unregister{allocation.buffer});
    forget(addressOf(pointer));
}

void MemoryCalls::releaseAll()
{
    if (m_journal.queuedCalls() > 0)
        m_journal.addOnHost(program::SyncDevice{}, Journal::function());
    m_devices.printOutput();
    std::vector<std::uintptr_t> addresses;
    for (const auto& [address, allocation] : m_addresses.allocations()) {
        if (allocation.gpu == thisThread().gpu && allocation.owner != Owner::Module)
            addresses.push_back(address);
    }
    for (const std::uintptr_t address : addresses)
        forget(address);
}

layer::PointerFacts MemoryCalls::facts(const void* pointer)
{
    const auto* found = m_addresses.find(pointer);
    if (found == nullptr)
        return {Space::Pageable, 0};
    return {found->second.space, found->second.gpu};
}

std::size_t MemoryCalls::freeBytes()
{
    return m_journal.setup.device.memoryBytes() - m_usedBytes[thisThread().gpu];
}

} // namespace warpline::recorder
