#include "engine/analysis/CriticalPath.h"

#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace {

/// A call that is still in progress this long after its start is taken to be blocked.
constexpr Nanoseconds minBlockedTime = 50 * microsecond;

/// Whether a thread that last issued work at `lastIssue` was probably woken by the end of another's wait, as
/// the thread of PyTorch's backward pass is by the main one.
bool followsOtherThread(const Trace& trace, const HostCall& call, Nanoseconds lastIssue, const HostCall& held,
                        const Operation& awaited)
{
    return trace.source == Source::Imported && held.thread != call.thread && lastIssue <= held.end &&
           held.end <= call.start && trace.processOf(held.thread) == trace.processOf(call.thread) &&
           isSet(call.stream) && trace.streams[call.stream].gpu == awaited.gpu;
}

/// For each host call, the operation that last held up its thread before it.
Table<HostCallId, OpId> lastAwaited(const Trace& trace, const Prerequisites& prerequisites)
{
    struct ThreadState {
        OpId awaited = none<OpId>;
        Nanoseconds lastIssue = 0;
    };
    Table<HostCallId, OpId> before;
    before.reserve(trace.hostCalls.size());
    std::map<HostThread, ThreadState> threads;
    HostCallId lastHeld = none<HostCallId>;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        ThreadState& thread = threads[call.thread];
        if (call.role == CallRole::Work && isSet(lastHeld)) {
            const OpId awaited = prerequisites.hostWaits[lastHeld].awaited;
            if (followsOtherThread(trace, call, thread.lastIssue, trace.hostCalls[lastHeld],
                                   trace.operations[awaited]))
                thread.awaited = awaited;
        }
        before.add(thread.awaited);
        if (call.role == CallRole::Work)
            thread.lastIssue = call.end;
        if (isSet(prerequisites.hostWaits[id].awaited)) {
            thread.awaited = prerequisites.hostWaits[id].awaited;
            lastHeld = id;
        }
    }
    return before;
}

/// Finds the operation before each one on the path.
class PathFinder {
public:
    PathFinder(const Trace& trace, const Prerequisites& prerequisites)
        : m_trace(trace), m_prerequisites(prerequisites), m_awaited(lastAwaited(trace, prerequisites)),
          m_ends(trace, prerequisites)
    {
    }

    OpId before(OpId id, const Wait& wait)
    {
        const Operation& operation = m_trace.operations[id];
        const bool isLate = wait.cause == CauseKind::Host && wait.hold == Hold::Nothing;
        if (isLate && isSet(operation.hostCall))
            return whatHeldTheHost(id);
        if (!isLate && wait.cause != CauseKind::Unknown)
            return wait.blocker;
        if (m_trace.source != Source::Imported)
            return isLate ? wait.blocker : m_prerequisites.latest[id].blocker;
        // Where the records show nothing, the best guess is what ended last.
        const std::span<const OpId> ended = m_ends.endedBy(operation.start - 1);
        return ended.empty() ? none<OpId> : ended.back();
    }

private:
    OpId whatHeldTheHost(OpId id) const
    {
        const HostCallId issuer = m_trace.operations[id].hostCall;
        const HostCall& call = m_trace.hostCalls[issuer];
        // A blocking copy first waits, within its own call, for the work before it.
        if (const OpId earlier = m_prerequisites.latest[id].blocker; isSet(earlier)) {
            const Nanoseconds end = m_trace.operations[earlier].end;
            if (end >= call.start + minBlockedTime && end <= call.end)
                return earlier;
        }
        return m_awaited[issuer];
    }

    const Trace& m_trace;
    const Prerequisites& m_prerequisites;
    Table<HostCallId, OpId> m_awaited;
    EndOrder m_ends;
};

/// Shares the span out among the path's operations and the gaps before them. An operation counts only until
/// the next one starts.
void addWork(const Trace& trace, const Table<OpId, Wait>& waits, Interval span, CriticalPath& path)
{
    const CommunicationKernels communication(trace);
    Nanoseconds reached = span.end;
    // After a capture's last operation in a stream, only the host's own page faults go on.
    bool isWaitingForHost = true;
    const auto addGap = [&](Nanoseconds from) {
        path.work[Activity::Idle] += reached - from;
        path.hostTime += isWaitingForHost ? reached - from : 0;
    };
    for (auto each = path.operations.rbegin(); each != path.operations.rend(); ++each) {
        const Operation& operation = trace.operations[*each];
        const Nanoseconds end = std::min(operation.end, reached);
        const Nanoseconds start = std::min(operation.start, end);
        addGap(end);
        const Activity activity = activityOf(operation, communication);
        path.work[activity] += end - start;
        if (activity != Activity::Communication)
            path.byKind.at(indexOf(operation.kind)) += end - start;
        reached = start;
        isWaitingForHost = waits[*each].cause == CauseKind::Host;
    }
    addGap(span.start);
}

/// Where the shares' percentages would add up to more than 100, this rounds down those that gain most by
/// rounding.
void keepRoundedSumWithinWhole(std::vector<double>& shares)
{
    const auto gainByRounding = [](double share) { return std::round(share * 100) - share * 100; };
    std::int64_t excess = -100;
    for (const double share : shares)
        excess += std::llround(share * 100);
    for (; excess > 0; --excess) {
        double& share = *std::ranges::max_element(shares, {}, gainByRounding);
        share = std::floor(share * 100) / 100;
    }
}

/// Lists the parts that round to 1% or more, the largest first.
std::string listShares(std::vector<std::pair<Nanoseconds, std::string_view>> parts, Nanoseconds whole)
{
    std::ranges::stable_sort(parts, std::greater<>(), [](const auto& part) { return part.first; });
    std::erase_if(parts, [&](const auto& part) { return ratio(part.first, whole) < 0.005; });
    std::vector<double> shares;
    for (const auto& part : parts)
        shares.push_back(ratio(part.first, whole));
    keepRoundedSumWithinWhole(shares);
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (shares[i] > 0)
            texts.push_back(fmt::format("{} {}", formatPercent(shares[i]), parts[i].second));
    }
    return texts.empty() ? "too short to measure" : listed(texts, "and");
}

} // namespace

CriticalPath criticalPathOf(const Trace& trace, const Table<OpId, Wait>& waits,
                            const Prerequisites& prerequisites)
{
    // A capture's path lies within its span, and its page faults lead nowhere.
    const bool isCapture = trace.source == Source::Imported;
    const Nanoseconds begin = isCapture ? trace.operations[prerequisites.startOrder.front()].start : 0;
    OpId current = prerequisites.issueOrder.front();
    Interval span{trace.operations[current].start, trace.operations[current].end};
    for (const OpId id : trace.operations.ids()) {
        const Operation& each = trace.operations[id];
        span = {std::min(span.start, each.start), std::max(span.end, each.end)};
        if (each.end > trace.operations[current].end && (!isCapture || isSet(each.stream)))
            current = id;
    }
    CriticalPath path{.lastOperation = trace.operations[current].duration(),
                      .length = trace.operations[current].end - begin};

    PathFinder finder(trace, prerequisites);
    // From this time on, an operation of the path was ready and only a shared queue held it.
    Nanoseconds queuedSince = span.end;
    std::vector<bool> visited(trace.operations.size());
    Nanoseconds reached = trace.operations[current].start;
    while (isSet(current)) {
        path.operations.push_back(current);
        visited[indexOf(current)] = true;
        const Wait& wait = waits[current];
        OpId next = finder.before(current, wait);
        if (isSet(next) && visited[indexOf(next)])
            next = none<OpId>;

        const Nanoseconds earlier = isSet(next) ? std::min(reached, trace.operations[next].start) : begin;
        if (wait.cause == CauseKind::QueueHead)
            queuedSince = std::min(queuedSince, readyTime(trace, prerequisites, current));
        const Nanoseconds split = std::clamp(queuedSince, earlier, reached);
        path.byCause[indexOf(CauseKind::QueueHead)] += reached - split;
        path.byCause.at(indexOf(wait.cause)) += split - earlier;
        reached = earlier;
        current = next;
    }
    std::ranges::reverse(path.operations);
    addWork(trace, waits, span, path);
    return path;
}

std::string describe(const CriticalPath& path)
{
    const auto timeOf = [&](OpKind kind) { return path.byKind.at(indexOf(kind)); };
    using enum OpKind;
    return listShares(
        {{path.work[Activity::Compute], "kernels"},
         {path.work[Activity::Communication], "communication"},
         {timeOf(Upload), "uploads"},
         {timeOf(Download), "downloads"},
         {timeOf(PeerCopy), "peer copies"},
         {timeOf(DeviceCopy), "device copies"},
         {timeOf(OtherCopy), "other copies"},
         {timeOf(Memset), "memsets"},
         {timeOf(MigrationUp) + timeOf(MigrationDown) + timeOf(MigrationAcross), "migrations"},
         {timeOf(HostFunction), "host functions"},
         {path.hostTime, "time on the host"},
         {path.work[Activity::Idle] - path.hostTime - timeOf(HostFunction), "gaps between operations"}},
        path.work.total());
}

std::string describeWaits(const CriticalPath& path)
{
    std::vector<std::pair<Nanoseconds, std::string_view>> parts;
    for (const CauseKind cause : IdRange<CauseKind>{causeKindCount})
        parts.emplace_back(path.byCause.at(indexOf(cause)), describe(cause));
    parts.emplace_back(path.lastOperation, "the last operation itself");
    return listShares(std::move(parts), path.length);
}

} // namespace warpline
