#pragma once

#include "engine/program/Calls.h"

#include <span>

namespace warpline::recorder::watch {

/// What the host may do in a page without a fault.
enum class Permission : std::uint8_t { Nothing, Read, Everything };

Bytes pageBytes();

/// Whole pages that hold some of a buffer, and the reasons to guard each. A change takes effect at apply().
/// Ranges are the buffer's, and what lies outside these pages is ignored.
class GuardedMemory {
public:
    /// `memory` begins a page, and holds the start of `range`.
    GuardedMemory(std::byte* memory, program::Range range);

    const program::Range& range() const { return m_range; }
    std::byte* memory() const { return m_memory; }
    std::int64_t pageCount() const { return std::ssize(m_pages); }
    /// These two return the page, and the aligned block of managed memory, that hold a byte.
    program::Range pageAt(Bytes offset) const;
    program::Range blockAt(Bytes offset) const;
    Permission permissionAt(Bytes offset) const { return m_pages[indexAt(offset)].current; }
    bool isGuarded(const program::Range& range, Permission needed) const;
    bool isOnGpu(Bytes offset) const { return m_pages[indexAt(offset)].isOnGpu; }

    /// `difference` is 1 for GPU work that begins to use the range, and -1 once it is known to have ended.
    void countUser(const program::Range& range, bool writes, int difference);
    void setOnGpu(const program::Range& range, bool onGpu);
    /// It lasts until revokeGrants().
    void grant(const program::Range& range, Permission permission);
    void revokeGrants();
    /// Opens a page for one instruction, and returns how often that was done since revokeGrants().
    int beginStep(Bytes offset);
    void endStep(Bytes offset);
    void neverGuard(const program::Range& range);

    enum class Mode : std::uint8_t { AsNeeded, AllGuarded, AllOpen };
    /// AllOpen is for memory that is not managed, or that is about to be freed.
    void setMode(Mode mode);

    void apply();
    bool hasGivenUp() const { return m_hasGivenUp; }

private:
    struct Page {
        std::int32_t readers = 0;
        std::int32_t writers = 0;
        std::uint16_t steps = 0;
        std::uint16_t steppingThreads = 0;
        Permission granted = Permission::Nothing;
        Permission current = Permission::Everything;
        bool isOnGpu = false;
        bool isExempt = false;
    };
    struct Pages {
        std::size_t first = 0;
        std::size_t end = 0;
    };

    std::size_t indexAt(Bytes offset) const { return (offset - m_range.offset) / pageBytes(); }
    Pages pagesOf(const program::Range& range) const;
    /// Returns the pages, and notes that apply() must look at them.
    std::span<Page> change(Pages pages);
    Permission permissionFor(const Page& page) const;
    void protect(Pages pages, Permission permission);

    std::byte* m_memory;
    program::Range m_range;
    std::vector<Page> m_pages;
    std::vector<Pages> m_changed;
    std::vector<Pages> m_granted;
    /// These pages hold all that `m_users` pieces of unfinished work use.
    Pages m_used;
    std::int64_t m_users = 0;
    Mode m_mode = Mode::AsNeeded;
    /// The system has refused a guard, so all stay open.
    bool m_hasGivenUp = false;
};

} // namespace warpline::recorder::watch
