#pragma once

#include "engine/recorder/runtime/AddressSpace.h"

namespace warpline::recorder {

/// Allocates, frees and registers memory.
class MemoryCalls final : public layer::Memory {
public:
    MemoryCalls(Journal& journal, DeviceCalls& devices, AddressSpace& addresses)
        : m_journal(journal), m_devices(devices), m_addresses(addresses)
    {
    }

    void* allocate(Space space, std::size_t bytes) override;
    void release(void* pointer, bool isOnHost) override;
    const StreamWork& allocateInOrder(void** pointer, std::size_t bytes, int device) override;
    const StreamWork& releaseInOrder(void* pointer) override;
    void pin(void* pointer, std::size_t bytes) override;
    void unpin(void* pointer) override;
    layer::PointerFacts facts(const void* pointer) override;
    std::size_t freeBytes() override;

    /// Frees all that the program allocated on the current GPU.
    void releaseAll();

private:
    /// A buffer's call site, size and GPU.
    using Shape = std::tuple<StatementId, Bytes, GpuOrdinal>;

    std::uintptr_t allocateOnDevice(std::size_t bytes, GpuOrdinal gpu, Allocation::Owner owner);
    std::uintptr_t allocateOnHost(Space space, std::size_t bytes);
    /// Fails unless an allocation starts at the pointer.
    const Allocation& startingAt(const void* pointer, Status otherwise = Status::InvalidValue) const;
    void forget(std::uintptr_t address);

    Journal& m_journal;
    DeviceCalls& m_devices;
    AddressSpace& m_addresses;
    std::map<GpuOrdinal, Bytes> m_usedBytes;
    /// A loop that allocates and frees device memory uses one row again and again.
    std::multimap<Shape, BufferId> m_freedRows;
};

} // namespace warpline::recorder
