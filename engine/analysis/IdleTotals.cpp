// Totals the time in which no GPU has work, by its cause and by the host's range.

#include "engine/analysis/Breakdown.h"
#include "engine/analysis/steps/RangeNames.h"
#include "engine/base/Sorting.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

/// The driver takes about this long, at most, from a page fault to the start of its migration.
constexpr Nanoseconds maxFaultHandling = 200 * microsecond;

/// Builds one total from the parts that pauses add to it. A pause's parts come one after another.
struct IdleTally {
    IdleTotal total;
    std::int64_t pauses = 0;
    Nanoseconds currentStart = -1;
    Nanoseconds fromCurrent = 0;
    Nanoseconds fromLongest = 0;

    void add(const Pause& pause, Nanoseconds time)
    {
        if (time <= 0)
            return;
        if (currentStart != pause.time.start) {
            currentStart = pause.time.start;
            fromCurrent = 0;
            ++pauses;
        }
        total.time += time;
        fromCurrent += time;
        if (fromCurrent > fromLongest) {
            fromLongest = fromCurrent;
            total.longest = pause;
        }
    }
};

void sortByTime(std::vector<IdleTotal>& totals)
{
    std::ranges::stable_sort(totals, std::greater<>(), &IdleTotal::time);
}

IdleCause idleCauseOfFunction(std::string_view name)
{
    // A script's work on the host is a call with a name of its own.
    if (!name.starts_with("cu") && !name.starts_with("hip"))
        return IdleCause::HostCode;
    for (const std::string_view word : {"Malloc", "Alloc", "Free", "HostRegister", "HostUnregister"}) {
        if (contains(name, word))
            return IdleCause::Allocating;
    }
    if (contains(name, "Synchronize") || (contains(name, "Memcpy") && !contains(name, "Async")))
        return IdleCause::Blocked;
    for (const std::string_view word :
         {"Launch", "Memcpy", "Memset", "Prefetch", "EventRecord", "WaitEvent"}) {
        if (contains(name, word))
            return IdleCause::Launching;
    }
    return IdleCause::OtherCalls;
}

/// Totals the idle time by cause. It takes the pauses in their order.
class IdleByCause {
public:
    IdleByCause(const Trace& trace, const Prerequisites& prerequisites)
        : m_trace(trace), m_prerequisites(prerequisites), m_byFunction(trace.names.size())
    {
        for (const HostCallId id : trace.hostCalls.ids())
            threadAt(trace.hostCalls[id].thread).calls.push_back(id);
    }

    void add(const Pause& pause, IdleCause cause, Nanoseconds time)
    {
        m_tallies.at(indexOf(cause)).add(pause, time);
    }

    /// Shares out the pause, as far as `until`, among the thread's calls and the code between them.
    void addHostTime(const Pause& pause, HostThread thread, Nanoseconds until)
    {
        auto& [calls, first] = threadAt(thread);
        Nanoseconds reached = pause.time.start;
        while (first < calls.size() && m_trace.hostCalls[calls[first]].end <= reached)
            ++first;
        for (std::size_t i = first; i < calls.size() && reached < until; ++i) {
            const HostCall& call = m_trace.hostCalls[calls[i]];
            const Nanoseconds start = std::clamp(call.start, reached, until);
            const Nanoseconds end = std::clamp(call.end, start, until);
            add(pause, IdleCause::HostCode, start - reached);
            add(pause, causeOf(calls[i]), end - start);
            reached = end;
        }
        add(pause, IdleCause::HostCode, until - reached);
    }

    std::vector<IdleTotal> totals() const
    {
        std::vector<IdleTotal> found;
        for (const IdleCause cause : IdRange<IdleCause>{idleCauseCount}) {
            const IdleTally& tally = m_tallies.at(indexOf(cause));
            if (tally.total.time > 0)
                found.push_back({std::string(describe(cause)), cause, tally.total.time, tally.pauses,
                                 tally.total.longest});
        }
        sortByTime(found);
        return found;
    }

private:
    struct ThreadCalls {
        std::vector<HostCallId> calls;
        /// The calls before this one ended before the latest pause.
        std::size_t first = 0;
    };

    ThreadCalls& threadAt(HostThread thread)
    {
        if (thread >= m_threads.size())
            m_threads.resize(thread + 1);
        return m_threads[thread];
    }

    IdleCause causeOf(HostCallId id)
    {
        const Hold hold = m_prerequisites.hostWaits[id].hold;
        if (hold == Hold::OwnCopy || hold == Hold::Poll)
            return IdleCause::Blocked;
        const NameId name = m_trace.hostCalls[id].name;
        if (!m_byFunction[name])
            m_byFunction[name] = idleCauseOfFunction(m_trace.names[name]);
        return *m_byFunction[name];
    }

    const Trace& m_trace;
    const Prerequisites& m_prerequisites;
    Table<NameId, std::optional<IdleCause>> m_byFunction;
    std::vector<ThreadCalls> m_threads;
    std::array<IdleTally, idleCauseCount> m_tallies;
};

/// Totals the idle time by the innermost NVTX range. It takes the pauses in their order.
class IdleByRange {
public:
    explicit IdleByRange(const Trace& trace)
        : m_trace(trace), m_groups(trace), m_isCounted(trace.ranges.size())
    {
        for (std::uint32_t i = 0; i < trace.ranges.size(); ++i) {
            const HostRange& range = trace.ranges[i];
            if (range.kind != RangeKind::Nvtx || isOperator(trace, range))
                continue;
            m_threads[range.thread].ranges.push_back(i);
            m_threads[range.thread].time += static_cast<double>(range.end - range.start);
        }
        for (auto& each : m_threads) {
            sortBy(each.second.ranges,
                   [&](std::uint32_t i) { return std::pair(trace.ranges[i].start, -trace.ranges[i].end); });
        }
        if (!m_threads.empty())
            findMainThreads();
    }

    void addHostTime(const Pause& pause, HostThread thread, Nanoseconds until)
    {
        if (m_threads.empty())
            return;
        ThreadRanges& own = m_threads[thread];
        // A worker thread, such as that of PyTorch's backward pass, runs within the main thread's ranges.
        ThreadRanges* outer = m_mainThreads[m_trace.processOf(thread)];
        const bool isWorker = outer != nullptr && own.time < outer->time / 2;
        for (Nanoseconds now = pause.time.start; now < until;) {
            Nanoseconds next = until;
            std::optional<std::uint32_t> range = innermostAt(own, now, next);
            if (!range && isWorker)
                range = innermostAt(*outer, now, next);
            if (range)
                add(pause, *range, next - now);
            now = next;
        }
    }

    std::vector<IdleTotal> totals() const
    {
        std::vector<IdleTotal> found;
        for (const auto& [group, tally] : m_tallies) {
            found.push_back(tally.total);
            found.back().name = m_groups.nameOf(group);
        }
        sortByTime(found);
        return found;
    }

private:
    struct ThreadRanges {
        /// An outer range comes before those within it.
        std::vector<std::uint32_t> ranges;
        double time = 0;
        std::size_t next = 0;
        std::vector<std::uint32_t> open;
    };

    /// A process's main thread has the most time in ranges, of those that issue work.
    void findMainThreads()
    {
        std::optional<HostThread> previous;
        for (const HostCall& call : m_trace.hostCalls) {
            if (call.role != CallRole::Work || std::exchange(previous, call.thread) == call.thread)
                continue;
            ThreadRanges*& best = m_mainThreads[m_trace.processOf(call.thread)];
            if (best == nullptr || m_threads[call.thread].time > best->time)
                best = &m_threads[call.thread];
        }
    }

    /// Also lowers `until` to the time at which the answer may change.
    std::optional<std::uint32_t> innermostAt(ThreadRanges& thread, Nanoseconds now, Nanoseconds& until) const
    {
        for (; thread.next < thread.ranges.size(); ++thread.next) {
            const HostRange& range = m_trace.ranges[thread.ranges[thread.next]];
            if (range.start > now) {
                until = std::min(until, range.start);
                break;
            }
            if (range.end > now)
                thread.open.push_back(thread.ranges[thread.next]);
        }
        while (!thread.open.empty() && m_trace.ranges[thread.open.back()].end <= now)
            thread.open.pop_back();
        if (thread.open.empty())
            return std::nullopt;
        until = std::min(until, m_trace.ranges[thread.open.back()].end);
        return thread.open.back();
    }

    void add(const Pause& pause, std::uint32_t range, Nanoseconds time)
    {
        IdleTally& tally = m_tallies[m_groups.groupOf(m_trace.ranges[range])];
        tally.add(pause, time);
        if (!m_isCounted[range])
            ++tally.total.count;
        m_isCounted[range] = true;
    }

    const Trace& m_trace;
    RangeGroups m_groups;
    std::map<HostThread, ThreadRanges> m_threads;
    std::map<ProcessIndex, ThreadRanges*> m_mainThreads;
    std::map<RangeGroupId, IdleTally> m_tallies;
    std::vector<bool> m_isCounted;
};

/// A pause is the host's until `hostUntil`, and has one other cause from then on.
struct PauseParts {
    Nanoseconds hostUntil = 0;
    IdleCause rest = IdleCause::Unknown;
};

PauseParts partsOf(const Trace& trace, const Pause& pause, const Wait& wait)
{
    const auto [start, end] = pause.time;
    const Operation& next = trace.operations[pause.next];
    if (!isSet(next.stream))
        return {std::max(start, end - maxFaultHandling), IdleCause::PageFault};
    if (next.kind == OpKind::HostFunction ||
        (isSet(wait.blocker) && trace.operations[wait.blocker].kind == OpKind::HostFunction))
        return {start, IdleCause::HostFunction};
    const bool hasCall = isSet(next.hostCall);
    if (wait.cause == CauseKind::Host && !hasCall)
        return {end, IdleCause::ProbablyHost};
    if (wait.cause == CauseKind::Host)
        return {std::clamp(trace.hostCalls[next.hostCall].end, start, end), IdleCause::Launching};
    const Nanoseconds issued = hasCall ? std::clamp(trace.hostCalls[next.hostCall].start, start, end) : start;
    return {issued, wait.cause == CauseKind::Unknown ? IdleCause::Unknown : IdleCause::Handover};
}

} // namespace

Nanoseconds IdleTotals::timeOf(IdleCause cause) const
{
    const auto found = std::ranges::find(byCause, std::optional(cause), &IdleTotal::cause);
    return found != byCause.end() ? found->time : 0;
}

IdleTotals idleTotalsOf(const Trace& trace, const std::vector<Pause>& pauses, const Table<OpId, Wait>& waits,
                        const Prerequisites& prerequisites)
{
    IdleByCause causes(trace, prerequisites);
    IdleByRange ranges(trace);
    // An operation that has no call is put down to the thread that last ended a pause.
    HostThread thread = trace.hostCalls.empty() ? 0 : trace.hostCalls[HostCallId{}].thread;
    for (const Pause& pause : pauses) {
        const Operation& next = trace.operations[pause.next];
        if (isSet(next.hostCall))
            thread = trace.hostCalls[next.hostCall].thread;
        const auto [hostUntil, rest] = partsOf(trace, pause, waits[pause.next]);
        causes.add(pause, rest, pause.time.end - hostUntil);
        if (hostUntil == pause.time.start)
            continue;
        if (isSet(next.hostCall) || (isMigration(next.kind) && !trace.hostCalls.empty()))
            causes.addHostTime(pause, thread, hostUntil);
        else
            causes.add(pause, IdleCause::ProbablyHost, hostUntil - pause.time.start);
        ranges.addHostTime(pause, thread, hostUntil);
    }
    return {causes.totals(), ranges.totals()};
}

std::string_view nameOf(IdleCause cause)
{
    constexpr std::array<std::string_view, idleCauseCount> names{
        "host-code",     "launching", "blocked",        "allocating",  "other-calls",
        "probably-host", "handover",  "host-functions", "page-faults", "unknown"};
    return names.at(indexOf(cause));
}

std::string_view describe(IdleCause cause)
{
    constexpr std::array<std::string_view, idleCauseCount> texts{
        "the host's own code", "launching work",    "blocking calls",      "allocating and freeing",
        "other CUDA calls",    "probably the host", "gaps in queued work", "host functions",
        "page faults",         "unknown causes"};
    return texts.at(indexOf(cause));
}

} // namespace warpline
