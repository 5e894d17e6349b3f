#include "engine/reports/ProgramJson.h"

#include "engine/analysis/LineCosts.h"
#include "engine/analysis/ProgramFindings.h"
#include "engine/analysis/SourceLines.h"

#include <nlohmann/json.hpp>

namespace warpline::json {
namespace {

using Object = nlohmann::ordered_json;

void addCounts(const WarpCounts& counts, Object& object)
{
    for (const auto& [kind, each] : {std::pair("load", counts.loads), std::pair("store", counts.stores),
                                     std::pair("atomic", counts.atomics)}) {
        object[fmt::format("{}_requests", kind)] = each.requests;
        object[fmt::format("{}_sectors", kind)] = each.sectors;
        object[fmt::format("ideal_{}_sectors", kind)] = each.idealSectors;
    }
    object["shared_requests"] = counts.sharedRequests;
    object["shared_passes"] = counts.sharedPasses;
    object["ideal_shared_passes"] = counts.idealSharedPasses;
    object["branches"] = counts.branches;
    object["divergent_branches"] = counts.divergentBranches;
    object["warp_instructions"] = counts.warpInstructions;
    object["thread_instructions"] = counts.threadInstructions;
}

void addKernel(const Result& result, const KernelCounts& kernel, Object& entry)
{
    const Run& run = *result.run;
    addLocation(run, kernel.location, entry);
    entry["time_is_estimate"] = run.trace.source != Source::Measured;
    if (const Total* predicted = totalOf(result.predictedTotals, kernel))
        entry["predicted_ns"] = predicted->time;
    entry["bound_by"] = nameOf(kernel.limit);
    entry["sampled"] = kernel.isSampled;
    entry["registers"] = kernel.resources.registersPerThread;
    entry["shared_bytes"] = kernel.resources.shared;
    addCounts(kernel.total, entry);
    entry["lines"] = Object::array();
    for (const LineCounts& line : kernel.lines) {
        Object& row = entry["lines"].emplace_back();
        addLocation(run, line.location, row);
        addCounts(line.counts, row);
    }
}

Object accessOf(const Run& run, const OutOfBounds& access)
{
    Object entry;
    entry["kernel"] = access.kernel;
    addLocation(run, access.location, entry);
    entry["count"] = access.count;
    entry["block"] = {access.block.x, access.block.y, access.block.z};
    entry["thread"] = {access.thread.x, access.thread.y, access.thread.z};
    entry["writes"] = access.writes;
    entry["bytes"] = access.width;
    if (!access.buffer.empty()) {
        entry["buffer"] = access.buffer;
        entry["buffer_bytes"] = access.bufferBytes;
        entry["offset"] = access.offset;
    }
    return entry;
}

void addEnding(const Run& run, Object& object)
{
    constexpr std::array endings{"exited",   "compile-error", "unsupported",   "crashed",
                                 "deadlock", "time-limit",    "out-of-memory", "output-limit"};
    const Execution& execution = *run.execution;
    // A program that never got to exit must not seem to have succeeded.
    const bool hasStatus = execution.ending == Ending::Exited || execution.exitStatus != 0;
    object["program_exit"] = hasStatus ? Object(execution.exitStatus) : Object();
    object["program_output"] = execution.output;
    Object ending;
    ending["kind"] = endings.at(indexOf(execution.ending));
    ending["text"] = describeEnding(run);
    if (execution.endingLocation.line > 0)
        addLocation(run, execution.endingLocation, ending);
    object["ending"] = ending;
}

} // namespace

void addLocation(const Run& run, SourceLocation location, Object& object)
{
    if (run.execution != nullptr && location.line > 0 && location.file >= 0 &&
        location.file < std::ssize(run.execution->files))
        object["file"] = run.execution->files[location.file].path;
    object["line"] = location.line;
}

void addProgram(const Run& run, Object& object)
{
    if (const SourceProgram* source = run.sourceProgram()) {
        object["files"] = source->files;
        object["defines"] = source->defines;
        object["arguments"] = source->arguments;
    }
    if (run.execution == nullptr)
        return;
    addEnding(run, object);
    object["sampled"] = isSampled(run);
    object["diagnostics"] = Object::array();
    for (const Diagnostic& diagnostic : run.execution->diagnostics) {
        Object& entry = object["diagnostics"].emplace_back();
        addLocation(run, diagnostic.location, entry);
        entry["column"] = diagnostic.location.column;
        entry["error"] = diagnostic.isError;
        entry["text"] = diagnostic.message;
    }
    object["out_of_bounds"] = Object::array();
    for (const OutOfBounds& access : run.execution->outOfBounds)
        object["out_of_bounds"].push_back(accessOf(run, access));
}

void addKernelCounts(const Result& result, Object& byKernel)
{
    // The counts are of whole runs.
    if (result.run->execution == nullptr || result.part)
        return;
    const Totals& totals = result.analysis.totals;
    for (const KernelCounts& kernel : result.run->execution->kernels) {
        if (const Total* total = totalOf(totals, kernel)) {
            const auto index = static_cast<std::size_t>(total - totals.at(indexOf(Grouping::Kernels)).data());
            addKernel(result, kernel, byKernel[index]);
        } else {
            addKernel(result, kernel,
                      byKernel.emplace_back(Object{{"name", kernel.name}, {"count", kernel.launches}}));
        }
    }
}

} // namespace warpline::json
