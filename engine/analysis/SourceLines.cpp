#include "engine/analysis/SourceLines.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {

std::string fileNameOf(const Execution& execution, SourceLocation location)
{
    if (location.file < 0 || location.file >= std::ssize(execution.files))
        return "";
    return printable(split(execution.files[location.file].path, '/').back());
}

std::string describeLocation(const Run& run, SourceLocation location)
{
    if (location.line <= 0)
        return "";
    std::string text = fmt::format("line {}", location.line);
    if (run.execution == nullptr || run.execution->files.size() < 2)
        return text;
    const std::string file = fileNameOf(*run.execution, location);
    return file.empty() ? text : text + " of " + file;
}

std::string locationNote(const Run& run, SourceLocation location)
{
    return location.line > 0 ? fmt::format(" ({})", describeLocation(run, location)) : "";
}

SourceLocation locationOf(const Run& run, CallId call)
{
    if (!run.program.calls.contains(call))
        return {};
    return run.program.locations[run.program.calls[call].statement];
}

const Total* totalOf(const Totals& totals, const KernelCounts& kernel)
{
    const std::vector<Total>& kernels = totals.at(indexOf(Grouping::Kernels));
    auto found = std::ranges::find(kernels, kernel.name, &Total::name);
    // A measured bar's name may have the parameters, or lack them.
    if (found == kernels.end()) {
        const auto plainName = [](const Total& total) { return plainKernelName(total.name); };
        found = std::ranges::find(kernels, plainKernelName(kernel.name), plainName);
    }
    return found != kernels.end() ? &*found : nullptr;
}

bool isSampled(const Run& run)
{
    return run.execution != nullptr && run.execution->isSampled;
}

} // namespace warpline
