#include "engine/analysis/Prerequisites.h"

#include "engine/analysis/DriverHolds.h"
#include "engine/analysis/StreamWaits.h"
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
    if (contains(trace.names[call.name], "GraphLaunch"))
        return false;
    if (operation.memory == MemoryKind::Pageable)
        return call.end > operation.start;
    return call.end >= operation.end && !contains(trace.names[call.name], "Async");
}

Hold holdOfSync(const Trace& trace, const HostCall& call)
{
    return contains(trace.names[call.name], "Synchronize") ? Hold::Sync : Hold::ImplicitSync;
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
    EndOrder ends(trace, result);
    std::set<EventId> recorded;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (call.role == CallRole::Record && isSet(call.event) && isSet(call.stream))
            recorded.insert(call.event);
        const bool knowsEvent =
            isSet(call.event) && (trace.source != Source::Imported || recorded.contains(call.event));
        if (!isSync(call.role) || isSet(call.stream) || knowsEvent)
            continue;
        const std::span<const OpId> ended = ends.endedBy(call.end);
        if (!ended.empty() && trace.operations[ended.back()].end > call.start)
            result.hostWaits[id] = {holdOfSync(trace, call), ended.back()};
    }
}

/// Takes calls in issue order, and notes what their operations and the host had to wait for.
class CallFollower {
public:
    CallFollower(const Trace& trace, Prerequisites& result)
        : m_trace(trace), m_result(result), m_ordering(trace.streams)
    {
        m_workBehind.reserve(trace.hostCalls.size());
    }

    /// `issued` is the call's work: one operation, none, or all the nodes of a graph.
    void follow(HostCallId id, CallRole role, StreamId stream, EventId event, std::span<const OpId> issued)
    {
        const HostCall& call = m_trace.hostCalls[id];
        const Wait latest =
            latestThrough(m_trace, m_ordering.addAndForget(role, stream, event), m_workBehind);
        Wait behind = issued.empty() && !isSync(role) ? latest : Wait{};
        for (const OpId own : issued) {
            keepIfObeyed(m_trace, own, m_result.latest[own], latest);
            keepLater(m_trace, behind, {CauseKind::Stream, own});
            if (blocksOnOwnWork(m_trace, call, m_trace.operations[own]))
                m_result.hostWaits[id] = {Hold::OwnCopy, own};
        }
        m_workBehind.add(behind);
        if (isSync(role) && isSet(latest.blocker) && m_trace.operations[latest.blocker].end > call.start)
            m_result.hostWaits[id] = {holdOfSync(m_trace, call), latest.blocker};
    }

private:
    const Trace& m_trace;
    Prerequisites& m_result;
    Ordering m_ordering;
    /// For each call so far, the operation that ends last of those that a follower must wait for.
    Table<CallId, Wait> m_workBehind;
};

void followHostCalls(const Trace& trace, Prerequisites& result)
{
    CallFollower follower(trace, result);
    auto next = result.issueOrder.begin();
    for (const HostCallId id : trace.hostCalls.ids()) {
        const auto first = next;
        while (next != result.issueOrder.end() && trace.operations[*next].hostCall == id)
            ++next;
        const HostCall& call = trace.hostCalls[id];
        follower.follow(id, call.role, call.stream, call.event,
                        {first, call.role == CallRole::Work ? next : first});
    }
}

/// Lists the host call that stands for each of the Program's calls. It is empty unless the Program has graphs
/// and the trace is the whole of its run.
Table<CallId, HostCallId> hostCallsOfGraphs(const Trace& trace, const Program& program)
{
    const std::vector<GraphSpan> graphs = program.graphSpans();
    if (graphs.empty() || program.streams.size() != trace.streams.size())
        return {};
    // The set-up comes first.
    auto hostCall =
        static_cast<std::size_t>(std::ranges::count(trace.hostCalls, CallRole::Setup, &HostCall::role));
    Table<CallId, HostCallId> hostCalls;
    auto graph = graphs.begin();
    while (hostCalls.size() < program.calls.size()) {
        const bool launches = graph != graphs.end() && graph->first == hostCalls.size();
        for (std::size_t count = launches ? (graph++)->count : 1; count > 0; --count)
            hostCalls.add(idAt<HostCallId>(hostCall));
        ++hostCall;
    }
    return hostCall == trace.hostCalls.size() ? hostCalls : Table<CallId, HostCallId>();
}

void followProgram(const Trace& trace, const Program& program, const Table<CallId, HostCallId>& hostCalls,
                   Prerequisites& result)
{
    Table<CallId, OpId> operations(program.calls.size(), none<OpId>);
    for (const OpId id : result.issueOrder) {
        if (operations.contains(trace.operations[id].call))
            operations[trace.operations[id].call] = id;
    }
    CallFollower follower(trace, result);
    for (const CallId id : program.calls.ids()) {
        const Call& call = program.calls[id];
        const std::span<const OpId> issued(&operations[id], isSet(operations[id]) ? 1 : 0);
        follower.follow(hostCalls[id], roleOf(call), call.stream, eventOf(call), issued);
    }
}

} // namespace

Prerequisites prerequisitesOf(const Trace& trace, const Program* program)
{
    Prerequisites result{Table<OpId, Wait>(trace.operations.size()),
                         Table<HostCallId, HostWait>(trace.hostCalls.size())};
    std::vector<OpId> queued;
    queued.reserve(trace.operations.size());
    for (const OpId id : trace.operations.ids()) {
        if (isSet(trace.operations[id].stream))
            queued.push_back(id);
    }
    // A graph's nodes share one host call, and only the Program's calls give their order.
    sortBy(queued,
           [&](OpId id) { return std::pair(trace.operations[id].hostCall, trace.operations[id].call); });
    result.issueOrder = std::move(queued);
    result.startOrder = sortedBy(trace, result.issueOrder, &Operation::start);

    // A graph's operations have no calls of their own, but a stream's order shows in any case.
    Table<StreamId, OpId> lastInStream(trace.streams.size(), none<OpId>);
    const std::vector<OpId>& order = trace.source == Source::Imported ? result.startOrder : result.issueOrder;
    for (const OpId id : order) {
        const OpId before = std::exchange(lastInStream[trace.operations[id].stream], id);
        if (isSet(before) && trace.operations[before].start <= trace.operations[id].start)
            result.latest[id] = {CauseKind::Stream, before};
    }
    const Table<CallId, HostCallId> hostCalls =
        program != nullptr ? hostCallsOfGraphs(trace, *program) : Table<CallId, HostCallId>();
    if (trace.hostCalls.empty())
        followOperations(trace, result);
    else if (hostCalls.empty())
        followHostCalls(trace, result);
    else
        followProgram(trace, *program, hostCalls, result);
    guessAwaited(trace, result);
    for (const auto& [waiter, awaited] : waitsFromUnlinkedCalls(trace)) {
        keepLater(trace, result.latest[waiter],
                  {.cause = CauseKind::Event, .blocker = awaited, .isProbable = true});
        result.lacksEventRecords = true;
    }
    findPolling(trace, result);
    findFullQueues(trace, result);
    findLazyLoading(trace, result);
    return result;
}

Nanoseconds readyTime(const Trace& trace, const Prerequisites& prerequisites, OpId operation)
{
    const HostCallId call = trace.operations[operation].hostCall;
    const OpId before = prerequisites.latest[operation].blocker;
    return std::max(isSet(call) ? trace.hostCalls[call].start : 0,
                    isSet(before) ? trace.operations[before].end : 0);
}

EndOrder::EndOrder(const Trace& trace, const Prerequisites& prerequisites)
    : m_trace(trace), m_prerequisites(prerequisites)
{
}

std::span<const OpId> EndOrder::endedBy(Nanoseconds time)
{
    if (m_order.empty())
        m_order = sortedBy(m_trace, m_prerequisites.startOrder, &Operation::end);
    const auto after =
        std::ranges::upper_bound(m_order, time, {}, [this](OpId id) { return m_trace.operations[id].end; });
    return {m_order.begin(), after};
}

std::vector<bool> namesContaining(const Trace& trace, std::string_view part)
{
    std::vector<bool> found;
    for (const std::string& name : trace.names)
        found.push_back(contains(name, part));
    return found;
}

bool isInGraph(const Trace& trace, const Operation& operation)
{
    return trace.source != Source::Imported && isSet(operation.hostCall) &&
           trace.hostCalls[operation.hostCall].stream != operation.stream && isSet(operation.stream);
}

} // namespace warpline
