#include "engine/reports/Csv.h"

#include "engine/analysis/SourceLines.h"
#include "engine/analysis/Summary.h"
#include "engine/analysis/Totals.h"
#include "engine/base/Files.h"
#include "engine/base/Progress.h"
#include "engine/base/Sorting.h"
#include "engine/base/Text.h"
#include "engine/reports/TraceExport.h"

#include <fmt/format.h>

namespace warpline {
namespace {

/// The cells from the column gpu to the column call_id.
std::string detailsOf(const Trace& trace, const Operation& operation)
{
    std::string cells =
        fmt::format("{},{},,{},", operation.gpu,
                    isSet(operation.stream) ? csvCell(trace.streams[operation.stream].name) : "",
                    csvCell(trace.labelOf(operation)));
    if (isSet(operation.shape) && trace.shapes[operation.shape].grid > 0) {
        const LaunchShape& shape = trace.shapes[operation.shape];
        const std::optional<KernelOccupancy> kernel = occupancyOf(trace, operation.shape, operation.gpu);
        cells +=
            fmt::format(",,{},{},{},{},{},", shape.grid, shape.block.threads, shape.block.registersPerThread,
                        shape.block.shared, kernel ? fmt::format("{:.4f}", kernel->occupancy.share()) : "");
    } else if (engineOf(operation.kind, 1) == Engine::Compute || operation.kind == OpKind::HostFunction) {
        cells += ",,,,,,,";
    } else {
        cells += fmt::format("{},{},,,,,,", operation.bytes, nameOf(operation.memory));
    }
    return isSet(operation.hostCall) ? cells + std::to_string(indexOf(operation.hostCall)) : cells;
}

/// Only a person's own program has these columns.
std::string locationCells(const Run& run, CallId call)
{
    if (run.execution == nullptr)
        return "";
    const SourceLocation location = locationOf(run, call);
    if (location.line <= 0)
        return ",,";
    return fmt::format(",{},{}", csvCell(fileNameOf(*run.execution, location)), location.line);
}

std::string waitCells(const ExportedWaits& waits, OpId operation)
{
    if (!waits)
        return "";
    if (!isSet(operation))
        return ",,,";
    const ExportedWait wait = waits(operation);
    return fmt::format(",{},{},{}", wait.cause, wait.isProbable, csvCell(wait.explanation));
}

} // namespace

std::string csvCell(std::string_view text)
{
    std::string cell;
    bool atCellStart = true;
    for (const char& letter : text) {
        const std::string_view one(&letter, 1);
        if (atCellStart && contains("=+-@\t\r", one))
            cell += '\'';
        cell.append(letter == '"' ? 2 : 1, letter);
        atCellStart = contains(";\t\r\n", one) || (atCellStart && contains(" \"", one));
    }
    return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

void exportCsv(const Run& run, const std::filesystem::path& path, const std::stop_token& stop,
               const ExportedWaits& waits)
{
    const Trace& trace = run.trace;
    Table<NameId, std::string> names;
    for (const std::string& name : trace.names)
        names.add(csvCell(name));

    AtomicFile file(path);
    file.write(
        "source,kind,name,start_ns,duration_ns,gpu,stream,thread,label,bytes,memory,blocks,threads,registers,"
        "shared_bytes,occupancy,call_id");
    file.write(run.execution != nullptr ? ",file,line" : "");
    file.write(waits ? ",waited_for,wait_is_probable,wait\r\n" : "\r\n");
    if (isSampled(run))
        file.write(fmt::format("{},note,{},,,,,,,,,,,,,,,,{}\r\n", nameOf(trace.source),
                               csvCell(sampledWarning), waitCells(waits, none<OpId>)));
    const auto put = [&](std::string_view kind, NameId name, const auto& row, const std::string& details,
                         OpId operation = none<OpId>) {
        throwIfStopped(stop);
        const CallId call = isSet(operation) ? trace.operations[operation].call : none<CallId>;
        file.write(fmt::format("{},{},{},{},{},{}{}{}\r\n", nameOf(trace.source), kind, names[name],
                               row.start, row.end - row.start, details, locationCells(run, call),
                               waitCells(waits, operation)));
    };
    const auto onThread = [&](HostThread thread) {
        return fmt::format(",,{},,,,,,,,,", trace.threads.empty() ? std::to_string(thread)
                                                                  : csvCell(trace.threads[thread].name));
    };

    std::vector<OpId> order;
    for (const OpId id : trace.operations.ids())
        order.push_back(id);
    sortBy(order, [&](OpId id) { return trace.operations[id].start; });
    for (const OpId id : order) {
        const Operation& operation = trace.operations[id];
        put(nameOf(operation.kind), kernelNameOf(trace, operation), operation, detailsOf(trace, operation),
            id);
    }
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        put("host call", call.name, call, onThread(call.thread) + std::to_string(indexOf(id)));
    }
    for (const HostRange& range : trace.ranges)
        put(range.kind == RangeKind::Overhead ? "overhead" : "range", range.name, range,
            onThread(range.thread));
    file.commit();
}

} // namespace warpline
