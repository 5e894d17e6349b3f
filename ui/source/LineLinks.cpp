#include "ui/source/LineLinks.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"

namespace warpline::ui {
namespace {

/// Returns the first and the last line of the statement around a line. A line that ends in a comma or an open
/// bracket goes on.
std::pair<int, int> statementAround(std::string_view text, int line)
{
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto goesOn = [&](int number) {
        if (number < 1 || number >= std::ssize(lines))
            return false;
        const std::string_view code = trimmed(lines[number - 1]);
        return (code.ends_with(',') || code.ends_with('(') || code.ends_with(">>>")) && !contains(code, "//");
    };
    int first = line;
    while (goesOn(first - 1))
        --first;
    int last = line;
    while (goesOn(last))
        ++last;
    return {first, last};
}

bool holdsLine(const KernelCounts& kernel, SourceLocation line)
{
    const auto isThatLine = [&](SourceLocation other) {
        return other.file == line.file && other.line == line.line;
    };
    return isThatLine(kernel.location) ||
           std::ranges::any_of(kernel.lines, isThatLine, &LineCounts::location);
}

} // namespace

std::optional<SourceLocation> selectedLine(const Scene& scene, const ViewState& view)
{
    const std::optional<StatementId> statement = selectedStatement(scene, view);
    if (!statement)
        return std::nullopt;
    const auto& locations = scene.back().shown->run().program.locations;
    if (!locations.contains(*statement) || locations[*statement].line <= 0)
        return std::nullopt;
    return locations[*statement];
}

const KernelCounts* kernelAt(const Execution& execution, SourceLocation line, std::string_view preferred)
{
    const KernelCounts* found = nullptr;
    for (const KernelCounts& kernel : execution.kernels) {
        if (holdsLine(kernel, line) && (found == nullptr || kernel.name == preferred))
            found = &kernel;
    }
    return found;
}

const KernelCounts* kernelOf(const Run& run, OpId operation)
{
    const CallId call = run.trace.operations[operation].call;
    if (!run.execution || !run.program.calls.contains(call))
        return nullptr;
    const auto* launch = std::get_if<program::Launch>(&run.program.calls[call].action);
    if (launch == nullptr)
        return nullptr;
    const std::vector<KernelCounts>& kernels = run.execution->kernels;
    const auto found =
        std::ranges::find(kernels, run.program.kernels[launch->kernel].name, &KernelCounts::name);
    return found != kernels.end() ? &*found : nullptr;
}

LineBars barsOf(const Run& run, SourceLocation line)
{
    const std::pair<int, int> statement = statementAround(run.execution->files.at(line.file).text, line.line);
    const auto isOfStatement = [&](CallId call) {
        const SourceLocation place = locationOf(run, call);
        return place.file == line.file && place.line >= statement.first && place.line <= statement.second;
    };
    const KernelCounts* kernel = kernelAt(*run.execution, line);
    LineBars bars;
    for (const OpId id : run.trace.operations.ids()) {
        if (isOfStatement(run.trace.operations[id].call))
            bars.issued.push_back(id);
        else if (kernel != nullptr && kernelOf(run, id) == kernel)
            bars.launches.push_back(id);
    }
    if (!bars.issued.empty() || kernel != nullptr)
        return bars;
    for (const HostCallId id : run.trace.hostCalls.ids()) {
        if (isOfStatement(callBehind(run, id))) {
            bars.hostCall = id;
            break;
        }
    }
    return bars;
}

} // namespace warpline::ui
