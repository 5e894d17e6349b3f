#include "tests/support/KernelTimes.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/process/LocalBackend.h"
#include "engine/run/Execution.h"
#include "tests/support/Tables.h"

#include <algorithm>

namespace warpline::test {
namespace {

/// Makes "reduce<2>" of "void reduce<2>(float*, int)".
std::string_view withoutSignature(std::string_view name)
{
    if (name.starts_with("void "))
        name.remove_prefix(5);
    return name.substr(0, name.find('('));
}

std::string cellOr(const TableRow& row, const std::string& column, const std::string& fallback)
{
    return row.cells.contains(column) ? row.text(column) : fallback;
}

RunPtr runOn(const std::string& device, const std::filesystem::path& program,
             const std::vector<std::string>& arguments)
{
    const SourceProgram source{
        .files = {program.string()}, .arguments = arguments, .timeBudget = 0, .timeLimit = 0};
    RunPtr run =
        LocalBackend().run({.simulated = builtInProfile(device), .source = source}, {}, ignoreProgress);
    const Execution& execution = *run->execution;
    if (execution.ending != Ending::Exited || execution.exitStatus != 0)
        fail(ErrorKind::File, "{} failed. {} {}", program.string(), execution.endingMessage,
             execution.output);
    return run;
}

const KernelCounts& countsOf(const Run& run, std::string_view name)
{
    for (const KernelCounts& kernel : run.execution->kernels) {
        if (withoutSignature(kernel.name) == name)
            return kernel;
    }
    fail(ErrorKind::File, "The program launches no kernel named {}.", name);
}

Nanoseconds timeOfLastLaunch(const Run& run, const KernelCounts& kernel)
{
    Operation last;
    for (const Operation& operation : run.trace.operations) {
        if (operation.kind != OpKind::Kernel || operation.start < last.start)
            continue;
        const auto& launch = std::get<program::Launch>(run.program.calls[operation.call].action);
        if (run.program.kernels[launch.kernel].name == kernel.name)
            last = operation;
    }
    return last.duration();
}

} // namespace

std::vector<KernelComparison> compareKernels(const std::filesystem::path& program,
                                             const std::filesystem::path& table,
                                             const std::vector<std::string>& arguments)
{
    const std::vector<TableRow> rows = readTable(table.string());
    const RunPtr run = runOn(cellOr(rows.at(0), "device", "h100"), program, arguments);
    std::vector<KernelComparison> comparisons;
    for (const TableRow& row : rows) {
        const KernelCounts& kernel = countsOf(*run, withoutSignature(row.text("kernel")));
        comparisons.push_back({.kernel = row.text("kernel"),
                               .pair = cellOr(row, "pair", ""),
                               .measuredNs = std::stod(cellOr(row, "ns", "0")),
                               .estimatedNs = static_cast<double>(timeOfLastLaunch(*run, kernel)),
                               .measuredLoadSectors = std::llround(row.number("load_sectors")),
                               .loadSectors = kernel.total.loads.sectors / kernel.launches,
                               .measuredStoreSectors = std::llround(row.number("store_sectors")),
                               .storeSectors = kernel.total.stores.sectors / kernel.launches});
    }
    return comparisons;
}

} // namespace warpline::test
