// What an ActivityLog says with no Program beside it.

#include "engine/base/Text.h"
#include "engine/process/measured/ActivityLog.h"

#include <algorithm>
#include <set>

namespace warpline::measured {
namespace {

bool hasFailed(const LoggedCall& call)
{
    return call.result != 0 && !call.isNotReady();
}

std::string describe(const LoggedOperation& operation, const ActivityLog& log)
{
    if (operation.record.kind == OpKind::Kernel)
        return "the kernel " + shortKernelName(log.kernels[operation.kernel]);
    return fmt::format("the {} of {}", nameOf(operation.record.kind), formatBytes(operation.record.bytes));
}

/// Returns an empty text where every operation has its bar.
std::string describeMissingBars(const ActivityLog& log)
{
    if (log.completeProcesses < log.processes)
        return "The program ended before CUPTI could hand over its last records, so bars may be missing.";
    std::vector<const LoggedOperation*> untimed;
    for (const LoggedOperation& operation : log.operations) {
        if (!operation.hasFinished())
            untimed.push_back(&operation);
    }
    if (untimed.empty())
        return {};
    if (untimed.size() == 1)
        return fmt::format("When the program ended, {} had not finished, so it has no bar.",
                           describe(*untimed.front(), log));
    return fmt::format("When the program ended, {} had not finished, so they have no bars. The first is {}.",
                       counted(std::ssize(untimed), "operation"), describe(*untimed.front(), log));
}

TraceDevice factsOf(const DeviceProfile& device)
{
    return {.name = device.name,
            .capability = device.capability,
            .sms = device.sms,
            .copyEngines = device.copyEngines,
            .integrated = device.integrated};
}

} // namespace

std::vector<std::string> notesOn(const ActivityLog& log)
{
    std::vector<std::string> notes;
    if (!log.error.empty()) {
        return {
            fmt::format("There are no bars, because CUPTI failed with {}. Another profiler may be running, "
                        "or the toolkit may be older than the GPU.",
                        log.error)};
    }
    if (log.isFull)
        notes.emplace_back(
            "The program made too many calls, so only the first part of its run was recorded.");
    if (std::string note = describeMissingBars(log); !note.empty())
        notes.push_back(std::move(note));
    if (const auto failed = std::ranges::find_if(log.calls, hasFailed); failed != log.calls.end()) {
        notes.push_back(fmt::format("The first CUDA call that failed was {}, with error {}.",
                                    failed->function, failed->result));
    }
    return notes;
}

Trace traceOf(const ActivityLog& log, const DeviceProfile& device)
{
    import::Collector collector;
    collector.reserve(log.operations.size(), log.calls.size());
    std::vector<NameId> kernels;
    for (const std::string& name : log.kernels)
        kernels.push_back(collector.intern(name));
    std::set<import::FileId> gpus;
    for (const LoggedOperation& each : log.operations) {
        if (!each.hasFinished())
            continue;
        import::GpuRecord record = each.record;
        if (record.kind == OpKind::Kernel)
            record.shape =
                collector.intern(kernels[each.kernel], each.grid, each.block, each.registers, each.shared);
        collector.add(record);
        if (gpus.insert(record.device).second)
            collector.describe(record.device, factsOf(device));
    }
    for (const LoggedCall& call : log.calls)
        collector.add(import::CallRecord{call.time, call.process, call.thread, call.correlation,
                                         collector.intern(call.function)});
    for (const import::CallArguments& arguments : log.arguments)
        collector.add(arguments);
    for (const LoggedStream& each : log.streams) {
        // The default stream's own record calls it an ordinary one, and its context's says what it is.
        import::StreamFacts& facts = collector.stream(each.process, each.stream);
        if (facts.kind != StreamKind::LegacyDefault)
            facts = each.facts;
    }

    Trace trace = std::move(collector).finish("CUPTI").trace;
    trace.source = Source::Measured;
    if (trace.devices.empty())
        trace.devices = {factsOf(device)};
    return trace;
}

} // namespace warpline::measured
