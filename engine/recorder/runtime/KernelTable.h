#pragma once

#include "engine/recorder/runtime/ModuleCalls.h"

namespace warpline::recorder {

/// A kernel on one GPU.
struct LoadedKernel {
    const ptx::Module* module = nullptr;
    const ptx::Entry* entry = nullptr;
    /// Its row in the Program's table, but for the cost.
    Kernel row;
    Bytes maxDynamicShared = 0;
    bool mayReadClock = false;

    BlockResources resources(std::int64_t threads, Bytes dynamicShared) const
    {
        return {.threads = static_cast<int>(threads),
                .registersPerThread = row.registers,
                .shared = row.staticShared + dynamicShared,
                .barriers = row.usesBarrier ? 1 : 0};
    }
};

/// Gives each kernel its name, and the resources that ptxas found for it.
class KernelTable {
public:
    KernelTable(Journal& journal, ModuleCalls& modules) : m_journal(journal), m_modules(modules) {}

    /// Finds it on the current GPU. Fails for a function that is no kernel.
    LoadedKernel& find(const void* function);
    LoadedKernel& find(const ptx::Module& module, const ptx::Entry& entry);
    /// The Program has a row for each of a kernel's costs.
    KernelId rowFor(const LoadedKernel& kernel, const ThreadCost& cost);

private:
    Kernel rowOf(const ptx::Entry& entry);

    Journal& m_journal;
    ModuleCalls& m_modules;
    std::map<const ptx::Entry*, LoadedKernel> m_kernels;
    /// From each kernel's name to its mangled name.
    std::map<std::string, std::string> m_names;
    std::map<std::pair<const LoadedKernel*, ThreadCost>, KernelId> m_rows;
};

} // namespace warpline::recorder
