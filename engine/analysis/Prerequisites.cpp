#include "engine/analysis/Prerequisites.h"

#include "engine/base/Sorting.h"
#include "engine/program/Ordering.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

void keepLater(const Trace& trace, Wait& latest, const Wait& other)
{
    if (isSet(other.blocker) && (!isSet(latest.blocker) ||
                                 trace.operations[other.blocker].end > trace.operations[latest.blocker].end))
        latest = other;
}

/// Whether the call was still in progress for a reason that its own operation gave it.
bool blocksOnOwnWork(const Trace& trace, const HostCall& call, const Operation& operation)
{
    if (operation.kind != OpKind::Upload && operation.kind != OpKind::Download)
        return false;
    if (operation.memory == MemoryKind::Pageable)
        return call.end > operation.start;
    return call.end >= operation.end && trace.names[call.name].find("Async") == std::string::npos;
}

template <class Key>
std::vector<OpId> sortedBy(const Trace& trace, std::vector<OpId> ids, Key key)
{
    sortBy(ids, [&](OpId id) { return trace.operations[id].*key; });
    return ids;
}

/// The operation that ended last of those that the edges lead to.
Wait latestThrough(const Trace& trace, std::span<const Edge> edges, const Table<CallId, Wait>& standsFor)
{
    Wait latest;
    for (const Edge& edge : edges) {
        Wait through = standsFor[edge.from];
        through.cause = edge.kind == CauseKind::Stream ? through.cause : edge.kind;
        keepLater(trace, latest, through);
    }
    return latest;
}

/// A capture's order can be incomplete or guessed. What the operation did not in fact wait for is no
/// prerequisite.
void keepIfObeyed(const Trace& trace, OpId id, Wait& latest, const Wait& other)
{
    if (trace.source != Source::Imported ||
        (isSet(other.blocker) && trace.operations[other.blocker].end <= trace.operations[id].start))
        keepLater(trace, latest, other);
}

/// For a file with no host calls, whose operations stand in issue order.
void followOperations(const Trace& trace, Prerequisites& result)
{
    Ordering ordering(trace.streams);
    Table<CallId, Wait> standsFor;
    for (const OpId id : result.issueOrder) {
        const auto edges = ordering.addAndForget(CallRole::Work, trace.operations[id].stream, none<EventId>);
        keepIfObeyed(trace, id, result.latest[id], latestThrough(trace, edges, standsFor));
        standsFor.add({CauseKind::Stream, id});
    }
}

/// A capture may not say which stream or event a call waited for, or where that event was recorded. Then it
/// is what ended last during the call.
void guessAwaited(const Trace& trace, Prerequisites& result)
{
    std::vector<OpId> byEnd;
    std::set<EventId> placed;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (call.role == CallRole::Record && isSet(call.event) && isSet(call.stream))
            placed.insert(call.event);
        const bool knowsEvent =
            isSet(call.event) && (trace.source != Source::Imported || placed.contains(call.event));
        if (!isSync(call.role) || isSet(call.stream) || knowsEvent)
            continue;
        if (byEnd.empty())
            byEnd = sortedBy(trace, result.startOrder, &Operation::end);
        const auto after = std::ranges::upper_bound(byEnd, call.end, {},
                                                    [&](OpId each) { return trace.operations[each].end; });
        if (after != byEnd.begin() && trace.operations[after[-1]].end > call.start)
            result.awaitedByHost[id] = after[-1];
    }
}

void followCalls(const Trace& trace, Prerequisites& result)
{
    Table<HostCallId, OpId> ownOperation(trace.hostCalls.size(), none<OpId>);
    for (const OpId id : result.startOrder) {
        if (const HostCallId call = trace.operations[id].hostCall;
            isSet(call) && trace.hostCalls[call].role == CallRole::Work)
            ownOperation[call] = id;
    }
    Ordering ordering(trace.streams);
    Table<CallId, Wait> standsFor(trace.hostCalls.size());
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const Wait latest =
            latestThrough(trace, ordering.addAndForget(call.role, call.stream, call.event), standsFor);
        Wait& stands = standsFor[idAt<CallId>(indexOf(id))];
        if (const OpId own = ownOperation[id]; isSet(own)) {
            keepIfObeyed(trace, own, result.latest[own], latest);
            stands = {CauseKind::Stream, own};
            result.awaitedByHost[id] = blocksOnOwnWork(trace, call, trace.operations[own]) ? own : none<OpId>;
        } else if (!isSync(call.role)) {
            stands = latest;
        } else if (isSet(latest.blocker) && trace.operations[latest.blocker].end > call.start) {
            result.awaitedByHost[id] = latest.blocker;
        }
    }
}

} // namespace

Prerequisites prerequisitesOf(const Trace& trace)
{
    Prerequisites result{Table<OpId, Wait>(trace.operations.size()),
                         Table<HostCallId, OpId>(trace.hostCalls.size(), none<OpId>)};
    std::vector<OpId> queued;
    queued.reserve(trace.operations.size());
    for (const OpId id : trace.operations.ids()) {
        if (isSet(trace.operations[id].stream))
            queued.push_back(id);
    }
    result.issueOrder = sortedBy(trace, std::move(queued), &Operation::hostCall);
    result.startOrder = sortedBy(trace, result.issueOrder, &Operation::start);

    // A graph's operations have no calls of their own, but a stream's order shows in any case.
    Table<StreamId, OpId> lastInStream(trace.streams.size(), none<OpId>);
    for (const OpId id : trace.source == Source::Imported ? result.startOrder : result.issueOrder) {
        const OpId before = std::exchange(lastInStream[trace.operations[id].stream], id);
        if (isSet(before) && trace.operations[before].start <= trace.operations[id].start)
            result.latest[id] = {CauseKind::Stream, before};
    }
    if (trace.hostCalls.empty())
        followOperations(trace, result);
    else
        followCalls(trace, result);
    guessAwaited(trace, result);
    return result;
}

} // namespace warpline
