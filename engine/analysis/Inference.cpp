#include "engine/analysis/Causes.h"
#include "engine/analysis/Summary.h"
#include "engine/program/Ordering.h"

#include <algorithm>
#include <array>

// An operation starts a short, fairly fixed latency after the last thing that it needed. So the cause is the
// candidate that ended last, latency included, provided that the start followed it closely.
namespace warpline {
namespace {

/// A start that follows every candidate by more than this has some cause that the records lack.
constexpr Nanoseconds longestHandover = 40 * microsecond;
constexpr Nanoseconds longestLatency = 15 * microsecond;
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
        followKernelQueues();
        measureLatencies();
        for (const OpId id : m_prerequisites.startOrder) {
            const Candidate own = readiness(id);
            m_waits[id] = engine(id) == Engine::Compute ? forKernel(id, own) : forCopy(id, own);
        }
        return std::move(m_waits);
    }

private:
    struct CopyHistory {
        OpId previous = none<OpId>;
        bool previousFoundItIdle = false;
    };

    const Operation& op(OpId id) const { return m_trace.operations[id]; }
    const TraceDevice& deviceOf(OpId id) const { return m_trace.device(op(id).gpu); }
    Engine engine(OpId id) const { return engineOf(op(id).kind, deviceOf(id).copyEngines); }

    void followKernelQueues()
    {
        // No capture says which queue a stream uses.
        if (std::ranges::all_of(m_trace.devices,
                                [](const TraceDevice& each) { return each.kernelQueues == 0; }))
            return;
        const std::vector<OpId>& order = m_prerequisites.issueOrder;
        for (const TraceDevice& device : m_trace.devices) {
            if (device.kernelQueues == 0)
                continue;
            const Table<StreamId, int> queueOf = assignQueues(m_trace.streams, device.kernelQueues);
            std::vector<OpId> last(device.kernelQueues, none<OpId>);
            for (const OpId id : order) {
                if (op(id).gpu == device.ordinal && op(id).kind == OpKind::Kernel)
                    m_queueAhead[id] = std::exchange(last[queueOf[op(id).stream]], id);
            }
        }
        for (std::size_t i = order.size(); i-- > 0;) {
            const OpId id = order[i];
            if (op(id).kind != OpKind::Kernel || !deviceOf(id).delayedKernelSignals)
                continue;
            const OpId next = i + 1 < order.size() ? order[i + 1] : id;
            const bool backToBack = isSet(m_signaller[next]) && op(next).gpu == op(id).gpu &&
                                    indexOf(op(next).hostCall) <= indexOf(op(id).hostCall) + 1;
            m_signaller[id] = backToBack ? m_signaller[next] : id;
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
        m_latencies.fill(longestLatency);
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
        const bool callInProgress = host.wait.cause == CauseKind::Host && host.path != Path::Host;
        host.time += m_latencies[indexOf(Path::Host)];
        prerequisite.time += m_latencies.at(indexOf(prerequisite.path));
        if (prerequisite.time >= host.time && (!callInProgress || followsClosely(id, prerequisite.time)))
            return prerequisite;
        return host;
    }

    bool followsClosely(OpId id, Nanoseconds time) const { return op(id).start - time <= longestHandover; }

    Wait unlessLongAgo(OpId id, const Candidate& own) const
    {
        const bool hostStillAtIt = own.wait.cause == CauseKind::Host && own.path != Path::Host;
        return hostStillAtIt || followsClosely(id, own.time) ? own.wait : Wait{};
    }

    Wait forCopy(OpId id, const Candidate& own)
    {
        CopyHistory& history = m_copyEngines[{op(id).gpu, engine(id)}];
        const OpId previous = std::exchange(history.previous, id);
        const bool held =
            isSet(previous) && own.time < op(previous).end && followsClosely(id, op(previous).end);
        const bool afterIdle =
            std::exchange(history.previousFoundItIdle, !isSet(previous) || own.time > op(previous).end);
        if (!held)
            return unlessLongAgo(id, own);
        const bool blockedByHead =
            deviceOf(id).copiesInIssueOrder && afterIdle && own.time < op(previous).start;
        return {blockedByHead ? CauseKind::QueueHead : CauseKind::Engine, previous};
    }

    Wait forKernel(OpId id, Candidate own)
    {
        const Nanoseconds start = op(id).start;
        if (const OpId ahead = m_queueAhead[id];
            isSet(ahead) && op(ahead).start > own.time && op(ahead).start <= start)
            own = {{CauseKind::QueueHead, ahead}, op(ahead).start};

        // The kernels that held the SMs just before this one started.
        std::vector<OpId>& recent = m_recentKernels[op(id).gpu];
        std::erase_if(recent, [&](OpId other) { return op(other).end < start - queueStep; });
        OpId nearest = none<OpId>;
        double filled = 0;
        int present = 0;
        for (const OpId other : recent) {
            if (op(other).end <= own.time || op(other).start >= start)
                continue;
            ++present;
            filled += wavesOf(other);
            if (!isSet(nearest) || std::abs(op(other).end - start) < std::abs(op(nearest).end - start))
                nearest = other;
        }
        if (recent.size() > 2 * maxKernelsAtOnce)
            recent.erase(recent.begin());
        recent.push_back(id);

        const int limit = deviceOf(id).concurrentKernels;
        if (start > own.time && limit > 0 && present >= limit)
            return {CauseKind::Engine, nearest};
        if (start > own.time && present > 0 && filled + smallestStep(id) > 1)
            return {CauseKind::SmResources, nearest};
        return unlessLongAgo(id, own);
    }

    const KernelOccupancy* occupancy(OpId id)
    {
        if (!isSet(op(id).shape))
            return nullptr;
        const std::pair key{op(id).shape, op(id).gpu};
        if (!m_occupancies.contains(key))
            m_occupancies.emplace(key, occupancyOf(m_trace, key.first, key.second));
        const std::optional<KernelOccupancy>& known = m_occupancies.at(key);
        return known ? &*known : nullptr;
    }

    double wavesOf(OpId id) { return occupancy(id) != nullptr ? occupancy(id)->waves() : 0; }

    /// The share of the GPU that one block of this kernel needs.
    double smallestStep(OpId id)
    {
        return occupancy(id) != nullptr ? wavesOf(id) / static_cast<double>(occupancy(id)->shape.grid) : 0;
    }

    const Trace& m_trace;
    const Prerequisites& m_prerequisites;
    Table<OpId, Wait> m_waits;
    Table<OpId, OpId> m_queueAhead;
    /// Where signals are delayed: the kernel whose end tells of this one's.
    Table<OpId, OpId> m_signaller;
    std::array<Nanoseconds, pathCount> m_latencies{};
    std::map<std::pair<GpuOrdinal, Engine>, CopyHistory> m_copyEngines;
    std::map<GpuOrdinal, std::vector<OpId>> m_recentKernels;
    std::map<std::pair<ShapeId, GpuOrdinal>, std::optional<KernelOccupancy>> m_occupancies;
};

} // namespace

Table<OpId, Wait> inferWaits(const Trace& trace, const Prerequisites& prerequisites)
{
    return Inference(trace, prerequisites).run();
}

} // namespace warpline
