#include "engine/analysis/StreamWaits.h"

#include "engine/base/Sorting.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

/// A wait is for one of this many latest records. One for an older record shows in the times, if it binds.
constexpr std::size_t maxRecordsBack = 256;
/// An event wakes an operation within this time.
constexpr Nanoseconds maxEventLatency = 40 * microsecond;
/// One of a graph's nodes follows another within this time.
constexpr Nanoseconds maxNodeLatency = 6 * microsecond;
/// A driver may hold back a launch for this long, to send several together.
constexpr Nanoseconds maxLaunchDelay = 2 * millisecond;

/// Takes a capture's calls in issue order, and matches each unlinked wait with a record before it.
class WaitMatcher {
public:
    explicit WaitMatcher(const Trace& trace)
        : m_trace(trace), m_lastInStream(trace.streams.size(), none<OpId>)
    {
    }

    void takeRecord(const HostCall& call)
    {
        if (isSet(call.stream)) {
            if (isSet(call.event))
                m_linkedEvents.insert(call.event);
            addRecordAfter(m_lastInStream[call.stream]);
            return;
        }
        // It may be in any stream with new work, but is most likely in the one that its thread last used.
        for (const StreamId stream : m_streamsWithNewWork)
            addRecordAfter(m_lastInStream[stream]);
        m_streamsWithNewWork.clear();
        if (const auto last = m_lastOfThread.find(call.thread); last != m_lastOfThread.end())
            addRecordAfter(last->second);
    }

    void takeWait(const HostCall& call)
    {
        if (m_linkedEvents.contains(call.event))
            return;
        if (isSet(call.stream))
            m_pendingInStream[call.stream].push_back(m_recordedAfter.size());
        else
            m_pendingOnThread[call.thread].push_back(m_recordedAfter.size());
    }

    void takeWork(const HostCall& call, OpId id)
    {
        const StreamId stream = m_trace.operations[id].stream;
        m_awaitedStreams = {stream};
        matchPending(m_pendingInStream, stream, id);
        matchPending(m_pendingOnThread, call.thread, id);
        m_lastInStream[stream] = id;
        m_lastOfThread[call.thread] = id;
        m_streamsWithNewWork.insert(stream);
    }

    std::vector<StreamWait> waits() && { return std::move(m_waits); }

private:
    /// For each wait that has no waiter yet, the number of records before it.
    template <class Key>
    using Pending = std::map<Key, std::vector<std::size_t>>;

    void addRecordAfter(OpId id)
    {
        if (isSet(id) && (m_recordedAfter.empty() || m_recordedAfter.back() != id))
            m_recordedAfter.push_back(id);
    }

    template <class Key>
    void matchPending(Pending<Key>& pending, Key key, OpId waiter)
    {
        const auto found = pending.find(key);
        if (found == pending.end())
            return;
        for (const std::size_t records : found->second)
            match(waiter, records);
        pending.erase(found);
    }

    /// Takes the latest record that the times allow, of a stream that the operation does not yet wait for.
    void match(OpId id, std::size_t records)
    {
        const Operation& waiter = m_trace.operations[id];
        const std::size_t oldest = records - std::min(records, maxRecordsBack);
        for (std::size_t i = records; i-- > oldest;) {
            const Operation& awaited = m_trace.operations[m_recordedAfter[i]];
            if (awaited.end > waiter.start || std::ranges::count(m_awaitedStreams, awaited.stream) > 0 ||
                m_trace.streams[awaited.stream].process != m_trace.streams[waiter.stream].process)
                continue;
            m_awaitedStreams.push_back(awaited.stream);
            m_waits.push_back({id, m_recordedAfter[i]});
            return;
        }
    }

    const Trace& m_trace;
    Table<StreamId, OpId> m_lastInStream;
    std::map<HostThread, OpId> m_lastOfThread;
    std::set<StreamId> m_streamsWithNewWork;
    std::set<EventId> m_linkedEvents;
    /// The operations that an event may have been recorded after, in the order of the records.
    std::vector<OpId> m_recordedAfter;
    Pending<StreamId> m_pendingInStream;
    Pending<HostThread> m_pendingOnThread;
    /// The current operation's own stream, and those that it is known to wait for.
    std::vector<StreamId> m_awaitedStreams;
    std::vector<StreamWait> m_waits;
};

/// The operation of another stream that ended last within `time`, or `none`.
OpId lastToEndElsewhere(const Trace& trace, EndOrder& ends, const Operation& waiter, Interval time)
{
    const std::span<const OpId> ended = ends.endedBy(time.end);
    constexpr std::size_t maxTried = 8;
    for (std::size_t back = 1; back <= std::min(ended.size(), maxTried); ++back) {
        const OpId id = ended[ended.size() - back];
        const Operation& other = trace.operations[id];
        if (other.end <= time.start)
            break;
        if (other.stream != waiter.stream && other.start < waiter.start &&
            trace.streams[other.stream].process == trace.streams[waiter.stream].process)
            return id;
    }
    return none<OpId>;
}

/// Whether the call was the last thing that the operation is known to have needed, and came shortly before
/// it.
bool probablyWaitedForHost(const Trace& trace, const Prerequisites& prerequisites, OpId id)
{
    const Operation& operation = trace.operations[id];
    if (!isSet(operation.hostCall))
        return true;
    const Nanoseconds issued = trace.hostCalls[operation.hostCall].end;
    const OpId before = prerequisites.latest[id].blocker;
    return operation.start - issued <= maxLaunchDelay &&
           (!isSet(before) || trace.operations[before].end <= issued);
}

/// The cause for an operation that started just as `other` ended. `lacksEdges` says that the file cannot show
/// what the operation depends on.
Wait probableWaitFor(const Trace& trace, const Operation& waiter, OpId other, bool lacksEdges)
{
    if (!isSet(other))
        return {};
    if (lacksEdges)
        return {.cause = CauseKind::Event, .blocker = other, .isProbable = true};
    const Operation& blocker = trace.operations[other];
    if (waiter.kind == OpKind::Kernel && blocker.kind == OpKind::Kernel && waiter.gpu == blocker.gpu)
        return {.cause = CauseKind::SmResources, .blocker = other, .isProbable = true};
    return {};
}

} // namespace

std::vector<StreamWait> waitsFromUnlinkedCalls(const Trace& trace)
{
    if (trace.source != Source::Imported || trace.streams.size() < 2 ||
        std::ranges::count(trace.hostCalls, CallRole::Wait, &HostCall::role) == 0)
        return {};
    std::vector<OpId> issued;
    for (const OpId id : trace.operations.ids()) {
        if (isSet(trace.operations[id].hostCall) && isSet(trace.operations[id].stream))
            issued.push_back(id);
    }
    sortBy(issued,
           [&](OpId id) { return std::pair(trace.operations[id].hostCall, trace.operations[id].start); });

    // Older versions of PyTorch leave cudaEventRecord out. It most often comes just before the wait.
    const bool hidesRecords = std::ranges::count(trace.hostCalls, CallRole::Record, &HostCall::role) == 0;
    WaitMatcher matcher(trace);
    auto next = issued.begin();
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (call.role == CallRole::Record)
            matcher.takeRecord(call);
        if (call.role == CallRole::Wait && hidesRecords)
            matcher.takeRecord({.thread = call.thread});
        if (call.role == CallRole::Wait)
            matcher.takeWait(call);
        for (; next != issued.end() && trace.operations[*next].hostCall == id; ++next)
            matcher.takeWork(call, *next);
    }
    return std::move(matcher).waits();
}

void addProbableCauses(const Trace& trace, const Prerequisites& prerequisites, Table<OpId, Wait>& waits)
{
    EndOrder ends(trace, prerequisites);
    const std::vector<bool> launchesGraph = namesContaining(trace, "GraphLaunch");
    for (const OpId id : prerequisites.startOrder) {
        const Operation& operation = trace.operations[id];
        Wait& wait = waits[id];
        const bool hasOwnCall =
            isSet(operation.hostCall) && !launchesGraph[indexOf(trace.hostCalls[operation.hostCall].name)];
        const bool isUnknown = wait.cause == CauseKind::Unknown;
        // Without a call of its own, even a short delay hints at a wait that the file does not show.
        const bool isInDoubt =
            !hasOwnCall && (wait.cause == CauseKind::Stream || wait.cause == CauseKind::Host);
        if (!isUnknown && !isInDoubt)
            continue;
        const Nanoseconds ready = readyTime(trace, prerequisites, id);
        if (!isUnknown && operation.start - ready <= maxNodeLatency)
            continue;
        const Nanoseconds earliest = operation.start - (isUnknown ? maxEventLatency : maxNodeLatency);
        const OpId other =
            lastToEndElsewhere(trace, ends, operation, {std::max(ready, earliest), operation.start});
        const Wait probable =
            probableWaitFor(trace, operation, other, !hasOwnCall || prerequisites.lacksEventRecords);
        if (probable.isProbable)
            wait = probable;
        else if (isUnknown && probablyWaitedForHost(trace, prerequisites, id))
            wait = {.cause = CauseKind::Host, .isProbable = true};
    }
}

std::vector<StreamWait> probableStreamWaits(const Trace& trace)
{
    if (trace.source != Source::Imported || trace.streams.size() < 2)
        return {};
    std::vector<StreamWait> found = waitsFromUnlinkedCalls(trace);
    const Prerequisites prerequisites = prerequisitesOf(trace);
    const Table<OpId, Wait> waits = waitsOf(trace, prerequisites);
    for (const OpId id : waits.ids()) {
        const Wait& wait = waits[id];
        // A prerequisite that is probable comes from the calls, and so is listed already.
        if (wait.isProbable && wait.cause == CauseKind::Event && wait != prerequisites.latest[id])
            found.push_back({id, wait.blocker});
    }
    std::ranges::stable_sort(found, {}, &StreamWait::waiter);
    return found;
}

} // namespace warpline
