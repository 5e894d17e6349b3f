#pragma once

#include "engine/program/Program.h"

#include <span>

namespace warpline::recorder {

/// Numbers the places from which a program makes its calls, and finds all their source lines at the end.
class CallSites {
public:
    /// Addresses that lie within instructions, innermost first.
    using Stack = std::vector<std::uintptr_t>;

    /// The program's library lies from `base` up to `end`.
    void setLibrary(std::uintptr_t base, std::uintptr_t end);
    /// Follows frame pointers, which is many times quicker than unwinding, for as long as they are the
    /// library's.
    StatementId siteOfFrame(const void* frame);
    StatementId siteOf(const Stack& stack);

    /// Gives each site its innermost line in one of the person's files, or else line 0.
    Table<StatementId, SourceLocation> resolve(const std::string& library,
                                               std::span<const std::string> sourcePaths) const;

private:
    bool isInLibrary(std::uintptr_t address) const { return address >= m_base && address < m_end; }

    std::uintptr_t m_base = 0;
    std::uintptr_t m_end = 0;
    /// These stacks count from the library's base.
    std::map<Stack, StatementId> m_sites;
};

} // namespace warpline::recorder
