#include "engine/analysis/Evidence.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::findings {
namespace {

/// The time that all threads together spend in calls that wait for the GPU and in loops that poll it.
Nanoseconds hostWaitingTime(const Trace& trace, Nanoseconds from)
{
    std::map<HostThread, std::optional<Nanoseconds>> lastPollEnds;
    Nanoseconds time = 0;
    for (const HostCall& call : trace.hostCalls) {
        if (call.end <= from)
            continue;
        const bool polls = call.role != CallRole::Work && contains(trace.names[call.name], "Query");
        std::optional<Nanoseconds>& lastPollEnd = lastPollEnds[call.thread];
        if (isSync(call.role))
            time += call.duration();
        else if (polls && lastPollEnd)
            time += call.end - *lastPollEnd;
        lastPollEnd = polls ? std::optional(call.end) : std::nullopt;
    }
    return time;
}

} // namespace

GpuActivity activityOf(const Trace& trace, const std::vector<OpId>& startOrder)
{
    GpuActivity activity;
    const Nanoseconds first = trace.operations[startOrder.front()].start;
    Interval sincePause{first, first};
    bool sawKernel = false;
    for (const OpId id : startOrder) {
        const Operation& operation = trace.operations[id];
        if (operation.kind == OpKind::HostFunction)
            continue;
        const Interval gap{sincePause.end, operation.start};
        activity.idle += std::max<Nanoseconds>(gap.length(), 0);
        if (gap.length() > minPause) {
            ++activity.pauses;
            activity.longestPause = std::ranges::max(activity.longestPause, gap, {}, &Interval::length);
            activity.active += sincePause.length();
            sincePause.start = operation.start;
        }
        sincePause.end = std::max(sincePause.end, operation.end);
        if (!sawKernel && engineOf(operation.kind, 1) == Engine::Compute) {
            sawKernel = true;
            activity.workStart = sincePause.start;
            activity.activeInSetUp = activity.active;
        }
    }
    activity.active += sincePause.length();
    return activity;
}

Evidence Evidence::limitedTo(Scope scope) const
{
    Evidence part = *this;
    if (!isWholeProgram() || scope == Scope::Whole)
        return part;
    part.summary.span = activity.active;
    if (source != nullptr)
        part.summary.span = std::min(summary.span, activity.active + summary.hostFunctionTime);
    part.summary.basis = part.summary.span;
    if (scope == Scope::NoPauses || source != nullptr)
        return part;
    part.from = activity.workStart;
    part.summary.basis -= activity.activeInSetUp;
    if (activity.activeInSetUp == 0)
        return part;
    for (const EngineUse& early : summarize(trace, part.from).engines) {
        for (EngineUse& use : part.summary.engines) {
            if (use.gpu == early.gpu && use.engine == early.engine)
                use.busy -= early.busy;
        }
    }
    return part;
}

std::vector<SourceLocation> Evidence::locationsOf(const std::vector<OpId>& operations) const
{
    constexpr std::size_t maxLocations = 16;
    std::vector<SourceLocation> locations;
    if (source == nullptr)
        return locations;
    for (const OpId id : operations) {
        const SourceLocation location = locationOf(*source, trace.operations[id].call);
        if (location.line > 0 && locations.size() < maxLocations &&
            std::ranges::count(locations, location) == 0)
            locations.push_back(location);
    }
    return locations;
}

std::vector<SourceLocation> Evidence::locationsOf(HostCallId call) const
{
    // A slice of a trace numbers its calls anew.
    if (source == nullptr || &trace != &source->trace)
        return {};
    const SourceLocation location = locationOf(*source, callBehind(*source, call));
    if (location.line <= 0)
        return {};
    return {location};
}

std::vector<OpId> Evidence::operationsThatWaitedFor(CauseKind cause) const
{
    std::vector<OpId> found;
    for (const OpId id : analysis.waits.ids()) {
        if (analysis.waits[id].cause == cause)
            found.push_back(id);
    }
    return found;
}

std::vector<OpId> Evidence::kernels() const
{
    return operationsWhere([](const Operation& each) { return each.kind == OpKind::Kernel; });
}

std::vector<OpId> Evidence::linkCopies() const
{
    return operationsWhere([](const Operation& each) {
        return each.kind == OpKind::Upload || each.kind == OpKind::Download ||
               (isMigration(each.kind) && isSet(each.stream));
    });
}

std::vector<OpId> Evidence::faults() const
{
    return operationsWhere(
        [](const Operation& each) { return isMigration(each.kind) && !isSet(each.stream); });
}

Nanoseconds Evidence::timeOf(const std::vector<OpId>& operations) const
{
    Nanoseconds time = 0;
    for (const OpId id : operations)
        time += trace.operations[id].duration();
    return time;
}

Bytes Evidence::bytesOf(const std::vector<OpId>& operations) const
{
    Bytes bytes = 0;
    for (const OpId id : operations)
        bytes += trace.operations[id].bytes;
    return bytes;
}

double Evidence::maxBusyShare(std::optional<Engine> engine) const
{
    Nanoseconds busy = 0;
    for (const EngineUse& use : summary.engines) {
        if (!engine || use.engine == *engine)
            busy = std::max(busy, use.busy);
    }
    return shareOf(busy);
}

Nanoseconds Evidence::workHiddenByHost() const
{
    const Nanoseconds first = analysis.summary.spanStart;
    Nanoseconds reached = std::max(first, from);
    const Nanoseconds idleInSetUp = std::max<Nanoseconds>(reached - first - activity.activeInSetUp, 0);
    Nanoseconds time = idleInSetUp - activity.idle;
    for (const OpId id : analysis.criticalPath.operations) {
        const Operation& operation = trace.operations[id];
        if (analysis.waits[id].cause == CauseKind::Host)
            time += std::max<Nanoseconds>(operation.start - reached, 0);
        reached = std::max(reached, operation.end);
    }
    // The path does not see a wait by polling, or by another thread.
    return time > 0 ? time - hostWaitingTime(trace, from) : 0;
}

const std::string& topName(const Trace& trace, const std::map<NameId, std::int64_t>& amounts)
{
    const auto top = std::ranges::max_element(amounts, {}, [](const auto& each) { return each.second; });
    return trace.names[top->first];
}

std::string describeHostDuring(const Trace& trace, Interval pause)
{
    // Only the thread that ended the pause counts, if the trace says which one that was.
    const auto next = std::ranges::find(trace.operations, pause.end, &Operation::start);
    const HostCallId issuer = next != trace.operations.end() ? next->hostCall : none<HostCallId>;
    const auto timeInPause = [&](const auto& row) -> Nanoseconds {
        if (isSet(issuer) && row.thread != trace.hostCalls[issuer].thread)
            return 0;
        return std::min(row.end, pause.end) - std::max(row.start, pause.start);
    };

    // The best range is the shortest that covers half of the pause, and lies half within it.
    const HostRange* best = nullptr;
    for (const HostRange& range : trace.ranges) {
        const Nanoseconds length = range.end - range.start;
        const bool fills = 2 * timeInPause(range) >= std::max(length, pause.length());
        if (fills && (best == nullptr || length < best->end - best->start))
            best = &range;
    }
    std::vector<std::string> parts;
    if (best != nullptr)
        parts.push_back(fmt::format("the range “{}”", shortened(trace.names[best->name], 40)));
    const auto call = std::ranges::max_element(trace.hostCalls, {}, timeInPause);
    if (call != trace.hostCalls.end() && ratio(timeInPause(*call), pause.length()) >= 0.1)
        parts.push_back(shortened(trace.names[call->name], 40) + ", for " +
                        formatDuration(timeInPause(*call)));
    return parts.empty() ? "" : fmt::format(" The host is then in {}.", joined(parts, " and in "));
}

} // namespace warpline::findings
