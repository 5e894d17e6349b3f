#include "engine/program/BusyKernel.h"
#include "engine/program/script/BufferStates.h"
#include "engine/program/script/ManagedAccess.h"
#include "engine/program/script/Script.h"

#include <map>
#include <set>

namespace warpline::script {
namespace {

constexpr Nanoseconds maxStatedTime = 3600 * second;
/// Instructions and bytes together: about a day's work for a large GPU, and within what a simulation can
/// count.
constexpr double maxEffort = 1e17;

class CallChecker {
public:
    CallChecker(const Program& program, const KernelDefinitions& definitions, const DeviceProfile& device)
        : m_program(program), m_definitions(definitions), m_device(device), m_buffers(program),
          m_graphs(program.graphSpans()), m_isRecorded(program.events.size())
    {
    }

    void check(CallId id)
    {
        const Call& call = m_program.calls[id];
        const GraphSpan* graph = m_nextGraph < m_graphs.size() ? &m_graphs[m_nextGraph] : nullptr;
        if (graph != nullptr && indexOf(id) == graph->first)
            m_buffers.beginGraph();
        for (const program::Touch& touch : touchesOf(m_program, call)) {
            m_buffers.use(touch.range.buffer, call);
            m_effort += static_cast<double>(touch.range.bytes);
        }
        std::visit([&](const auto& action) { check(action, call); }, call.action);
        requireOneThread(call);
        if (graph != nullptr && indexOf(id) + 1 == graph->end()) {
            m_buffers.endGraph();
            ++m_nextGraph;
        }
    }

    bool takesTooLong() const { return m_effort > maxEffort || m_statedTime > maxStatedTime; }

    /// A wait in a loop's first iteration may come before the record, as in double buffering. CUDA skips it.
    void requireRecordsForWaits() const
    {
        for (const Call* wait : m_earlyWaits) {
            if (!m_isRecorded[indexOf(eventOf(*wait))])
                failAt(m_program.locations[wait->statement],
                       "This waits on an event that is never recorded, so it waits for nothing.{}",
                       m_program.gpus().size() > 1 ? " Each GPU has its own events, and e@0 names GPU 0's."
                                                   : "");
            if (!m_effectiveWaits.contains(wait->statement))
                failAt(m_program.locations[wait->statement],
                       "This waits on an event that is recorded only "
                       "later, so it waits for nothing. Record it first.");
        }
    }

    void requireRangesClosed() const
    {
        for (const auto& [thread, pushes] : m_openRanges) {
            if (!pushes.empty())
                failAt(m_program.locations[pushes.back()],
                       "This range never ends. Call nvtxRangePop() after it.");
        }
    }

private:
    const Buffer& bufferOf(const program::Range& range) const { return m_program.buffers[range.buffer]; }

    void requireMemory(const program::Range& range, std::initializer_list<MemoryKind> kinds,
                       std::string_view rule) const
    {
        if (std::ranges::find(kinds, bufferOf(range).memory) == kinds.end())
            fail(ErrorKind::Usage, "{}, and {} is not.", rule, bufferOf(range).name);
    }

    void requireOnHost(const program::Range& range) const
    {
        if (bufferOf(range).memory == MemoryKind::Device)
            fail(ErrorKind::Usage, "The host cannot reach {}, which is on the device. Copy it first.",
                 bufferOf(range).name);
    }

    void requireOnOwnGpu(BufferId id, const Call& call) const
    {
        const Buffer& buffer = m_program.buffers[id];
        if (buffer.memory != MemoryKind::Device || buffer.gpu == m_program.gpuOf(call))
            return;
        fail(ErrorKind::Usage,
             "This call runs on GPU {}, and {} is on GPU {}. Call cudaSetDevice first. Only "
             "cudaMemcpyPeerAsync reaches another GPU's buffer.",
             m_program.gpuOf(call), buffer.name, buffer.gpu);
    }

    /// Threads run side by side, so issue order means nothing between them.
    void requireOneThread(const Call& call)
    {
        const auto* query = std::get_if<program::QueryEvent>(&call.action);
        const EventId event = query != nullptr ? query->event : eventOf(call);
        const bool isShared = (!isDefault(m_program.streams[call.stream].kind) &&
                               isUsedByOtherThread(m_streamUsers, call.stream, call)) ||
                              (isSet(event) && isUsedByOtherThread(m_eventUsers, event, call));
        if (isShared)
            fail(ErrorKind::Usage, "Two host threads use this stream or event, in no fixed order.");
    }

    void requireOwnEvent(EventId event, const Call& call) const
    {
        if (m_program.events[event] != m_program.gpuOf(call))
            fail(ErrorKind::Usage, "This event belongs to another device. Only a wait can cross devices.");
    }

    static void requireMatchingEnds(const program::Range& target, const program::Range& source)
    {
        if (target.bytes != source.bytes)
            fail(ErrorKind::Usage, "The target has {}, and the source {}.", counted(target.bytes, "byte"),
                 withCommas(source.bytes));
    }

    static void requireApart(const program::Range& target, const program::Range& source)
    {
        if (target.buffer == source.buffer && std::abs(target.offset - source.offset) < source.bytes)
            fail(ErrorKind::Usage, "The target and the source overlap.");
    }

    void check(const program::PeerCopy& copy, const Call& /*call*/) const
    {
        requireMatchingEnds(copy.target, copy.source);
        for (const program::Range& end : {copy.target, copy.source})
            requireMemory(end, {MemoryKind::Device}, "A peer copy needs device memory");
        requireApart(copy.target, copy.source);
    }

    void check(const program::Copy& copy, const Call& call) const
    {
        const program::Range& target = copy.target;
        const program::Range& source = copy.source;
        requireMatchingEnds(target, source);
        if (bufferOf(target).memory == MemoryKind::Managed || bufferOf(source).memory == MemoryKind::Managed)
            fail(ErrorKind::Usage, "Managed memory moves by itself, or with cudaMemPrefetchAsync.");
        if (bufferOf(target).memory != MemoryKind::Device && bufferOf(source).memory != MemoryKind::Device)
            fail(ErrorKind::Usage,
                 "One end of a copy must be on the device. For a copy on the host, use hostWork.");
        requireApart(target, source);
        requireOnOwnGpu(target.buffer, call);
        requireOnOwnGpu(source.buffer, call);
    }

    void check(const program::Memset& set, const Call& call) const
    {
        requireMemory(set.target, {MemoryKind::Device}, "A memset needs device memory");
        requireOnOwnGpu(set.target.buffer, call);
    }

    void check(const program::Prefetch& prefetch, const Call& call)
    {
        requireMemory(prefetch.range, {MemoryKind::Managed}, "A prefetch needs managed memory");
        m_buffers.use(prefetch.range.buffer, call);
        if (!m_device.concurrentManagedAccess)
            fail(ErrorKind::Limit, "{} cannot prefetch: its concurrentManagedAccess is 0.", m_device.name);
    }

    static void requireArguments(const KernelDefinition& kernel, const program::Launch& launch)
    {
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const Parameter& parameter = kernel.parameters[i];
            if (const auto* value = std::get_if<std::int64_t>(&launch.arguments[i]);
                value != nullptr && (*value < parameter.min || *value > parameter.max))
                fail(ErrorKind::Usage, "{} must be from {} to {}, not {}.", parameter.name,
                     withCommas(parameter.min), withCommas(parameter.max), withCommas(*value));
        }
        const std::vector<std::int64_t> integers = integersOf(launch);
        const CostInputs inputs{integers, launch.grid.count(), launch.block.count()};
        const Bytes width = kernel.worksOnDoubles ? sizeof(double) : sizeof(float);
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const auto* range = std::get_if<program::Range>(&launch.arguments[i]);
            if (range != nullptr && range->offset % width != 0)
                fail(ErrorKind::Usage, "The range for {} must begin at a multiple of {} bytes.",
                     kernel.parameters[i].name, width);
            if (range != nullptr && kernel.elementsAccessed(inputs, i) > range->bytes / width) {
                fail(ErrorKind::Usage, "{} would reach {} through {}, whose range holds {}.", kernel.name,
                     counted(kernel.elementsAccessed(inputs, i), "element"), kernel.parameters[i].name,
                     withCommas(range->bytes / width));
            }
        }
        const std::string problem = kernel.validate != nullptr ? kernel.validate(inputs, launch.shared) : "";
        if (!problem.empty())
            fail(ErrorKind::Usage, "{}.", problem);
    }

    void check(const program::Launch& launch, const Call& call)
    {
        const KernelDefinition& kernel = *m_definitions[launch.kernel];
        const BlockResources block =
            checkedResources(kernel, launch.block.count(), launch.shared, launch.registers);
        if (m_checkedBlock != block)
            m_residentBlocks = maxResidentBlocks(block, m_device);
        m_checkedBlock = block;
        const std::int64_t maxGrid = m_device.architecture().blocksPerGrid();
        if (launch.grid.count() < 1 || launch.grid.count() > maxGrid)
            fail(ErrorKind::Limit, "A grid on {} has 1 to {}, not {}.", m_device.name,
                 counted(maxGrid, "block"), withCommas(launch.grid.count()));
        if (kernel.isRelocatable && launch.registers != 0)
            fail(ErrorKind::Usage, "{} is compiled with its own registers only.", kernel.name);
        if (&kernel != &busyKernel() && registerClassFor(launch.registers) != launch.registers)
            fail(ErrorKind::Usage, "{} is compiled with its own registers, or with 32, 64 or 128.",
                 kernel.name);
        requireArguments(kernel, launch);
        for (const program::Touch& touch : touchesOf(m_program, call)) {
            requireMemory(touch.range, {MemoryKind::Device, MemoryKind::Mapped, MemoryKind::Managed},
                          "A kernel needs device, mapped or managed memory");
            requireOnOwnGpu(touch.range.buffer, call);
        }

        const ThreadCost cost = kernel.cost({integersOf(launch), launch.grid.count(), launch.block.count()});
        const auto blocks =
            static_cast<double>(launch.grid.count()) * static_cast<double>(1 + cost.childBlocks);
        m_effort += blocks * 1024 * (cost.instructions + 100 * cost.memoryRounds + 32 * cost.sharedPasses);
        addTime(launch.statedTime);
        const double waves = std::ceil(blocks / static_cast<double>(m_residentBlocks));
        addTime(std::llround(std::min(static_cast<double>(cost.fixedTime) * waves, 2.0 * maxStatedTime)));
    }

    void addTime(Nanoseconds time)
    {
        if (time < 0)
            fail(ErrorKind::Usage, "A time cannot be negative.");
        m_statedTime = std::min(m_statedTime + std::min(time, 2 * maxStatedTime), 2 * maxStatedTime);
    }

    void check(const program::OneOf<program::HostWork, program::HostFunction> auto& work,
               const Call& /*call*/)
    {
        if (work.time > spinLength.max)
            fail(ErrorKind::Usage, "One piece of host work can take at most {}.",
                 formatDuration(spinLength.max));
        addTime(work.time);
        for (const program::Touch& touch : work.touches)
            requireOnHost(touch.range);
    }

    void check(const program::HostRead& read, const Call& /*call*/) const { requireOnHost(read.range); }

    void check(const program::Record& record, const Call& call)
    {
        requireOwnEvent(record.event, call);
        m_isRecorded[indexOf(record.event)] = true;
    }

    void check(const program::GraphLaunch& launch, const Call& call)
    {
        check(program::Record{launch.start}, call);
    }

    void check(const program::Annotate& range, const Call& call)
    {
        std::vector<StatementId>& pushes = m_openRanges[call.thread];
        if (!range.ends)
            pushes.push_back(call.statement);
        else if (pushes.empty())
            fail(ErrorKind::Usage, "No range is open. First call nvtxRangePush(\"name\").");
        else
            pushes.pop_back();
    }

    void check(const program::Elapsed& pair, const Call& call) const
    {
        for (const EventId event : {pair.from, pair.to}) {
            requireOwnEvent(event, call);
            if (!m_isRecorded[indexOf(event)])
                fail(ErrorKind::Usage, "Both events must be recorded before this.");
        }
    }

    void check(const program::Timer& timer, const Call& call)
    {
        if (!timer.stops)
            m_timers.emplace(call.thread, call.label);
        else if (!m_timers.contains({call.thread, call.label}))
            fail(ErrorKind::Usage, "The timer {} has not been started.", m_program.labels[call.label]);
    }

    void check(const program::OneOf<program::Allocate, program::PoolAllocate> auto& made, const Call& call)
    {
        requireOnOwnGpu(made.buffer, call);
        m_buffers.allocate(made.buffer, call);
    }

    void check(const program::OneOf<program::Free, program::PoolFree> auto& freed, const Call& call)
    {
        requireOnOwnGpu(freed.buffer, call);
        m_buffers.release(freed.buffer, call);
    }

    void check(const program::Register& pinned, const Call& call) { m_buffers.pin(pinned.buffer, call); }
    void check(const program::Unregister& unpinned, const Call& call)
    {
        m_buffers.unpin(unpinned.buffer, call);
    }

    void check(const program::OneOf<program::Wait, program::SyncEvent> auto& wait, const Call& call)
    {
        if (m_isRecorded[indexOf(wait.event)])
            m_effectiveWaits.insert(call.statement);
        else
            m_earlyWaits.push_back(&call);
    }

    static void check(const program::OneOf<program::Query, program::QueryEvent, program::SyncStream,
                                           program::SyncDevice> auto& /*action*/,
                      const Call& /*call*/)
    {
    }

    const Program& m_program;
    const KernelDefinitions& m_definitions;
    const DeviceProfile& m_device;
    BufferStates m_buffers;
    std::vector<GraphSpan> m_graphs;
    std::size_t m_nextGraph = 0;
    std::vector<bool> m_isRecorded;
    std::vector<const Call*> m_earlyWaits;
    std::set<StatementId> m_effectiveWaits;
    std::set<std::pair<HostThread, LabelId>> m_timers;
    std::map<StreamId, HostThread> m_streamUsers;
    std::map<EventId, HostThread> m_eventUsers;
    /// The nvtxRangePush calls that each thread has yet to pop.
    std::map<HostThread, std::vector<StatementId>> m_openRanges;
    std::optional<BlockResources> m_checkedBlock;
    std::int64_t m_residentBlocks = 1;
    Nanoseconds m_statedTime = 0;
    double m_effort = 0;
};

} // namespace

void requireRunnable(const Program& program, const KernelDefinitions& definitions,
                     const DeviceProfile& device, bool limitsLength)
{
    CallChecker checker(program, definitions, device);
    for (const CallId id : program.calls.ids()) {
        const SourceLocation location = program.locations[program.calls[id].statement];
        at(location, [&] { checker.check(id); });
        if (limitsLength && checker.takesTooLong())
            failAt(location, "Up to here the script would run for more than the limit of an hour.");
    }
    checker.requireRecordsForWaits();
    checker.requireRangesClosed();
    requireExclusiveManagedAccess(program, device);
}

} // namespace warpline::script
