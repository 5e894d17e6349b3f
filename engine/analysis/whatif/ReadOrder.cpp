#include "engine/analysis/StreamWaits.h"
#include "engine/analysis/whatif/Reading.h"
#include "engine/base/Sorting.h"
#include "engine/base/Text.h"
#include "engine/program/Ordering.h"

namespace warpline::whatif {
namespace {

/// This many queries in a row are a loop that waits, if the thread's last work ended as they did. An
/// allocator also asks about many events in a row, so a wait for other work needs more.
constexpr int minQueriesInPoll = 4;
constexpr int minQueriesForOtherWork = 64;
/// Of the operations that ended before a wait returned, this many are tried as its cause.
constexpr int maxGuesses = 16;

struct Function {
    Purpose purpose = Purpose::Other;
    bool isQuery = false;
    bool isAsync = false;
    bool launchesGraph = false;
};

Function functionCalled(std::string_view name)
{
    Function function{.isQuery = name.ends_with("Query"),
                      .isAsync = contains(name, "Async"),
                      .launchesGraph = contains(name, "GraphLaunch")};
    if (function.isAsync)
        return function;
    if (contains(name, "Free") || contains(name, "HostUnregister"))
        function.purpose = Purpose::Free;
    else if (contains(name, "Malloc") || contains(name, "Alloc") || contains(name, "HostRegister"))
        function.purpose = Purpose::Allocate;
    return function;
}

/// An operation with the call that stands for its issue.
struct Issued {
    /// It is the call's index plus 1, or 0 for work that was issued before the first call.
    std::size_t place;
    OpId operation;
};

class OrderReader {
public:
    explicit OrderReader(Model& model)
        : m_model(model), m_trace(model.trace), m_steps(model.plan.steps), m_ordering(m_trace.streams),
          m_stepOf(m_trace.operations.size(), none<CallId>), m_streams(m_trace.streams.size()),
          m_functions(m_trace.names.size())
    {
    }

    Readinesses run() &&
    {
        const std::vector<Issued> issued = inIssueOrder();
        if (mayHideWaits())
            m_inferred = probableStreamWaits(m_trace);
        m_model.hasInferredWaits = !m_inferred.empty();
        m_steps.reserve(issued.size() + issued.size() / 4);
        m_readiness.reserve(m_steps.capacity());
        auto next = issued.begin();
        for (; next != issued.end() && next->place == 0; ++next)
            addWork(none<HostCallId>, next->operation, false);
        for (const HostCallId id : m_trace.hostCalls.ids()) {
            const HostCall& call = m_trace.hostCalls[id];
            // What a thread does that issues no work cannot delay any.
            if (call.thread >= m_threads.size() || !m_threads[call.thread].issuesWork)
                continue;
            followPolling(id);
            const auto first = next;
            for (; next != issued.end() && next->place == indexOf(id) + 1; ++next)
                addWork(id, next->operation, next != first);
            if (next == first)
                addOtherCall(id);
        }
        m_model.plan.streams = m_trace.streams;
        m_model.plan.idCount = m_steps.size();
        return std::move(m_readiness);
    }

private:
    struct StreamState {
        CallId last = none<CallId>;
        /// The work behind the events that the stream's next work must wait for.
        std::vector<CallId> pending;
    };
    struct ThreadState {
        bool issuesWork = false;
        CallId lastWork = none<CallId>;
        /// Its latest calls, if they were all queries.
        int queries = 0;
        HostCallId firstQuery{};
        HostCallId lastQuery{};
    };

    const Operation& workOf(CallId step) const
    {
        return m_trace.operations[m_steps[indexOf(step)].operation];
    }
    Nanoseconds endOf(CallId step) const { return isSet(step) ? workOf(step).end : 0; }
    bool endedBy(CallId step, Nanoseconds time) const
    {
        return isSet(step) && endOf(step) <= time + clockError;
    }

    const Function& functionOf(const HostCall& call)
    {
        std::optional<Function>& function = m_functions[call.name];
        if (!function)
            function = functionCalled(m_trace.names[call.name]);
        return *function;
    }

    /// Only a wait's call, a graph, or work without a call can stand for a wait between streams.
    bool mayHideWaits()
    {
        const auto mayWait = [&](const HostCall& call) {
            return call.role == CallRole::Wait || functionOf(call).launchesGraph;
        };
        return std::ranges::any_of(m_trace.hostCalls, mayWait) ||
               std::ranges::any_of(m_byEnd, [&](OpId id) { return !isSet(m_trace.operations[id].hostCall); });
    }

    /// An operation whose call the trace lacks goes with the one before it in its stream.
    std::vector<Issued> inIssueOrder()
    {
        for (const OpId id : m_trace.operations.ids()) {
            const Operation& each = m_trace.operations[id];
            const bool isPassenger = !isSet(each.stream) || (isMigration(each.kind) && !isSet(each.hostCall));
            (isPassenger ? m_model.passengers : m_byEnd).push_back(id);
        }
        sortBy(m_byEnd, [&](OpId id) { return m_trace.operations[id].start; });
        std::vector<Issued> issued;
        issued.reserve(m_byEnd.size());
        Table<StreamId, std::size_t> lastPlace(m_trace.streams.size());
        m_threads.resize(1);
        for (const OpId id : m_byEnd) {
            const Operation& each = m_trace.operations[id];
            if (isSet(each.hostCall)) {
                const HostThread thread = m_trace.hostCalls[each.hostCall].thread;
                m_threads.resize(std::max<std::size_t>(m_threads.size(), thread + 1));
                m_threads[thread].issuesWork = true;
                lastPlace[each.stream] = indexOf(each.hostCall) + 1;
            }
            issued.push_back({lastPlace[each.stream], id});
        }
        sortBy(issued, &Issued::place);
        sortBy(m_byEnd, [&](OpId id) { return m_trace.operations[id].end; });
        return issued;
    }

    Step stepFor(HostCallId id, StepKind kind)
    {
        Step step{.id = idAt<CallId>(m_steps.size()), .kind = kind, .call = id};
        if (isSet(id)) {
            const HostCall& call = m_trace.hostCalls[id];
            step.thread = call.thread;
            step.recorded = {call.start, call.end};
            step.purpose = functionOf(call).purpose;
            step.isAsync = functionOf(call).isAsync;
            step.isInGraph = functionOf(call).launchesGraph;
        }
        return step;
    }

    /// Adds the Step, and notes what it waited for last of the work that had ended by `deadline`.
    void add(Step step, CallRole role, Nanoseconds deadline)
    {
        Readiness ready;
        const auto consider = [&](CallId other) {
            if (endedBy(other, deadline) && endOf(other) >= ready.awaitedEnd)
                ready = {other, endOf(other)};
        };
        for (const Edge& edge : m_ordering.addAndForget(role, step.stream, none<EventId>)) {
            const bool isWork = m_steps[indexOf(edge.from)].kind == StepKind::Work;
            consider(isWork ? edge.from : m_readiness[edge.from].awaited);
        }
        std::ranges::for_each(step.awaits, consider);
        m_readiness.add(ready);
        m_steps.push_back(std::move(step));
    }

    void addWork(HostCallId call, OpId id, bool continuesCall)
    {
        const Operation& operation = m_trace.operations[id];
        Step step = stepFor(call, StepKind::Work);
        step.stream = operation.stream;
        step.operation = id;
        step.work = operation.kind;
        step.memory = operation.memory;
        step.bytes = operation.bytes;
        step.chunk = operation.chunk;
        step.continuesCall = continuesCall;

        StreamState& stream = m_streams[operation.stream];
        step.awaits = std::exchange(stream.pending, {});
        for (auto wait = std::ranges::lower_bound(m_inferred, id, {}, &StreamWait::waiter);
             wait != m_inferred.end() && wait->waiter == id; ++wait)
            step.awaits.push_back(m_stepOf[wait->awaited]);
        // The order within a simulated graph is in no host call.
        if (isSet(operation.blocker) && operation.cause == CauseKind::Event)
            step.awaits.push_back(m_stepOf[operation.blocker]);
        std::erase_if(step.awaits, [&](CallId other) { return !endedBy(other, operation.start); });

        m_stepOf[id] = stream.last = m_threads[step.thread].lastWork = step.id;
        CallId& latest =
            m_latestOnGpu.try_emplace({m_trace.streams[step.stream].process, operation.gpu}, none<CallId>)
                .first->second;
        if (operation.end >= endOf(latest))
            latest = step.id;
        add(std::move(step), CallRole::Work, operation.end);
    }

    void addOtherCall(HostCallId id)
    {
        const HostCall& call = m_trace.hostCalls[id];
        if (call.role == CallRole::Record)
            addRecord(id);
        else if (call.role == CallRole::Wait)
            addStreamWait(call);
        else if (isSync(call.role))
            addSync(id);
        else if (functionOf(call).purpose != Purpose::Other)
            add(stepFor(id, StepKind::HostOnly), CallRole::HostOnly, 0);
    }

    void addRecord(HostCallId id)
    {
        const HostCall& call = m_trace.hostCalls[id];
        m_events.erase(call.event);
        if (!isSet(call.stream))
            return;
        const StreamState& stream = m_streams[call.stream];
        if (isSet(call.event)) {
            std::vector<CallId>& behind = m_events[call.event] = stream.pending;
            if (isSet(stream.last))
                behind.push_back(stream.last);
        }
        // A record in the legacy default stream orders the other streams as work there does.
        if (m_trace.streams[call.stream].kind == StreamKind::LegacyDefault) {
            Step step = stepFor(id, StepKind::Marker);
            step.stream = call.stream;
            add(std::move(step), CallRole::Marker, std::numeric_limits<Nanoseconds>::max() / 2);
        }
    }

    void addStreamWait(const HostCall& call)
    {
        const auto event = m_events.find(call.event);
        if (event == m_events.end() || !isSet(call.stream))
            return;
        // Only the last of each stream's work is needed, which keeps the list short.
        std::vector<CallId>& pending = m_streams[call.stream].pending;
        for (const CallId work : event->second) {
            const auto same = std::ranges::find(pending, workOf(work).stream,
                                                [&](CallId other) { return workOf(other).stream; });
            if (same == pending.end())
                pending.push_back(work);
            else
                *same = std::max(*same, work);
        }
    }

    /// The work of the call's process that ended last before the call returned.
    CallId lastToEnd(const HostCall& call) const
    {
        auto after = std::ranges::upper_bound(m_byEnd, call.end, {},
                                              [&](OpId id) { return m_trace.operations[id].end; });
        for (int tried = 0; tried < maxGuesses && after != m_byEnd.begin(); ++tried) {
            const CallId step = m_stepOf[*--after];
            if (isSet(step) && m_trace.streams[workOf(step).stream].process == m_trace.processOf(call.thread))
                return step;
        }
        return none<CallId>;
    }

    /// A thread most often waits for what it issued last, unless other work ended much nearer to its return.
    CallId guessAwaited(const HostCall& call) const
    {
        const CallId own = m_threads[call.thread].lastWork;
        const CallId last = lastToEnd(call);
        const bool lastFitsBetter = endOf(last) > std::max(call.start, endOf(own) + maxLatency);
        return endedBy(own, call.end) && !lastFitsBetter ? own : last;
    }

    void addSync(HostCallId id)
    {
        const HostCall& call = m_trace.hostCalls[id];
        Step step = stepFor(id, StepKind::SyncWork);
        if (step.purpose == Purpose::Other)
            step.purpose = Purpose::Wait;
        const auto event = m_events.find(call.event);
        if (call.role == CallRole::SyncEvent && event != m_events.end()) {
            step.awaits = event->second;
        } else if (call.role == CallRole::SyncStream && isSet(call.stream)) {
            step.kind = StepKind::SyncStream;
            step.stream = call.stream;
            step.awaits = m_streams[call.stream].pending;
            step.awaits.push_back(m_streams[call.stream].last);
        } else if (const CallId awaited = guessAwaited(call); isSet(awaited)) {
            step.stream = workOf(awaited).stream;
            step.awaits = {awaited};
            if (call.role == CallRole::SyncDevice)
                aimAtGpu(call, step);
        }
        const auto isDisobeyed = [&](CallId other) { return isSet(other) && !endedBy(other, call.end); };
        if (std::erase_if(step.awaits, isDisobeyed) > 0)
            step.kind = StepKind::SyncWork;
        std::erase(step.awaits, none<CallId>);
        const CallRole role = roleFor(step.kind);
        add(std::move(step), role, call.end);
    }

    /// cudaFree need not wait, and then it did not.
    void aimAtGpu(const HostCall& call, Step& step)
    {
        if (isSet(call.stream) && m_trace.source != Source::Imported)
            step.stream = call.stream;
        const Stream& stream = m_trace.streams[step.stream];
        const auto latest = m_latestOnGpu.find({stream.process, stream.gpu});
        if (latest == m_latestOnGpu.end() || endedBy(latest->second, call.end)) {
            step.kind = StepKind::SyncDevice;
            step.awaits.clear();
        } else if (step.purpose == Purpose::Free) {
            step.kind = StepKind::HostOnly;
            step.awaits.clear();
        }
    }

    static CallRole roleFor(StepKind kind)
    {
        if (kind == StepKind::SyncDevice)
            return CallRole::SyncDevice;
        return kind == StepKind::SyncStream ? CallRole::SyncStream : CallRole::HostOnly;
    }

    /// A loop of queries that stopped when some work ended is a wait for that work.
    void followPolling(HostCallId id)
    {
        const HostCall& call = m_trace.hostCalls[id];
        ThreadState& thread = m_threads[call.thread];
        if (functionOf(call).isQuery && !isSync(call.role)) {
            if (thread.queries++ == 0)
                thread.firstQuery = id;
            thread.lastQuery = id;
            return;
        }
        const int queries = std::exchange(thread.queries, 0);
        if (queries < minQueriesInPoll)
            return;
        const HostCall& last = m_trace.hostCalls[thread.lastQuery];
        Step step = stepFor(thread.lastQuery, StepKind::SyncWork);
        step.recorded.start = m_trace.hostCalls[thread.firstQuery].start;
        const CallId awaited = queries < minQueriesForOtherWork ? thread.lastWork : guessAwaited(last);
        const Nanoseconds lastRounds = 2 * step.recorded.length() / queries + maxLatency;
        if (!endedBy(awaited, last.end) ||
            endOf(awaited) <= std::max(step.recorded.start, last.end - lastRounds))
            return;
        step.purpose = Purpose::Wait;
        step.awaits = {awaited};
        add(std::move(step), CallRole::HostOnly, last.end);
    }

    Model& m_model;
    const Trace& m_trace;
    std::vector<Step>& m_steps;
    Readinesses m_readiness;
    Ordering m_ordering;
    Table<OpId, CallId> m_stepOf;
    std::vector<OpId> m_byEnd;
    std::vector<StreamWait> m_inferred;
    Table<StreamId, StreamState> m_streams;
    std::vector<ThreadState> m_threads;
    Table<NameId, std::optional<Function>> m_functions;
    /// The work behind each event's last record.
    std::unordered_map<EventId, std::vector<CallId>> m_events;
    /// The work that ends last of all that a process has issued to a GPU.
    std::map<std::pair<ProcessIndex, GpuOrdinal>, CallId> m_latestOnGpu;
};

} // namespace

Readinesses readOrder(Model& model)
{
    return OrderReader(model).run();
}

} // namespace warpline::whatif
