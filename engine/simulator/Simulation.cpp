#include "engine/simulator/Simulation.h"

#include "engine/base/Progress.h"
#include "engine/simulator/CopyEngines.h"
#include "engine/simulator/Dependencies.h"
#include "engine/simulator/HardwareQueues.h"
#include "engine/simulator/HostFunctions.h"
#include "engine/simulator/SmArray.h"

#include <algorithm>

namespace warpline::simulator {
namespace {

/// The event loop. Only the engines need a clock: the host's calls, records and waits follow by arithmetic
/// from the times that they wait for, so they are worked out as soon as those are known.
class Simulation {
public:
    Simulation(const Program& program, const Tasks& tasks, const DeviceProfile& device)
        : m_program(program), m_tasks(tasks), m_device(device), m_dependencies(program, tasks, device),
          m_queues(program, tasks, device), m_copies(program, tasks, device),
          m_hostFunctions(tasks, device), m_times{Table<CallId, Interval>(program.calls.size()),
                                                  Table<CallId, Interval>(program.calls.size()),
                                                  Table<CallId, Cause>(program.calls.size())}
    {
        m_nodes.reserve(program.calls.size());
        for (const CallId call : program.calls.ids()) {
            // One more than its edges: the host must issue it.
            m_nodes.add({.pending = m_dependencies.countFor(call) + 1});
            m_threads.resize(std::max<std::size_t>(m_threads.size(), task(call).thread + 1));
            threadOf(call).calls.push_back(call);
        }
        for (const GpuOrdinal ordinal : program.gpus()) {
            m_gpuSlots.at(ordinal) = static_cast<std::uint8_t>(m_sms.size());
            m_sms.emplace_back(device);
        }
    }

    CallTimes run(const std::stop_token& stop) &&
    {
        settle();
        for (Nanoseconds now = nextEvent(); now != never; now = std::max(now, nextEvent())) {
            throwIfStopped(stop);
            step(now);
        }
        for (const Thread& thread : m_threads) {
            if (thread.blocked)
                throw std::logic_error("The simulated host waits for work that can never run.");
            m_times.end = std::max(m_times.end, thread.clock);
        }
        return std::move(m_times);
    }

private:
    struct Node {
        Nanoseconds readyAt = -1;
        std::uint32_t pending = 0;
        bool hasEnded = false;
        bool hasReturned = false;
        /// A thread is blocked until this call ends or returns.
        bool holdsThread = false;
    };
    struct Thread {
        std::vector<CallId> calls;
        std::size_t next = 0;
        Nanoseconds clock = 0;
        bool blocked = false;
        /// Its next call needs the room that this one holds, or comes after this one's return.
        CallId heldBy = none<CallId>;
    };

    const Task& task(CallId call) const { return m_tasks.byCall[call]; }
    Thread& threadOf(CallId call) { return m_threads[task(call).thread]; }

    /// Most work that reaches the GPU still waits for other work, so its arrival needs no instant of its own.
    Nanoseconds nextEvent()
    {
        Nanoseconds next = std::min(m_copies.nextEvent(), m_hostFunctions.nextEvent());
        for (const SmArray& sms : m_sms)
            next = std::min(next, sms.nextEvent());
        while (true) {
            next = std::min(next, m_ready.empty() ? never : m_ready.top().first);
            if (m_arriving.empty() || m_arriving.top().first > next)
                return next;
            const auto [time, call] = m_arriving.top();
            m_arriving.pop();
            m_nodes[call].pending += m_queues.join(call) ? 0 : 1;
            satisfy(call, time, {});
            if (!m_unblocked.empty())
                settle();
        }
    }

    void step(Nanoseconds now)
    {
        m_events.finished.clear();
        m_events.started.clear();
        m_copies.advance(now, m_events);
        m_hostFunctions.advance(now, m_events);
        for (SmArray& sms : m_sms)
            sms.advance(now, m_events);
        for (const CallId call : m_events.finished)
            onFinished(call, now);
        if (!m_events.finished.empty())
            settle();
        while (!m_ready.empty() && m_ready.top().first <= now) {
            const CallId call = m_ready.top().second;
            m_ready.pop();
            handToEngine(call, now);
        }

        m_copies.start(now, m_events);
        m_hostFunctions.start(now, m_events);
        for (SmArray& sms : m_sms)
            sms.start(now, m_events);
        for (const Started& started : m_events.started)
            onStarted(started, now);
        settle();
    }

    void handToEngine(CallId call, Nanoseconds now)
    {
        const Task& work = task(call);
        if (work.unit == Unit::Sms) {
            const int priority = m_program.streams[work.stream].priority;
            m_sms[m_gpuSlots.at(work.gpu)].enqueue(call, m_tasks.kernels[work.kernel], priority, now);
        } else if (work.unit == Unit::HostThread) {
            m_hostFunctions.enqueue(call, now);
        } else {
            m_copies.enqueue(call, m_times.causes[call].blocker, now);
        }
        if (!m_queues.holdsUntilStart(call))
            leaveQueue(call, now);
    }

    void leaveQueue(CallId call, Nanoseconds now)
    {
        if (const CallId next = m_queues.leave(call); isSet(next))
            satisfy(next, now, {CauseKind::QueueHead, call});
    }

    void onStarted(const Started& started, Nanoseconds now)
    {
        const CallId call = started.call;
        m_times.gpu[call].start = now;
        m_times.causes[call] = started.heldBy.value_or(m_times.causes[call]);
        if (m_queues.holdsUntilStart(call))
            leaveQueue(call, now);
        if (task(call).hostWait == HostWait::Start)
            resumeHost(call, now);
    }

    void onFinished(CallId call, Nanoseconds now)
    {
        m_times.gpu[call].end = now;
        signal(call, now, {CauseKind::Stream, call});
        if (task(call).hostWait == HostWait::End)
            resumeHost(call, now + fromMicroseconds(m_device.syncLatency));
    }

    /// Tells the followers of `call`. Behind a record or a wait, `origin` names the work that it stood for.
    void signal(CallId call, Nanoseconds time, const Cause& origin)
    {
        m_nodes[call].hasEnded = true;
        releaseThreads(call);
        for (const Dependencies::Follower& follower : m_dependencies.afterEndOf(call)) {
            const Task& next = task(follower.call);
            Cause cause = origin;
            Microseconds latency =
                follower.kind == CauseKind::Event && !next.isInGraph ? m_device.eventLatency : 0;
            if (isSet(origin.blocker) && follower.kind != CauseKind::Stream)
                cause.kind = follower.kind;
            if (isSet(origin.blocker) && next.role == CallRole::Work)
                latency += latencyBetween(task(origin.blocker), next);
            const Nanoseconds stated = m_tasks.delays[next.delays].handOver;
            satisfy(follower.call, time + (stated >= 0 ? stated : fromMicroseconds(latency)), cause);
        }
    }

    void holdThread(Thread& thread, CallId holder)
    {
        thread.heldBy = holder;
        thread.blocked = true;
        m_nodes[holder].holdsThread = true;
    }

    /// Lets the threads that this call held try their next calls again.
    void releaseThreads(CallId call)
    {
        if (!std::exchange(m_nodes[call].holdsThread, false))
            return;
        for (Thread& thread : m_threads) {
            if (thread.heldBy == call) {
                thread.heldBy = none<CallId>;
                thread.blocked = false;
                m_hasReleasedThread = true;
            }
        }
    }

    void onReturned(CallId call)
    {
        m_nodes[call].hasReturned = true;
        releaseThreads(call);
    }

    /// From the end of one piece of work to the earliest start of another that waits for it.
    Microseconds latencyBetween(const Task& before, const Task& after) const
    {
        if (before.unit == Unit::HostThread)
            return m_device.hostFunctionSignal;
        if (m_tasks.handOvers && after.unit != Unit::HostThread) {
            const HandOvers::Kind kind{before.unit == Unit::Sms, after.unit == Unit::Sms,
                                       before.stream == after.stream};
            return ratio((*m_tasks.handOvers)[kind], microsecond);
        }
        const auto queueOf = [](const Task& work) {
            return work.unit == Unit::Inline ? Unit::Sms : work.unit;
        };
        if (queueOf(before) != queueOf(after))
            return m_device.signalLatency;
        return after.unit == Unit::Sms && !after.isInGraph ? m_device.kernelGap : 0;
    }

    /// Marks one of the call's dependencies as met at `time`.
    void satisfy(CallId call, Nanoseconds time, const Cause& cause)
    {
        Node& node = m_nodes[call];
        Cause& latest = m_times.causes[call];
        // In a tie the true dependency is the cause, not the queue that happens to agree with it.
        if (time > node.readyAt || (time == node.readyAt && latest.kind == CauseKind::QueueHead)) {
            node.readyAt = time;
            latest = cause;
        }
        if (--node.pending == 0)
            m_unblocked.push_back(call);
    }

    /// Follows every consequence that needs no engine.
    void settle()
    {
        do {
            while (!m_unblocked.empty()) {
                const CallId call = m_unblocked.back();
                m_unblocked.pop_back();
                const Nanoseconds time = m_nodes[call].readyAt;
                if (task(call).role == CallRole::Work) {
                    m_ready.emplace(time, call);
                } else if (isSync(task(call).role)) {
                    resumeHost(call, time + fromMicroseconds(m_device.syncLatency));
                } else {
                    m_times.gpu[call] = {time, time};
                    signal(call, time, m_times.causes[call]);
                }
            }
            m_hasReleasedThread = false;
            for (Thread& thread : m_threads) {
                while (!thread.blocked && thread.next < thread.calls.size())
                    issueNext(thread);
            }
        } while (!m_unblocked.empty() || m_hasReleasedThread);
    }

    void issueNext(Thread& thread)
    {
        const CallId call = thread.calls[thread.next];
        const Task& issued = task(call);
        const Delays& delays = m_tasks.delaysOf(call);
        Nanoseconds start = thread.clock + delays.hostWork;
        if (isSet(delays.follows)) {
            if (!m_nodes[delays.follows].hasReturned)
                return holdThread(thread, delays.follows);
            start = std::max(thread.clock, m_times.host[delays.follows].end + delays.hostWork);
        }
        Nanoseconds hasRoomAt = start;
        const auto [olderHalf, newerHalf] = delays.stagingRoomOf;
        for (const CallId holder : {issued.queueRoomOf, olderHalf, newerHalf}) {
            if (!isSet(holder))
                continue;
            if (!m_nodes[holder].hasEnded)
                return holdThread(thread, holder);
            hasRoomAt = std::max(hasRoomAt, m_times.gpu[holder].end);
        }
        m_times.host[call].start = start;
        thread.clock = hasRoomAt;
        if (issued.isInGraph)
            launchGraph(thread, call);
        else
            issue(thread, call);
        m_times.host[call].end = thread.clock;
        if (!thread.blocked)
            onReturned(call);
    }

    void issue(Thread& thread, CallId call)
    {
        const Task& issued = task(call);
        const Delays& delays = m_tasks.delaysOf(call);
        ++thread.next;
        const Nanoseconds issuedAt = thread.clock + issued.callTime + delays.beforeIssue;
        if (isSync(issued.role))
            satisfy(call, thread.clock, {});
        else
            sendToGpu(call, issuedAt);
        thread.clock = issuedAt + delays.afterIssue;
        thread.blocked = issued.hostWait != HostWait::Nothing || isSync(issued.role);
        if (delays.beforeIssue > 0)
            m_times.staging.emplace_back(call, Interval{issuedAt - delays.beforeIssue, thread.clock});
    }

    /// The GPU starts on the first nodes while the host still submits the rest.
    void launchGraph(Thread& thread, CallId first)
    {
        const GraphSpan& graph =
            *std::ranges::lower_bound(m_tasks.graphs, indexOf(first), {}, &GraphSpan::first);
        for (std::size_t node = graph.first; node < graph.end(); ++node) {
            thread.clock += task(idAt<CallId>(node)).callTime;
            sendToGpu(idAt<CallId>(node), thread.clock);
        }
        thread.next += graph.count;
    }

    void sendToGpu(CallId call, Nanoseconds issuedAt)
    {
        const Nanoseconds reachesGpu =
            std::max(issuedAt + fromMicroseconds(m_device.issueLatency), m_tasks.delaysOf(call).notBefore);
        // Which queue it joins depends on what waits in them then, which is not known yet.
        if (m_queues.mayHoldUp(call))
            m_arriving.emplace(reachesGpu, call);
        else
            satisfy(call, reachesGpu, {});
    }

    void resumeHost(CallId call, Nanoseconds time)
    {
        Thread& thread = threadOf(call);
        const Task& awaited = task(call);
        const Nanoseconds afterWait = m_tasks.delaysOf(call).afterWait;
        const Nanoseconds resumedAt = std::max(thread.clock, time);
        thread.clock = resumedAt + afterWait;
        thread.blocked = false;
        m_times.host[call].end = thread.clock;
        onReturned(call);
        if (awaited.staged && afterWait > 0)
            m_times.staging.emplace_back(
                call, Interval{awaited.goesToDevice() ? resumedAt : m_times.gpu[call].start, thread.clock});
    }

    const Program& m_program;
    const Tasks& m_tasks;
    const DeviceProfile& m_device;
    Dependencies m_dependencies;
    Table<CallId, Node> m_nodes;
    std::vector<Thread> m_threads;

    HardwareQueues m_queues;
    CopyEngines m_copies;
    HostFunctions m_hostFunctions;
    std::vector<SmArray> m_sms;
    std::array<std::uint8_t, std::numeric_limits<GpuOrdinal>::max() + 1> m_gpuSlots{};
    /// Calls whose last dependency has just been met.
    std::vector<CallId> m_unblocked;
    /// Work that will join a hardware queue at a known time.
    LeastFirst<std::pair<Nanoseconds, CallId>> m_arriving;
    /// Work that will be ready for its engine at a known time.
    LeastFirst<std::pair<Nanoseconds, CallId>> m_ready;
    bool m_hasReleasedThread = false;
    EngineEvents m_events;
    CallTimes m_times;
};

} // namespace

CallTimes runEvents(const Program& program, const Tasks& tasks, const DeviceProfile& device,
                    const std::stop_token& stop)
{
    return Simulation(program, tasks, device).run(stop);
}

} // namespace warpline::simulator
