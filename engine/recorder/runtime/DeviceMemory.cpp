#include "engine/recorder/runtime/DeviceMemory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace warpline::recorder {
namespace {

/// Anything smaller comes from the heap, since a process may have only so many mappings.
constexpr Bytes smallestMapping = 64 * kib;

void* mapAnonymous(Bytes bytes, int protection)
{
    void* start = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? nullptr : start;
}

} // namespace

DeviceAddresses::DeviceAddresses()
{
    // A limit on address space, or a sanitizer, may leave less than the first try.
    for (Bytes bytes = 1024 * gib; bytes >= mib && m_begin == 0; bytes /= 4) {
        m_begin = reinterpret_cast<std::uintptr_t>(mapAnonymous(bytes, PROT_NONE));
        m_end = m_begin == 0 ? 0 : m_begin + bytes;
    }
    m_next = m_end;
}

std::uintptr_t DeviceAddresses::take(Bytes bytes)
{
    constexpr Bytes alignment = 4 * kib;
    constexpr Bytes margin = 256 * kib;
    const auto room = static_cast<std::uintptr_t>(roundUp(bytes + std::min(bytes, gib) + margin, alignment));
    for (const std::uintptr_t from : {m_next, m_begin + margin}) {
        std::uintptr_t start = from;
        for (auto taken = m_taken.lower_bound(from); taken != m_taken.end() && taken->first < start + room;
             ++taken)
            start = taken->second;
        if (start + room <= m_end) {
            m_next = m_taken[start] = start + room;
            return start;
        }
    }
    return 0;
}

std::shared_ptr<std::byte> allocateLazily(Bytes bytes)
{
    if (bytes < smallestMapping)
        return {static_cast<std::byte*>(std::calloc(bytes, 1)), std::free};
    auto* start = static_cast<std::byte*>(mapAnonymous(bytes, PROT_READ | PROT_WRITE));
    if (start == nullptr)
        return {};
    return {start, [bytes](std::byte* mapping) { munmap(mapping, bytes); }};
}

void zeroLazily(std::byte* start, Bytes bytes)
{
    const Bytes page = sysconf(_SC_PAGESIZE);
    const auto address = reinterpret_cast<std::intptr_t>(start);
    const Bytes head = roundUp(address, page) - address;
    const Bytes body = (bytes - head) / page * page;
    if (bytes < mib || madvise(start + head, body, MADV_DONTNEED) != 0) {
        std::memset(start, 0, bytes);
        return;
    }
    std::memset(start, 0, head);
    std::memset(start + head + body, 0, bytes - head - body);
}

} // namespace warpline::recorder
