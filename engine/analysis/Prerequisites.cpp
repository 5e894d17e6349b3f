#include "engine/analysis/Prerequisites.h"

#include "engine/base/Sorting.h"
#include "engine/base/Text.h"
#include "engine/program/Ordering.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

void keepLater(const Trace& trace, Wait& latest, const Wait& other)
{
    if (!isSet(other.blocker))
        return;
    if (!isSet(latest.blocker) || trace.operations[other.blocker].end > trace.operations[latest.blocker].end)
        latest = other;
}

/// Whether a copy blocked the call that issued it.
bool blocksOnOwnWork(const Trace& trace, const HostCall& call, const Operation& operation)
{
    if (operation.kind != OpKind::Upload && operation.kind != OpKind::Download)
        return false;
    if (operation.memory == MemoryKind::Pageable)
        return call.end > operation.start;
    return call.end >= operation.end && !contains(trace.names[call.name], "Async");
}

template <class Key>
std::vector<OpId> sortedBy(const Trace& trace, std::vector<OpId> ids, Key key)
{
    sortBy(ids, [&](OpId id) { return trace.operations[id].*key; });
    return ids;
}

/// The operation that ended last of those that the edges lead to.
Wait latestThrough(const Trace& trace, std::span<const Edge> edges, const Table<CallId, Wait>& workBehind)
{
    Wait latest;
    for (const Edge& edge : edges) {
        Wait through = workBehind[edge.from];
        if (edge.kind != CauseKind::Stream)
            through.cause = edge.kind;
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

/// Orders a trace that has no host calls. Its operations are listed in issue order.
void followOperations(const Trace& trace, Prerequisites& result)
{
    Ordering ordering(trace.streams);
    Table<CallId, Wait> workBehind;
    for (const OpId id : result.issueOrder) {
        const auto edges = ordering.addAndForget(CallRole::Work, trace.operations[id].stream, none<EventId>);
        keepIfObeyed(trace, id, result.latest[id], latestThrough(trace, edges, workBehind));
        workBehind.add({CauseKind::Stream, id});
    }
}

/// A capture may not say which stream or event a call waited for, or where that event was recorded. Then it
/// is what ended last during the call.
void guessAwaited(const Trace& trace, Prerequisites& result)
{
    std::vector<OpId> byEnd;
    std::set<EventId> recorded;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (call.role == CallRole::Record && isSet(call.event) && isSet(call.stream))
            recorded.insert(call.event);
        const bool knowsEvent =
            isSet(call.event) && (trace.source != Source::Imported || recorded.contains(call.event));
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
        const HostCallId call = trace.operations[id].hostCall;
        if (isSet(call) && trace.hostCalls[call].role == CallRole::Work)
            ownOperation[call] = id;
    }
    Ordering ordering(trace.streams);
    Table<CallId, Wait> workBehind(trace.hostCalls.size());
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const Wait latest =
            latestThrough(trace, ordering.addAndForget(call.role, call.stream, call.event), workBehind);
        Wait& behind = workBehind[idAt<CallId>(indexOf(id))];
        if (const OpId own = ownOperation[id]; isSet(own)) {
            keepIfObeyed(trace, own, result.latest[own], latest);
            behind = {CauseKind::Stream, own};
            result.awaitedByHost[id] = blocksOnOwnWork(trace, call, trace.operations[own]) ? own : none<OpId>;
        } else if (!isSync(call.role)) {
            behind = latest;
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
    const std::vector<OpId>& order = trace.source == Source::Imported ? result.startOrder : result.issueOrder;
    for (const OpId id : order) {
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
