#pragma once

#include "engine/ptx/Launch.h"
#include "engine/ptx/decode/Kernel.h"

#include <cstdlib>
#include <mutex>

namespace warpline::ptx {

/// Memory that is zero, and costs nothing until it is used.
class ZeroedMemory {
public:
    ZeroedMemory(Bytes bytes, Bytes alignment);
    std::span<std::byte> bytes() const { return m_bytes; }

private:
    struct Free {
        void operator()(void* allocation) const { std::free(allocation); }
    };
    std::unique_ptr<void, Free> m_allocation;
    std::span<std::byte> m_bytes;
};

/// The functions and the shared memory that one kernel can come to use.
struct Reach {
    /// The kernel comes first, and each other function after one that names it.
    std::vector<const syntax::Function*> functions;
    std::map<const syntax::Declaration*, Bytes> sharedOffsets;
    /// The reserved bytes come first, and are part of `staticShared`.
    Bytes reservedShared = 0;
    Bytes staticShared = 0;
    Bytes dynamicSharedOffset = 0;
};

struct Module::Code {
    std::string text;
    syntax::File file;
    /// A definition takes the place of a declaration.
    std::map<std::string_view, const syntax::Function*> functions;
    std::map<std::string_view, const syntax::Declaration*> declarations;
    /// For the number of each .file that is the person's, its SourceLocation::file.
    std::map<int, int> ownFiles;

    std::map<std::string_view, Entry> entries;
    std::vector<Variable> variables;
    std::map<std::string_view, std::size_t> variableIndices;
    std::vector<ZeroedMemory> variableMemory;
    /// The driver gives a cooperative launch this memory, in which grid.sync counts the blocks.
    std::span<std::byte> gridWorkspace;
    /// The variables and that workspace, sorted by address, as memory that belongs to no buffer.
    std::vector<Region> regions;

    /// The address of a function, or of a variable in global or constant memory.
    std::optional<std::uint64_t> addressOf(std::string_view name) const;
    /// The innermost of the person's lines from which the code at `position` comes, if there is one.
    SourceLocation locationOf(const syntax::Function& function, int position) const;
    Reach reachOf(const syntax::Function& entry) const;
    /// A kernel is decoded at its first launch, because a library's file holds many that never run.
    const Kernel& kernelOf(const Entry& entry) const;

private:
    mutable std::mutex m_mutex;
    mutable std::map<const Entry*, Kernel> m_kernels;
};

} // namespace warpline::ptx
