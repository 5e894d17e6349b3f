#include "engine/analysis/DriverHolds.h"
#include "engine/analysis/Prerequisites.h"
#include "engine/analysis/StreamWaits.h"
#include "engine/analysis/Summary.h"

#include <algorithm>

// An operation starts a short, fairly fixed latency after the last thing that it needed. So the cause is the
// candidate that ended last, latency included, provided that the start followed it closely.
namespace warpline {
namespace {

/// A start that follows every candidate by more than this has some cause that the records lack.
constexpr Nanoseconds maxHandover = 40 * microsecond;
/// The driver must wake a thread for a host function, which takes far longer.
constexpr Nanoseconds maxHandoverWithHost = 500 * microsecond;
constexpr Nanoseconds maxLatency = 15 * microsecond;
/// Kernels that leave one queue together start about this close.
constexpr Nanoseconds queueStep = 4 * microsecond;
/// No GPU runs more kernels at once.
constexpr std::size_t maxKernelsAtOnce = 128;
constexpr Nanoseconds longAgo = std::numeric_limits<Nanoseconds>::min() / 2;

/// The ways in which a dependency reaches an operation. Each has its own latency.
enum class Path : std::uint8_t { SameEngine, Host, OtherEngine, EventSameEngine, EventOtherEngine };
constexpr std::size_t pathCount = 5;

struct Candidate {
    Wait wait;
    Nanoseconds time = longAgo;
    Path path = Path::SameEngine;

    bool isCallInProgress() const { return wait.cause == CauseKind::Host && path != Path::Host; }
};

class Inference {
public:
    Inference(const Trace& trace, const Prerequisites& prerequisites)
        : m_trace(trace), m_prerequisites(prerequisites), m_waits(trace.operations.size()),
          m_queueAhead(trace.operations.size(), none<OpId>), m_signaller(trace.operations.size(), none<OpId>)
    {
    }

    Table<OpId, Wait> run() &&
    {
        for (const TraceDevice& device : m_trace.devices) {
            if (device.delayedKernelSignals)
                followDelayedSignals(device);
        }
        measureLatencies();
        // No capture says how many queues there were, so its devices have none.
        for (const TraceDevice& device : m_trace.devices) {
            if (device.kernelQueues == 1)
                followOnlyQueue(device);
            else if (device.kernelQueues > 1)
                followSharedQueues(device);
        }
        for (const OpId id : m_prerequisites.startOrder) {
            const Candidate ready = readiness(id);
            m_waits[id] = engine(id) == Engine::Compute ? forKernel(id, ready) : forCopy(id, ready);
        }
        return std::move(m_waits);
    }

private:
    struct CopyHistory {
        OpId previous = none<OpId>;
        bool previousFoundItIdle = false;
    };
    /// How much of the GPU a kernel's whole grid needs, and one block of it. Both are 0 where unknown.
    struct GpuShare {
        double grid = 0;
        double block = 0;
    };

    const Operation& op(OpId id) const { return m_trace.operations[id]; }
    const TraceDevice& deviceOf(OpId id) const { return m_trace.device(op(id).gpu); }
    Engine engine(OpId id) const { return engineOf(op(id).kind, deviceOf(id).copyEngines); }

    bool isKernelOn(const TraceDevice& device, OpId id) const
    {
        return op(id).gpu == device.ordinal && op(id).kind == OpKind::Kernel;
    }

    /// With one hardware queue, kernels start in issue order.
    void followOnlyQueue(const TraceDevice& device)
    {
        OpId last = none<OpId>;
        for (const OpId id : m_prerequisites.issueOrder) {
            if (isKernelOn(device, id))
                m_queueAhead[id] = std::exchange(last, id);
        }
    }

    /// With several, a stream holds one while it has a kernel waiting. A kernel that finds them all held
    /// stands behind the last kernel of one of those streams.
    void followSharedQueues(const TraceDevice& device)
    {
        std::map<StreamId, OpId> lastKernels;
        for (const OpId id : m_prerequisites.issueOrder) {
            // The driver spreads a graph's branches so that none holds up another.
            if (!isKernelOn(device, id) || isInGraph(m_trace, op(id)))
                continue;
            if (std::ssize(lastKernels) >= device.kernelQueues)
                m_queueAhead[id] = kernelThatFreedQueue(id, lastKernels, device.kernelQueues);
            lastKernels[op(id).stream] = id;
        }
    }

    /// `lastKernels` has each stream's last kernel before this one. Returns `none` if a queue was free.
    OpId kernelThatFreedQueue(OpId id, const std::map<StreamId, OpId>& lastKernels, int queues) const
    {
        const Nanoseconds ready = readiness(id).time;
        if (op(id).start - ready <= queueStep)
            return none<OpId>;
        OpId ahead = none<OpId>;
        int held = 0;
        for (const auto& [stream, last] : lastKernels) {
            if (op(last).start <= ready)
                continue;
            ++held;
            if (op(last).start <= op(id).start && (!isSet(ahead) || op(last).start >= op(ahead).start))
                ahead = last;
        }
        return held >= queues ? ahead : none<OpId>;
    }

    void followDelayedSignals(const TraceDevice& device)
    {
        const std::vector<OpId>& order = m_prerequisites.issueOrder;
        for (std::size_t i = order.size(); i-- > 0;) {
            const OpId id = order[i];
            const OpId next = order[std::min(i + 1, order.size() - 1)];
            const bool backToBack =
                isKernelOn(device, next) && indexOf(op(next).hostCall) <= indexOf(op(id).hostCall) + 1;
            if (isKernelOn(device, id))
                m_signaller[id] = next != id && backToBack ? m_signaller[next] : id;
        }
    }

    Candidate fromHost(OpId id) const
    {
        if (!isSet(op(id).hostCall))
            return {};
        // A call that blocks, or a graph launch, hands its work over long before it returns.
        const HostCall& call = m_trace.hostCalls[op(id).hostCall];
        const Wait wait{CauseKind::Host};
        return call.end <= op(id).start ? Candidate{wait, call.end, Path::Host} : Candidate{wait, call.start};
    }

    Candidate fromPrerequisite(OpId id) const
    {
        Wait wait = m_prerequisites.latest[id];
        if (!isSet(wait.blocker))
            return {};
        const OpId signaller = m_signaller[wait.blocker];
        if (op(id).kind != OpKind::Kernel && isSet(signaller) && op(signaller).end > op(wait.blocker).end)
            wait = {CauseKind::QueueHead, signaller};
        const bool same = engine(wait.blocker) == engine(id);
        if (wait.cause == CauseKind::Event)
            return {wait, op(wait.blocker).end, same ? Path::EventSameEngine : Path::EventOtherEngine};
        return {wait, op(wait.blocker).end, same ? Path::SameEngine : Path::OtherEngine};
    }

    /// Each path's latency is the shortest that this trace shows for it.
    void measureLatencies()
    {
        m_latencies.fill(maxLatency);
        m_latencies[indexOf(Path::SameEngine)] = 0;
        for (const OpId id : m_prerequisites.issueOrder) {
            for (const Candidate& each : {fromHost(id), fromPrerequisite(id)}) {
                Nanoseconds& latency = m_latencies.at(indexOf(each.path));
                latency = std::clamp<Nanoseconds>(op(id).start - each.time, 0, latency);
            }
        }
        // A path that never set the pace shows only an upper bound. The first call finds the GPU idle, so the
        // host's figure is sound; an event cannot be quicker between engines than within one.
        Nanoseconds& within = m_latencies[indexOf(Path::EventSameEngine)];
        within = std::min(within, m_latencies[indexOf(Path::EventOtherEngine)]);
    }

    /// When the operation could have started on an idle engine, and what set that time.
    Candidate readiness(OpId id) const
    {
        Candidate host = fromHost(id);
        Candidate prerequisite = fromPrerequisite(id);
        host.time += m_latencies[indexOf(Path::Host)];
        prerequisite.time += m_latencies.at(indexOf(prerequisite.path));
        if (prerequisite.time >= host.time && (!host.isCallInProgress() || followsClosely(id, prerequisite)))
            return prerequisite;
        return host;
    }

    bool followsClosely(OpId id, const Candidate& candidate) const
    {
        const OpId blocker = candidate.wait.blocker;
        const bool withHost = op(id).kind == OpKind::HostFunction ||
                              (isSet(blocker) && op(blocker).kind == OpKind::HostFunction);
        return op(id).start - candidate.time <= (withHost ? maxHandoverWithHost : maxHandover);
    }

    /// The cause for an operation that no engine held up. It is unknown if the start came much later.
    Wait waitIfPlausible(OpId id, const Candidate& ready) const
    {
        return ready.isCallInProgress() || followsClosely(id, ready) ? ready.wait : Wait{};
    }

    /// Host functions take turns as copies do.
    Wait forCopy(OpId id, const Candidate& ready)
    {
        CopyHistory& history = m_copyEngines[engineKeyOf(m_trace, op(id))];
        const auto [previous, afterIdle] = history;
        history = {id, !isSet(previous) || ready.time > op(previous).end};
        // A tiny upload can pass the copy that has the engine.
        if (isSet(previous) && op(id).end < op(previous).end) {
            history = {previous, afterIdle};
            return waitIfPlausible(id, ready);
        }
        if (!isSet(previous) || ready.time >= op(previous).end || !followsClosely(id, {{}, op(previous).end}))
            return waitIfPlausible(id, ready);
        const bool blockedByHead = deviceOf(id).copiesInIssueOrder && engine(id) != Engine::Host &&
                                   afterIdle && ready.time < op(previous).start;
        return {blockedByHead ? CauseKind::QueueHead : CauseKind::Engine, previous};
    }

    Wait forKernel(OpId id, Candidate ready)
    {
        const Nanoseconds start = op(id).start;
        const OpId ahead = m_queueAhead[id];
        if (isSet(ahead) && op(ahead).start > ready.time && op(ahead).start <= start)
            ready = {{CauseKind::QueueHead, ahead}, op(ahead).start};

        // The kernels that held the SMs just before this one started.
        std::vector<OpId>& recent = m_recentKernels[op(id).gpu];
        std::erase_if(recent, [&](OpId other) { return op(other).end < start - queueStep; });
        OpId nearest = none<OpId>;
        double filled = 0;
        int present = 0;
        for (const OpId other : recent) {
            if (op(other).end <= ready.time || op(other).start >= start)
                continue;
            ++present;
            filled += shareOf(other).grid;
            if (!isSet(nearest) || std::abs(op(other).end - start) < std::abs(op(nearest).end - start))
                nearest = other;
        }
        if (recent.size() > 2 * maxKernelsAtOnce)
            recent.erase(recent.begin());
        recent.push_back(id);

        const int limit = deviceOf(id).concurrentKernels;
        if (start > ready.time && limit > 0 && present >= limit)
            return {CauseKind::Engine, nearest};
        if (start > ready.time && present > 0 && filled + shareOf(id).block > 1)
            return {CauseKind::SmResources, nearest};
        return waitIfPlausible(id, ready);
    }

    GpuShare shareOf(OpId id)
    {
        const auto [entry, isNew] = m_shares.try_emplace({op(id).shape, op(id).gpu});
        const auto kernel = isNew ? occupancyOf(m_trace, op(id).shape, op(id).gpu) : std::nullopt;
        if (kernel)
            entry->second = {kernel->waves(), kernel->waves() / static_cast<double>(kernel->shape.grid)};
        return entry->second;
    }

    const Trace& m_trace;
    const Prerequisites& m_prerequisites;
    Table<OpId, Wait> m_waits;
    Table<OpId, OpId> m_queueAhead;
    /// On a GPU that delays signals, the kernel at whose end this one's end is signalled.
    Table<OpId, OpId> m_signaller;
    std::array<Nanoseconds, pathCount> m_latencies{};
    std::map<EngineKey, CopyHistory> m_copyEngines;
    std::map<GpuOrdinal, std::vector<OpId>> m_recentKernels;
    std::map<std::pair<ShapeId, GpuOrdinal>, GpuShare> m_shares;
};

Table<OpId, Wait> recordedWaits(const Trace& trace)
{
    Table<OpId, Wait> waits;
    waits.reserve(trace.operations.size());
    for (const Operation& operation : trace.operations)
        waits.add({operation.cause, operation.blocker});
    return waits;
}

/// A Program joins a graph to the stream of its launch with events, which the user never wrote.
void countGraphJoinsAsStreamOrder(const Trace& trace, Table<OpId, Wait>& waits)
{
    for (const OpId id : waits.ids()) {
        Wait& wait = waits[id];
        if (wait.cause != CauseKind::Event || !isSet(wait.blocker))
            continue;
        const Operation& waiter = trace.operations[id];
        const Operation& blocker = trace.operations[wait.blocker];
        if (!isSet(waiter.hostCall) || !isSet(blocker.hostCall) || waiter.hostCall == blocker.hostCall)
            continue;
        if ((isInGraph(trace, waiter) || isInGraph(trace, blocker)) &&
            trace.hostCalls[waiter.hostCall].stream == trace.hostCalls[blocker.hostCall].stream)
            wait.cause = CauseKind::Stream;
    }
}

} // namespace

Table<OpId, Wait> waitsOf(const Trace& trace, const Prerequisites& prerequisites)
{
    Table<OpId, Wait> waits =
        trace.source == Source::Simulated ? recordedWaits(trace) : Inference(trace, prerequisites).run();
    if (trace.source == Source::Imported)
        addProbableCauses(trace, prerequisites, waits);
    countGraphJoinsAsStreamOrder(trace, waits);
    blameDriverHolds(trace, prerequisites, waits);
    return waits;
}

} // namespace warpline
