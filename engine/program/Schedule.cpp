#include "engine/program/Schedule.h"

#include <map>

namespace warpline {

void addCosts(Program& program, const KernelDefinitions& definitions)
{
    Table<KernelId, Kernel> costed;
    std::map<std::pair<KernelId, ThreadCost>, KernelId> rows;
    for (Call& call : program.calls) {
        auto* launch = std::get_if<program::Launch>(&call.action);
        if (launch == nullptr)
            continue;
        const KernelDefinition* definition = definitions[launch->kernel];
        const ThreadCost cost =
            definition->cost({integersOf(*launch), launch->grid.count(), launch->block.count()});
        const auto [row, isNew] = rows.try_emplace({launch->kernel, cost}, idAt<KernelId>(costed.size()));
        if (isNew) {
            costed.add(program.kernels[launch->kernel]);
            costed[row->second].cost = cost;
        }
        launch->kernel = row->second;
    }
    program.kernels = std::move(costed);
}

BufferDataTable bufferDataOf(const Schedule& schedule)
{
    BufferDataTable table;
    for (const auto& [declared, count, countFormula] : schedule.buffers) {
        const std::int64_t gpus = declared.isOnEachGpu() ? std::ssize(schedule.gpus) : 1;
        for (std::int64_t i = 0; i < gpus * count; ++i) {
            BufferData& data = table[table.add(declared.data)];
            if (declared.expectedOfElement)
                data.expected = std::bind_front(declared.expectedOfElement, i % count);
        }
    }
    return table;
}

} // namespace warpline
