#include "engine/simulator/Tasks.h"

#include "engine/program/PeerRoute.h"
#include "engine/run/RunRecorder.h"
#include "engine/simulator/HostFaults.h"
#include "engine/simulator/Transfers.h"

#include <algorithm>
#include <queue>
#include <set>

namespace warpline::simulator {
namespace {

/// A pool takes memory from the driver in steps of this size.
constexpr Bytes poolStep = 32 * mib;

/// The memory behind one GPU's cudaMallocAsync.
struct Pool {
    Bytes used = 0;
    Bytes reserved = 0;
    StreamId lastFreedIn = none<StreamId>;
};

Unit unitOf(Engine engine)
{
    switch (engine) {
    case Engine::Upload:
    case Engine::Copy: return Unit::Uploads;
    case Engine::Download: return Unit::Downloads;
    case Engine::Other:
    case Engine::OnDevice: return Unit::OnDevice;
    case Engine::Peer: return Unit::Peer;
    case Engine::Host: return Unit::HostThread;
    case Engine::Compute: break;
    }
    return Unit::Sms;
}

class Planner {
public:
    Planner(const Program& program, const DeviceProfile& device)
        : m_program(program), m_device(device), m_transfers(program, device), m_queued(program.streams.size())
    {
    }

    Tasks run() &&
    {
        m_tasks.byCall.reserve(m_program.calls.size());
        for (const CallId id : m_program.calls.ids()) {
            const std::optional<GraphSpan> launched = m_program.graphLaunchedBy(id);
            if (launched)
                m_tasks.graphs.push_back(*launched);
            Task task = taskOfRole(m_program, m_program.calls[id], m_device);
            task.isInGraph = !m_tasks.graphs.empty() && indexOf(id) < m_tasks.graphs.back().end();
            planCall(id, task);
            if (isQueued(task.role) && (!task.isInGraph || launched))
                joinLaunchQueue(id, task);
            if (m_delays != Delays{})
                task.delays = m_tasks.delays.add(std::exchange(m_delays, {}));
            m_tasks.byCall.add(task);
        }
        for (const GraphSpan& span : m_tasks.graphs)
            planLaunch(span);
        return std::move(m_tasks);
    }

private:
    void planCall(CallId id, Task& task)
    {
        using namespace program;
        const auto timeToAllocate = [&](BufferId buffer) {
            return allocationTime(m_program.buffers[buffer], m_device);
        };
        const auto timeToRegister = [&](BufferId buffer) {
            return fromMicroseconds(m_device.registerCall +
                                    m_device.registerPerMib * ratio(m_program.buffers[buffer].bytes, mib));
        };
        std::visit(
            Overloaded{
                [&](const Copy& copy) { plan(id, copy, task); },
                [&](const OneOf<Launch, PeerCopy, HostRead, HostWork, PoolAllocate> auto& action) {
                    plan(action, task);
                },
                [&](const Memset& memset) { runOnSms(memset.target.bytes, memset.target.bytes, task); },
                [&](const Prefetch& pages) { m_transfers.plan(pages, task); },
                [&](const HostFunction& function) { task.moveTime = static_cast<double>(function.time); },
                [&](const OneOf<Timer, Annotate> auto&) { task.callTime = 0; },
                [&](const Allocate& made) { task.callTime = timeToAllocate(made.buffer); },
                // Unpinning takes about a third as long as pinning, and half as long as registering.
                [&](const Free& freed) { m_delays.afterWait = timeToAllocate(freed.buffer) / 3; },
                [&](const Register& pinned) { task.callTime = timeToRegister(pinned.buffer); },
                [&](const Unregister& unpinned) { m_delays.afterWait = timeToRegister(unpinned.buffer) / 2; },
                [&](const PoolFree& freed) { giveToPool(freed.buffer, m_program.calls[id].stream, task); },
                [&](const SyncStream&) { trimPool(m_program.calls[id].stream, task); },
                [&](const SyncDevice&) { trimPool(std::nullopt, task); },
                // These cost the host one call, and their role says the rest.
                [](const OneOf<Record, program::Wait, Query, SyncEvent, Elapsed, QueryEvent,
                               GraphLaunch> auto&) {},
            },
            m_program.calls[id].action);
    }

    void plan(CallId id, const program::Copy& copy, Task& task)
    {
        if (copy.statedTime > 0) {
            task.moveTime = static_cast<double>(copy.statedTime);
            if (!copy.async && task.engine != Engine::OnDevice)
                task.hostWait = HostWait::End;
        } else if (task.engine == Engine::OnDevice) {
            runOnSms(copy.source.bytes, 2 * copy.source.bytes, task);
        } else {
            m_transfers.plan(id, copy, task, m_delays);
        }
    }

    void plan(const program::PeerCopy& copy, Task& task)
    {
        if (peerRouteOf(m_program, copy, m_device) == PeerRoute::WithinOneGpu)
            runOnSms(copy.source.bytes, 2 * copy.source.bytes, task);
        else
            m_transfers.plan(copy, task);
    }

    /// The driver copies and sets device memory with kernels of its own, which need room like any other.
    void runOnSms(Bytes bytes, Bytes traffic, Task& task)
    {
        task.moveTime = static_cast<double>(traffic) / m_device.memoryRate;
        addKernel(driverKernelDemand(bytes, traffic, footprint(driverKernelBlock), m_device), task);
    }

    void plan(const program::Launch& launch, Task& task)
    {
        const auto fault = [&](const program::Range& range) {
            // A GPU that cannot fault gets the whole allocation before its first kernel touches it.
            const program::Range whole{range.buffer, 0, m_program.buffers[range.buffer].bytes};
            m_delays.faulted += m_transfers.fault(m_device.concurrentManagedAccess ? range : whole, task.gpu);
        };
        for (const program::Argument& argument : launch.arguments) {
            if (const auto* range = std::get_if<program::Range>(&argument))
                fault(*range);
        }
        for (const auto& [first, writes, count, stride, isAtomic] : launch.touches)
            fault({first.buffer, first.offset, (count - 1) * stride + first.bytes});

        const GBps rate = m_device.concurrentManagedAccess ? m_device.faultRate : m_device.uploadRate;
        task.loadsCode = m_program.options.cold && !task.isInGraph &&
                         m_loaded.emplace(task.gpu, m_program.kernels[launch.kernel].name).second;
        task.hostWait = task.loadsCode ? HostWait::Start : HostWait::Nothing;
        addKernel(demandOf(m_program, launch, m_device, footprint(nominalResources(m_program, launch)),
                           static_cast<double>(m_delays.faulted) / rate),
                  task);
    }

    void plan(const program::HostRead& read, Task& task)
    {
        m_delays.faulted = m_transfers.fault(read.range, Route::host);
        task.callTime = std::llround(static_cast<double>(m_delays.faulted) / m_device.faultRate);
    }

    void plan(const program::HostWork& work, Task& task)
    {
        for (const program::Range& range : hostFaultsOf(m_program, work))
            m_delays.faulted += m_transfers.fault(range, Route::host);
        task.callTime = work.time + std::llround(static_cast<double>(m_delays.faulted) / m_device.faultRate);
    }

    void plan(const program::PoolAllocate& made, Task& task)
    {
        // A graph keeps the memory of its own allocations between its launches.
        if (task.isInGraph)
            return;
        Pool& pool = m_pools[task.gpu];
        pool.used += m_program.buffers[made.buffer].bytes;
        if (pool.used > pool.reserved) {
            task.callTime += fromMicroseconds(m_device.poolCall);
            pool.reserved = roundUp(pool.used, poolStep);
        }
    }

    void giveToPool(BufferId buffer, StreamId stream, const Task& task)
    {
        if (task.isInGraph)
            return;
        Pool& pool = m_pools[task.gpu];
        pool.used -= std::min(pool.used, m_program.buffers[buffer].bytes);
        pool.lastFreedIn = stream;
    }

    /// The default pool gives its spare memory back once the host has waited for the call that freed it.
    void trimPool(std::optional<StreamId> awaited, const Task& task)
    {
        const auto found = m_pools.find(task.gpu);
        if (found == m_pools.end() || (awaited && awaited != found->second.lastFreedIn) ||
            found->second.reserved == roundUp(found->second.used, poolStep))
            return;
        found->second.reserved = roundUp(found->second.used, poolStep);
        m_delays.afterWait += fromMicroseconds(m_device.poolCall);
    }

    void joinLaunchQueue(CallId id, Task& task)
    {
        std::queue<CallId>& queued = m_queued[task.stream];
        queued.push(id);
        if (std::ssize(queued) <= m_device.launchQueue)
            return;
        if (m_tasks.byCall[queued.front()].thread == task.thread)
            task.queueRoomOf = queued.front();
        queued.pop();
    }

    /// The host launches a graph that is one chain at a fixed cost, and any other node by node.
    void planLaunch(const GraphSpan& graph)
    {
        std::set<StreamId> branches;
        for (std::size_t i = graph.first; i < graph.end(); ++i) {
            if (m_tasks.byCall[idAt<CallId>(i)].role == CallRole::Work)
                branches.insert(m_tasks.byCall[idAt<CallId>(i)].stream);
        }
        for (std::size_t i = graph.first; i < graph.end(); ++i) {
            Task& task = m_tasks.byCall[idAt<CallId>(i)];
            const bool isSubmitted = task.role == CallRole::Work && branches.size() > 1;
            task.callTime = fromMicroseconds((i == graph.first ? m_device.launchCall : 0) +
                                             (isSubmitted ? m_device.graphNodeCall : 0));
        }
    }

    void addKernel(const KernelDemand& demand, Task& task)
    {
        task.unit = Unit::Sms;
        if (m_tasks.kernels.empty() || m_tasks.kernels.back() != demand)
            m_tasks.kernels.push_back(demand);
        task.kernel = static_cast<std::uint32_t>(m_tasks.kernels.size() - 1);
    }

    const Footprint& footprint(const BlockResources& block)
    {
        const auto [entry, isNew] =
            m_footprints.try_emplace({block.threads, block.registersPerThread, block.shared, block.barriers});
        if (isNew)
            entry->second = footprintOf(m_device.architecture(), block);
        return entry->second;
    }

    const Program& m_program;
    const DeviceProfile& m_device;
    Transfers m_transfers;
    /// Holds each stream's latest calls, as many as its launch queue has room for.
    Table<StreamId, std::queue<CallId>> m_queued;
    std::map<GpuOrdinal, Pool> m_pools;
    std::map<std::tuple<int, int, Bytes, int>, Footprint> m_footprints;
    std::set<std::pair<GpuOrdinal, std::string_view>> m_loaded;
    /// These belong to the call that is being planned.
    Delays m_delays;
    Tasks m_tasks;
};

} // namespace

Task taskOfRole(const Program& program, const Call& call, const DeviceProfile& device)
{
    Task task{.role = roleOf(call), .gpu = program.gpuOf(call), .thread = call.thread, .stream = call.stream};
    task.callTime = fromMicroseconds(device.eventCall);
    if (task.role != CallRole::Work)
        return task;
    const OpKind kind = opKindOf(program, call);
    task.engine = engineOf(kind, device.copyEngines);
    const bool isLaunch = kind == OpKind::Kernel || kind == OpKind::HostFunction;
    task.callTime = fromMicroseconds(isLaunch ? device.launchCall : device.copyCall);
    if (kind == OpKind::Upload || kind == OpKind::MigrationUp)
        task.route.to = task.gpu;
    else if (kind == OpKind::Download || kind == OpKind::MigrationDown)
        task.route.from = task.gpu;
    task.unit = unitOf(task.engine);
    return task;
}

Tasks planTasks(const Program& program, const DeviceProfile& device)
{
    return Planner(program, device).run();
}

Nanoseconds allocationTime(const Buffer& buffer, const DeviceProfile& device)
{
    if (buffer.memory == MemoryKind::Pageable)
        return fromMicroseconds(device.eventCall);
    // The driver takes memory in 2 MiB pages and shares a page among smaller buffers.
    const double pageShare = std::min(1.0, ratio(buffer.bytes, 2 * mib));
    return fromMicroseconds(device.launchCall + pageShare * device.allocateCall +
                            (isPageLocked(buffer.memory) ? device.pinPerMib * ratio(buffer.bytes, mib) : 0));
}

} // namespace warpline::simulator
