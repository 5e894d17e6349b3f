#include "engine/recorder/watch/GuardedMemory.h"

#include "engine/simulator/HostFaults.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace warpline::recorder::watch {

Bytes pageBytes()
{
    static const Bytes bytes = sysconf(_SC_PAGESIZE);
    return bytes;
}

GuardedMemory::GuardedMemory(std::byte* memory, program::Range range)
    : m_memory(memory), m_range(range), m_pages(divideRoundingUp(range.bytes, pageBytes()))
{
}

program::Range GuardedMemory::pageAt(Bytes offset) const
{
    return {m_range.buffer, offset - (offset - m_range.offset) % pageBytes(), pageBytes()};
}

program::Range GuardedMemory::blockAt(Bytes offset) const
{
    constexpr Bytes bytes = simulator::hostFaultBytes;
    return {m_range.buffer, offset - (offset - m_range.offset) % bytes, bytes};
}

bool GuardedMemory::isGuarded(const program::Range& range, Permission needed) const
{
    const auto [first, end] = pagesOf(range);
    return std::ranges::any_of(std::span(m_pages).subspan(first, end - first),
                               [&](const Page& page) { return page.current < needed; });
}

void GuardedMemory::countUser(const program::Range& range, bool writes, int difference)
{
    const Pages pages = pagesOf(range);
    if (m_users == 0)
        m_used = pages;
    m_used = {std::min(m_used.first, pages.first), std::max(m_used.end, pages.end)};
    m_users += difference;
    for (Page& page : change(pages)) {
        std::int32_t& users = writes ? page.writers : page.readers;
        users += difference;
    }
}

void GuardedMemory::setOnGpu(const program::Range& range, bool onGpu)
{
    for (Page& page : change(pagesOf(range)))
        page.isOnGpu = onGpu;
}

void GuardedMemory::grant(const program::Range& range, Permission permission)
{
    m_granted.push_back(pagesOf(range));
    for (Page& page : change(m_granted.back()))
        page.granted = std::max(page.granted, permission);
}

void GuardedMemory::revokeGrants()
{
    for (const Pages& pages : m_granted) {
        for (Page& page : change(pages)) {
            page.granted = Permission::Nothing;
            page.steps = 0;
        }
    }
    m_granted.clear();
}

int GuardedMemory::beginStep(Bytes offset)
{
    const Pages pages = pagesOf(pageAt(offset));
    Page& page = change(pages).front();
    if (page.steps == 0)
        m_granted.push_back(pages);
    ++page.steppingThreads;
    return ++page.steps;
}

void GuardedMemory::endStep(Bytes offset)
{
    Page& page = change(pagesOf(pageAt(offset))).front();
    if (page.steppingThreads > 0)
        --page.steppingThreads;
}

void GuardedMemory::neverGuard(const program::Range& range)
{
    for (Page& page : change(pagesOf(range)))
        page.isExempt = true;
}

void GuardedMemory::setMode(Mode mode)
{
    if (m_mode == Mode::AllGuarded || mode == Mode::AllGuarded)
        change({0, m_pages.size()});
    else if (m_users != 0)
        change(m_used);
    m_mode = mode;
}

void GuardedMemory::apply()
{
    std::ranges::sort(m_changed, {}, &Pages::first);
    std::size_t next = 0;
    for (const Pages& pages : m_changed) {
        next = std::max(next, pages.first);
        while (next < pages.end && !m_hasGivenUp) {
            const std::size_t first = next;
            const Permission permission = permissionFor(m_pages[first]);
            bool differs = false;
            for (; next < pages.end && permissionFor(m_pages[next]) == permission; ++next)
                differs = std::exchange(m_pages[next].current, permission) != permission || differs;
            if (differs)
                protect({first, next}, permission);
        }
    }
    m_changed.clear();
}

GuardedMemory::Pages GuardedMemory::pagesOf(const program::Range& range) const
{
    const Bytes size = pageCount() * pageBytes();
    const Bytes begin = std::clamp<Bytes>(range.offset - m_range.offset, 0, size);
    const Bytes end = std::clamp<Bytes>(range.offset + range.bytes - m_range.offset, 0, size);
    if (begin >= end)
        return {};
    return {static_cast<std::size_t>(begin / pageBytes()),
            static_cast<std::size_t>(divideRoundingUp(end, pageBytes()))};
}

std::span<GuardedMemory::Page> GuardedMemory::change(Pages pages)
{
    m_changed.push_back(pages);
    return std::span(m_pages).subspan(pages.first, pages.end - pages.first);
}

Permission GuardedMemory::permissionFor(const Page& page) const
{
    if (m_mode == Mode::AllOpen || page.isExempt || page.steppingThreads > 0)
        return Permission::Everything;
    if (m_mode == Mode::AllGuarded || page.isOnGpu || page.writers > 0)
        return page.granted;
    return page.readers > 0 ? std::max(page.granted, Permission::Read) : Permission::Everything;
}

void GuardedMemory::protect(Pages pages, Permission permission)
{
    constexpr std::array protections{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
    const auto page = static_cast<std::size_t>(pageBytes());
    if (mprotect(m_memory + pages.first * page, (pages.end - pages.first) * page,
                 protections.at(indexOf(permission))) == 0)
        return;
    // A process may have only so many stretches of different protection. Opening all joins them.
    m_hasGivenUp = true;
    mprotect(m_memory, m_pages.size() * page, PROT_READ | PROT_WRITE);
    for (Page& each : m_pages)
        each.current = Permission::Everything;
}

} // namespace warpline::recorder::watch
