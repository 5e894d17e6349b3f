#include "engine/recorder/runtime/KernelTable.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/recorder/runtime/Names.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

/// For a kernel of which ptxas said nothing.
constexpr int typicalRegisters = 32;

} // namespace

LoadedKernel& KernelTable::find(const void* function)
{
    const RegisteredKernel* registered = m_modules.findKernel(function);
    require(registered != nullptr, Status::InvalidResourceHandle);
    const ptx::Module& module = m_modules.load(registered->module, thisThread().gpu);
    const ptx::Entry* entry = module.findEntry(registered->mangledName);
    require(entry != nullptr, Status::InvalidResourceHandle);
    return find(module, *entry);
}

LoadedKernel& KernelTable::find(const ptx::Module& module, const ptx::Entry& entry)
{
    if (const auto known = m_kernels.find(&entry); known != m_kernels.end())
        return known->second;
    Kernel row = rowOf(entry);
    const Bytes shared = std::min(m_journal.setup.device.architecture().sharedPerBlock, sharedWithoutOptIn);
    const Bytes maxDynamicShared = std::max<Bytes>(shared - row.staticShared, 0);
    return m_kernels[&entry] = {&module, &entry, std::move(row), maxDynamicShared,
                                m_modules.readsClock(module)};
}

Kernel KernelTable::rowOf(const ptx::Entry& entry)
{
    const std::string declaration = demangled(entry.name);
    Kernel row{.name = kernelNameOf(declaration),
               .key = entry.name,
               .parameters = {},
               .registers = typicalRegisters,
               .staticShared = entry.staticShared,
               .usesBarrier = entry.usesBarrier};
    // Overloads, and templates whose arguments are too long to show, are told apart by a number.
    const std::string shortName = row.name;
    for (int number = 2; m_names.try_emplace(row.name, entry.name).first->second != entry.name; ++number)
        row.name = fmt::format("{} ({})", shortName, number);

    const std::vector<CompiledKernel>& compiled = m_journal.setup.kernels;
    const auto found = std::ranges::find(compiled, shortened(declaration, 4 * kib), &CompiledKernel::name);
    if (found != compiled.end()) {
        row.registers = found->resources.registersPerThread;
        row.staticShared = found->resources.shared;
    }
    row.registers = std::min(row.registers, m_journal.setup.device.architecture().registersPerThread);
    return row;
}

KernelId KernelTable::rowFor(const LoadedKernel& kernel, const ThreadCost& cost)
{
    const auto [row, isNew] = m_rows.try_emplace({&kernel, cost});
    if (isNew) {
        row->second = m_journal.program.kernels.add(kernel.row);
        m_journal.program.kernels[row->second].cost = cost;
    }
    return row->second;
}

} // namespace warpline::recorder
