#include "engine/analysis/ProgramFindings.h"

#include "engine/analysis/LineCosts.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

/// No more findings of one kind are given, and no more lines named in one.
constexpr std::size_t maxOfOneKind = 3;
/// A kernel must take this share of all kernels' time for a note, and of the span for a warning.
constexpr double minKernelShare = 0.05;
/// Its lines together must waste this share.
constexpr double minKernelWaste = 0.2;

std::string shownKernelName(std::string_view name)
{
    return shortened(printable(plainKernelName(name)), 70);
}

/// Returns "Line 7 of scale", or only the kernel's name where the line is unknown.
std::string lineInKernel(const Run& run, SourceLocation location, std::string_view kernel)
{
    if (location.line <= 0)
        return "Kernel " + shownKernelName(kernel);
    return fmt::format("{}, in {},", capitalized(describeLocation(run, location)), shownKernelName(kernel));
}

std::vector<OpId> launchesNamed(const Trace& trace, std::string_view name)
{
    std::vector<OpId> launches;
    for (const OpId id : trace.operations.ids()) {
        const Operation& each = trace.operations[id];
        if (each.kind == OpKind::Kernel && trace.names[kernelNameOf(trace, each)] == name)
            launches.push_back(id);
    }
    return launches;
}

std::optional<Finding> endingFinding(const Run& run)
{
    const Execution& execution = *run.execution;
    if (execution.ending == Ending::Exited && execution.exitStatus == 0)
        return std::nullopt;
    constexpr std::array titles{"The program reported a failure", "The program does not compile",
                                "The program needs a real GPU",   "The program crashed",
                                "A barrier can never be met",     "The program ran out of time",
                                "The program ran out of memory",  "The program printed too much"};
    Finding finding{.id = std::string(endingFindingId),
                    .title = titles.at(indexOf(execution.ending)),
                    .text = describeEnding(run)};
    if (execution.ending != Ending::Exited && !run.trace.operations.empty())
        finding.text += " The timeline shows its work up to then.";
    if (execution.ending == Ending::Exited && execution.isSampled && run.trace.source != Source::Measured)
        finding.text += " Its own checks may have failed only because blocks were sampled.";
    const auto error = std::ranges::find(execution.diagnostics, true, &Diagnostic::isError);
    if (execution.endingLocation.line > 0)
        finding.locations = {execution.endingLocation};
    else if (error != execution.diagnostics.end() && error->location.line > 0)
        finding.locations = {error->location};
    return finding;
}

/// Returns "7" for the index of a one-sided block or grid, and else "(7, 2, 0)".
std::string describeIndex(const Dim3& index)
{
    if (index.y == 0 && index.z == 0)
        return std::to_string(index.x);
    return fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

std::string describePlace(const OutOfBounds& access)
{
    if (access.buffer.empty())
        return "at an address that is in no buffer of the GPU's, such as a null or host pointer";
    return fmt::format("at offset {} of {}, which has {}", withCommas(access.offset),
                       shortened(printable(access.buffer), 60), counted(access.bufferBytes, "byte"));
}

Finding outOfBoundsFinding(const Run& run, const OutOfBounds& access)
{
    Finding finding{.id = std::string(outOfBoundsFindingId), .title = "An access is out of bounds"};
    finding.text =
        fmt::format("{} {} {} {}. The first to do so is thread {} of block {}",
                    lineInKernel(run, access.location, access.kernel), access.writes ? "writes" : "reads",
                    counted(access.width, "byte"), describePlace(access), describeIndex(access.thread),
                    describeIndex(access.block));
    const SourceLocation launch = locationOf(run, access.launch);
    if (launch.line > 0)
        finding.text += ", in the launch at " + describeLocation(run, launch);
    if (access.count > 1)
        finding.text += fmt::format("; there are {} such accesses", withCommas(access.count));
    finding.text +=
        access.writes ? ". Here such a store is dropped. A GPU may overwrite other data, or stop the kernel."
                      : ". Here such a load gives 0. A GPU may read other data, or stop the kernel.";
    for (const SourceLocation& location : {access.location, launch}) {
        if (location.line > 0)
            finding.locations.push_back(location);
    }
    for (const OpId id : run.trace.operations.ids()) {
        const Operation& each = run.trace.operations[id];
        if (isSet(access.launch) && each.call == access.launch && each.kind == OpKind::Kernel)
            finding.operations.push_back(id);
    }
    return finding;
}

Finding kernelFailureFinding(const Run& run, const KernelFailure& failure)
{
    Finding finding{.id = std::string(kernelFailureFindingId), .title = "A kernel failed"};
    finding.text =
        fmt::format("{} failed. {} As on a GPU, no later kernel runs, and CUDA's calls return an error from "
                    "the next wait on.",
                    lineInKernel(run, failure.location, failure.kernel), printable(failure.message));
    if (failure.location.line > 0)
        finding.locations = {failure.location};
    // It is the last of its launches.
    if (const std::vector<OpId> launches = launchesNamed(run.trace, failure.kernel); !launches.empty())
        finding.operations = {launches.back()};
    return finding;
}

struct WasteWords {
    const char* title;
    /// What is wasted.
    const char* unit;
    const char* advice;
};

constexpr std::array<WasteWords, allWastes.size()> wasteWords{{
    {"Accesses to device memory are not coalesced", "sectors",
     "Let neighbouring threads use neighbouring addresses, or rearrange the data through shared memory."},
    {"Shared memory has bank conflicts", "passes through the banks",
     "Pad each row by one element, or let neighbouring threads use neighbouring words."},
    {"Warps diverge", "lane slots", "Arrange the work so that the 32 threads of a warp take the same path."},
}};

std::optional<Finding> wasteFinding(const Run& run, const KernelCounts& kernel, Waste waste,
                                    Nanoseconds kernelTime, double kernelShare)
{
    std::vector<CostlyLine> lines = costlyLinesOf(kernel);
    std::erase_if(lines, [&](const CostlyLine& each) { return each.waste != waste; });
    double wasted = 0;
    for (const CostlyLine& each : lines)
        wasted += each.share;
    if (wasted < minKernelWaste || !slowsKernel(waste, kernel.limit))
        return std::nullopt;

    const WasteWords& words = wasteWords.at(indexOf(waste));
    Finding finding{
        .id = std::string(nameOf(waste)), .isWarning = kernelShare >= minKernelShare, .title = words.title};
    finding.maxGain = std::llround(wasted * static_cast<double>(kernelTime));
    std::vector<std::string> parts;
    for (const CostlyLine& each : std::span(lines).first(std::min(lines.size(), maxOfOneKind))) {
        const SourceLocation location = each.line->location;
        const std::string place =
            location.line > 0 ? "at " + describeLocation(run, location) : "in library code";
        parts.push_back(place + ", " + describe(waste, each.line->counts));
        if (location.line > 0)
            finding.locations.push_back(location);
    }
    if (lines.size() > maxOfOneKind)
        parts.push_back("and likewise at " + counted(std::ssize(lines) - std::ssize(parts), "more line"));
    finding.text = fmt::format(
        "{} wastes {} of its {}: {}. It runs for {}{} of the span of the GPU's work, and by the "
        "estimate it is bound by {}. {}",
        shownKernelName(kernel.name), formatPercent(wasted), words.unit, joined(parts, "; "),
        finding.isWarning ? "" : "only ", formatPercent(kernelShare), describe(kernel.limit), words.advice);
    return finding;
}

} // namespace

std::string describeEnding(const Run& run)
{
    if (run.execution == nullptr)
        return "";
    const Execution& execution = *run.execution;
    // Only a kernel in the pipeline has a verification, and its exit status is that of Warpline's own code.
    if (run.failedVerification())
        return fmt::format("WRONG RESULT in {} of {}: {}.", withCommas(run.verification->wrong),
                           counted(run.verification->checked, "element"), run.verification->firstMismatch);
    if (run.verification)
        return "The pipeline's result is that of the one-chunk serial run.";
    if (execution.ending == Ending::Exited)
        return fmt::format("The program exited with status {}.", execution.exitStatus);
    std::string message = printable(trimmed(execution.endingMessage));
    const SourceLocation location = execution.endingLocation;
    if (location.line <= 0 || contains(lowerCase(message), fmt::format("line {}", location.line)))
        return message;
    return fmt::format("{}: {}", capitalized(describeLocation(run, location)), message);
}

std::vector<Finding> faultFindings(const Run& run)
{
    std::vector<Finding> found;
    if (std::optional<Finding> ending = endingFinding(run))
        found.push_back(std::move(*ending));
    if (run.execution->kernelFailure)
        found.push_back(kernelFailureFinding(run, *run.execution->kernelFailure));
    const std::span<const OutOfBounds> accesses = run.execution->outOfBounds;
    const std::size_t described = std::min(accesses.size(), maxOfOneKind);
    for (const OutOfBounds& access : accesses.first(described))
        found.push_back(outOfBoundsFinding(run, access));
    if (accesses.size() > described) {
        found.back().text += fmt::format(" There are accesses out of bounds at {}.",
                                         counted(std::ssize(accesses.subspan(described)), "more line"));
        for (const OutOfBounds& access : accesses.subspan(described))
            found.back().locations.push_back(access.location);
    }
    if (isSampled(run))
        found.push_back(
            {.id = std::string(sampledFindingId),
             .title = "Results and races are unchecked",
             .text = fmt::format("{} The kernels took longer on the CPU than the time budget, so the "
                                 "counts are scaled up from the sample. Use smaller sizes, or "
                                 "--time-budget 0 to run every block.",
                                 sampledWarning)});
    return found;
}

std::vector<Finding> lineFindings(const Run& run, const Analysis& analysis)
{
    std::vector<std::pair<const Total*, const KernelCounts*>> kernels;
    for (const KernelCounts& kernel : run.execution->kernels) {
        const Total* total = totalOf(analysis.totals, kernel);
        if (total != nullptr && ratio(total->time, analysis.summary.kernelTime) >= minKernelShare)
            kernels.emplace_back(total, &kernel);
    }
    std::ranges::stable_sort(kernels, std::greater<>(), [](const auto& each) { return each.first->time; });
    std::vector<Finding> found;
    for (const auto& [total, kernel] : kernels) {
        for (const Waste waste : allWastes) {
            // Launches that run side by side add up to more than the span.
            const double share = std::min(1.0, ratio(total->time, analysis.summary.span));
            std::optional<Finding> finding =
                wasteFinding(run, *kernel, waste, std::min(total->time, analysis.summary.span), share);
            if (!finding ||
                std::ranges::count(found, finding->id, &Finding::id) == std::ptrdiff_t{maxOfOneKind})
                continue;
            finding->operations = launchesNamed(run.trace, total->name);
            found.push_back(std::move(*finding));
        }
    }
    return found;
}

} // namespace warpline
