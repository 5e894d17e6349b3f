#include "engine/analysis/DriverHolds.h"

#include <algorithm>
#include <deque>
#include <set>

namespace warpline {
namespace {

/// An H100's queue holds about 1,022 calls. The margin allows for the error between the two clocks.
constexpr std::size_t minCallsInFullQueue = 1000;
/// A launch that loads nothing is far shorter than this.
constexpr Nanoseconds minLoadingTime = 50 * microsecond;
/// An operation that is issued later than this after a hold was late for another reason too.
constexpr Nanoseconds maxTimeSinceHold = 100 * microsecond;

/// Queries are one loop if each follows the last within the first time, and they go on for the second.
constexpr Nanoseconds maxPollInterval = millisecond;
constexpr Nanoseconds minPollingTime = 50 * microsecond;

bool isUnasked(Hold hold)
{
    return hold == Hold::ImplicitSync || hold == Hold::FullQueue || hold == Hold::LazyLoading;
}

} // namespace

void findFullQueues(const Trace& trace, Prerequisites& prerequisites)
{
    if (trace.hostCalls.size() <= minCallsInFullQueue)
        return;
    const auto endOf = [&](OpId id) { return trace.operations[id].end; };
    // For each call in a stream's queue, the operation at whose end the call leaves it.
    std::map<StreamId, std::deque<OpId>> queues;
    auto next = prerequisites.issueOrder.begin();
    for (const HostCallId id : trace.hostCalls.ids()) {
        OpId own = none<OpId>;
        for (; next != prerequisites.issueOrder.end() && trace.operations[*next].hostCall == id; ++next)
            own = *next;
        const HostCall& call = trace.hostCalls[id];
        if (!isQueued(call.role) || !isSet(call.stream))
            continue;
        std::deque<OpId>& queue = queues[call.stream];
        while (!queue.empty() && endOf(queue.front()) <= call.start)
            queue.pop_front();
        HostWait& wait = prerequisites.hostWaits[id];
        if (queue.size() >= minCallsInFullQueue && wait.hold == Hold::Nothing) {
            for (auto each = queue.begin(); each != queue.end() && endOf(*each) <= call.end; ++each)
                wait = {Hold::FullQueue, *each};
        }
        if (isSet(own) || !queue.empty())
            queue.push_back(isSet(own) ? own : queue.back());
    }
}

void findPolling(const Trace& trace, Prerequisites& prerequisites)
{
    if (trace.source != Source::Imported)
        return;
    struct Loop {
        HostCallId first = none<HostCallId>;
        HostCallId last = none<HostCallId>;
    };
    const std::vector<bool> isQuery = namesContaining(trace, "Query");
    EndOrder ends(trace, prerequisites);
    std::map<HostThread, Loop> loops;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (isQuery[indexOf(call.name)]) {
            Loop& loop = loops.try_emplace(call.thread, Loop{id, id}).first->second;
            if (call.start - trace.hostCalls[loop.last].end > maxPollInterval)
                loop.first = id;
            loop.last = id;
            continue;
        }
        const auto found = loops.find(call.thread);
        if (found == loops.end())
            continue;
        const Loop loop = found->second;
        loops.erase(found);
        const Interval time{trace.hostCalls[loop.first].start, trace.hostCalls[loop.last].end};
        if (loop.first == loop.last || time.length() < minPollingTime)
            continue;
        const std::span<const OpId> ended = ends.endedBy(time.end);
        if (!ended.empty() && trace.operations[ended.back()].end > time.start)
            prerequisites.hostWaits[loop.last] = {Hold::Poll, ended.back()};
    }
}

void findLazyLoading(const Trace& trace, Prerequisites& prerequisites)
{
    const bool isCold = !trace.hostCalls.empty() && trace.hostCalls[HostCallId{}].role == CallRole::Setup;
    if (!isCold)
        return;
    std::set<std::pair<GpuOrdinal, NameId>> loaded;
    // Of the work so far, each GPU's operation that ends last.
    std::map<GpuOrdinal, OpId> lastToEnd;
    for (const OpId id : prerequisites.issueOrder) {
        const Operation& operation = trace.operations[id];
        OpId& last = lastToEnd.try_emplace(operation.gpu, id).first->second;
        const Nanoseconds idleFrom = trace.operations[last].end;
        const bool isFirstLaunch = isSet(operation.shape) && isSet(operation.hostCall) &&
                                   loaded.emplace(operation.gpu, trace.shapes[operation.shape].kernel).second;
        if (isFirstLaunch && last != id && idleFrom <= operation.start) {
            const HostCall& call = trace.hostCalls[operation.hostCall];
            if (idleFrom >= call.start + minLoadingTime && idleFrom <= call.end + minLoadingTime &&
                call.duration() >= minLoadingTime)
                prerequisites.hostWaits[operation.hostCall] = {Hold::LazyLoading, last};
        }
        if (operation.end > idleFrom)
            last = id;
    }
}

void blameDriverHolds(const Trace& trace, const Prerequisites& prerequisites, Table<OpId, Wait>& waits)
{
    std::map<HostThread, HostCallId> lastHolds;
    auto next = prerequisites.issueOrder.begin();
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        if (isUnasked(prerequisites.hostWaits[id].hold))
            lastHolds[call.thread] = id;
        else if (prerequisites.hostWaits[id].hold != Hold::Nothing)
            lastHolds.erase(call.thread);
        for (; next != prerequisites.issueOrder.end() && trace.operations[*next].hostCall == id; ++next) {
            const auto held = lastHolds.find(call.thread);
            if (waits[*next].cause != CauseKind::Host || held == lastHolds.end() ||
                call.start - trace.hostCalls[held->second].end > maxTimeSinceHold)
                continue;
            const auto [hold, awaited] = prerequisites.hostWaits[held->second];
            waits[*next] = {CauseKind::Host, awaited, hold, held->second};
        }
    }
}

} // namespace warpline
