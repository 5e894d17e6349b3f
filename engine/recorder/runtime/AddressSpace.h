#pragma once

#include "engine/ptx/Launch.h"
#include "engine/recorder/runtime/DeviceCalls.h"
#include "engine/recorder/runtime/DeviceMemory.h"

namespace warpline::recorder {

/// Memory that a kernel can reach.
struct Allocation {
    enum class Owner : std::uint8_t { Program, Pool, Registration, Module };

    BufferId buffer{};
    Bytes bytes = 0;
    /// Where copies and kernels find the bytes.
    std::byte* data = nullptr;
    Space space = Space::Device;
    GpuOrdinal gpu = 0;
    Owner owner = Owner::Program;
    /// It keeps device memory alive.
    std::shared_ptr<std::byte> storage = {};
    /// The buffer's row has no true name until the end, and this stands for it.
    std::string token = {};
};

/// The bytes behind one of the program's pointers.
struct Located {
    program::Range range;
    std::byte* data = nullptr;
    Space space = Space::Pageable;
    GpuOrdinal gpu = 0;
    /// zeroLazily() may be used on it.
    bool isLazy = false;
};

inline std::uintptr_t addressOf(const void* pointer)
{
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline char* pointerTo(std::uintptr_t address)
{
    return reinterpret_cast<char*>(address); // NOLINT(performance-no-int-to-ptr)
}

/// Returns the buffer that an Allocation's token stands for, or `none` for other text.
BufferId bufferOfToken(std::string_view token);

/// Says which buffer each of the program's pointers points into.
class AddressSpace {
public:
    using Allocations = std::map<std::uintptr_t, Allocation>;

    AddressSpace(Journal& journal, const DeviceCalls& devices) : m_journal(journal), m_devices(devices) {}

    void add(std::uintptr_t address, Allocation allocation);
    void remove(std::uintptr_t address);
    const Allocations& allocations() const { return m_allocations; }
    /// Returns the allocation that holds the address, or null.
    const Allocations::value_type* find(const void* pointer) const;
    bool overlapsAny(const void* start, Bytes bytes) const;

    /// Fails unless the bytes lie within one allocation, or start in none. Those are pageable, and become a
    /// buffer, whose name may be that argument of the call.
    Located locate(const void* start, Bytes bytes, int argument);
    /// Returns a buffer of exactly these pageable bytes, which keeps its size.
    BufferId bufferToRegister(const void* start, Bytes bytes);

    /// What a kernel on this GPU may reach.
    std::span<const ptx::Region> regionsFor(GpuOrdinal gpu);

    DeviceAddresses deviceAddresses;

private:
    program::Range pageableRange(std::uintptr_t start, Bytes bytes, int argument);
    BufferId addPageable(std::uintptr_t start, Bytes bytes, int argument);

    Journal& m_journal;
    const DeviceCalls& m_devices;
    Allocations m_allocations;
    /// By start. They may overlap.
    std::map<std::uintptr_t, BufferId> m_pageable;
    std::vector<ptx::Region> m_regions;
    bool m_areRegionsCurrent = false;
};

} // namespace warpline::recorder
