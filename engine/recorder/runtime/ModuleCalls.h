#pragma once

#include "engine/recorder/runtime/AddressSpace.h"

#include <deque>

namespace warpline::recorder {

/// A kernel as nvcc's code registers it.
struct RegisteredKernel {
    Handle module = 0;
    std::string mangledName;
};

/// The PTX of the program's files, with their kernels and variables. A file is read when it is first used,
/// and each GPU has its own variables.
class ModuleCalls final : public layer::Modules {
public:
    ModuleCalls(Journal& journal, AddressSpace& addresses) : m_journal(journal), m_addresses(addresses) {}

    Handle add(const void* fatBinary) override;
    void addKernel(Handle module, const void* function, const char* name) override;
    void addVariable(Handle module, const void* shadow, const char* name) override;
    void* addManagedVariable(Handle module, const char* name) override;
    layer::Symbol symbol(const void* shadow) override;

    /// Returns null for a function that is no kernel.
    const RegisteredKernel* findKernel(const void* function) const;
    const ptx::Module& load(Handle module, GpuOrdinal gpu);
    bool readsClock(const ptx::Module& module) const { return m_clockReaders.contains(&module); }
    /// The GPU's next use of each file loads it anew, with its variables as they began.
    void unload(GpuOrdinal gpu);

private:
    struct Binary {
        std::string_view text;
        std::map<GpuOrdinal, ptx::Module> loaded = {};
        /// The memory that stands in for each __managed__ variable on every GPU.
        std::map<std::string, Allocation, std::less<>> managed = {};
    };
    struct RegisteredVariable {
        Handle module = 0;
        std::string name;
    };

    Binary& binaryOf(Handle module) { return m_binaries.at(module - 1); }

    Journal& m_journal;
    AddressSpace& m_addresses;
    std::deque<Binary> m_binaries;
    /// Graphs and the table of kernels may still point to these.
    std::vector<std::map<GpuOrdinal, ptx::Module>::node_type> m_unloaded;
    std::set<const ptx::Module*> m_clockReaders;
    std::map<const void*, RegisteredKernel> m_kernels;
    std::map<const void*, RegisteredVariable> m_variables;
};

} // namespace warpline::recorder
