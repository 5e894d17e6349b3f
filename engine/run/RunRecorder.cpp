#include "engine/run/RunRecorder.h"

#include "engine/program/BusyKernel.h"

#include <algorithm>

namespace warpline {

namespace {

struct GpuWork {
    OpKind kind;
    /// The operation shows this range's memory kind: a copy's end on the host, or a kernel's first argument.
    const program::Range* range;
};

GpuWork gpuWorkOf(const Program& program, const Call& call)
{
    using namespace program;
    const auto isOnDevice = [&](const Range& range) {
        return program.buffers[range.buffer].memory == MemoryKind::Device;
    };
    return std::visit(
        Overloaded{
            [&](const Copy& copy) -> GpuWork {
                if (!isOnDevice(copy.source))
                    return {OpKind::Upload, &copy.source};
                return {isOnDevice(copy.target) ? OpKind::DeviceCopy : OpKind::Download, &copy.target};
            },
            [](const PeerCopy& copy) -> GpuWork {
                return {OpKind::PeerCopy, &copy.source};
            },
            [](const HostFunction&) -> GpuWork {
                return {OpKind::HostFunction, nullptr};
            },
            [](const Memset& set) -> GpuWork {
                return {OpKind::Memset, &set.target};
            },
            [](const Prefetch& prefetch) -> GpuWork {
                return {prefetch.toDevice ? OpKind::MigrationUp : OpKind::MigrationDown, &prefetch.range};
            },
            [](const Launch& launch) -> GpuWork {
                const Argument* first = launch.arguments.empty() ? nullptr : launch.arguments.data();
                return {OpKind::Kernel, std::get_if<Range>(first)};
            },
            // These put nothing on the GPU.
            [](const OneOf<Record, program::Wait, Query, SyncStream, SyncEvent, SyncDevice, Allocate, Free,
                           HostRead, HostWork, Timer, Elapsed, PoolAllocate, PoolFree, Register, Unregister,
                           QueryEvent, Annotate, GraphLaunch> auto&) {
                return GpuWork{OpKind::Kernel, nullptr};
            },
        },
        call.action);
}

} // namespace

OpKind opKindOf(const Program& program, const Call& call)
{
    return gpuWorkOf(program, call).kind;
}

std::vector<TraceDevice> traceDevices(const Program& program, const DeviceProfile& device)
{
    std::vector<TraceDevice> devices;
    for (const GpuOrdinal ordinal : program.gpus()) {
        devices.push_back({ordinal, device.name, device.capability, device.sms, device.copyEngines,
                           device.concurrentKernels,
                           std::min(device.hardwareQueues, program.options.connections),
                           device.copiesInIssueOrder, device.delayedKernelSignals, device.integrated});
    }
    return devices;
}

RunRecorder::RunRecorder(const Program& program, Source source, std::vector<TraceDevice> devices,
                         ResourceLookup resources, std::span<const SetupStep> setup)
    : m_program(program), m_memory(program), m_resources(std::move(resources)),
      m_builder(source, std::move(devices), program.streams),
      m_hostCalls(program.calls.size(), none<HostCallId>), m_operations(program.calls.size(), none<OpId>)
{
    m_builder.draft().operations.reserve(program.calls.size());
    m_builder.draft().hostCalls.reserve(program.calls.size() + setup.size());
    for (const std::string& label : program.labels)
        m_labels.add(m_builder.intern(label));
    for (const SetupStep& step : setup) {
        m_builder.add(HostCall{.start = m_origin,
                               .end = m_origin + step.duration,
                               .name = m_builder.intern(step.name),
                               .role = CallRole::Setup});
        m_origin += step.duration;
    }
    // A run without bars still has an occupancy.
    const auto firstLaunch = std::ranges::find_if(
        program.calls, [](const Call& call) { return std::holds_alternative<program::Launch>(call.action); });
    if (firstLaunch != program.calls.end())
        shapeOf(*firstLaunch);
}

void RunRecorder::addHostCalls(const Table<CallId, Interval>& times)
{
    std::vector<CallId> annotations;
    for (std::size_t index = 0; index < m_program.calls.size();) {
        const auto id = idAt<CallId>(index);
        const Call& call = m_program.calls[id];
        HostCall row{.start = m_origin + times[id].start,
                     .end = m_origin + times[id].end,
                     .stream = call.stream,
                     .thread = call.thread};
        std::size_t end = index + 1;
        if (std::holds_alternative<program::Annotate>(call.action))
            annotations.push_back(id);
        if (const std::optional<GraphSpan> graph = m_program.graphLaunchedBy(id)) {
            end = graph->end();
            row.name = m_builder.intern("cudaGraphLaunch");
            // With --graph, the launch is in none of the Program's streams.
            row.stream = m_program.options.graph ? none<StreamId> : call.stream;
            row.role = m_program.options.graph ? CallRole::HostOnly : CallRole::Work;
        } else {
            // A recorded call may stand for another function, as a wait does for a query that was ready.
            const bool isRenamed = m_program.options.isRecorded && roleOf(call) != CallRole::Work &&
                                   !std::holds_alternative<program::Annotate>(call.action);
            row.name = isRenamed || std::holds_alternative<program::HostWork>(call.action)
                           ? m_builder.intern(m_program.labelOf(call))
                           : m_builder.intern(m_program.functionOf(call));
            row.event = eventOf(call);
            row.role = roleOf(call);
        }
        for (const HostCallId added = m_builder.add(row); index < end; ++index)
            m_hostCalls[idAt<CallId>(index)] = added;
    }
    addNvtxRanges(annotations, times);
}

void RunRecorder::addNvtxRanges(std::span<const CallId> annotations, const Table<CallId, Interval>& times)
{
    std::vector<HostRange>& ranges = m_builder.draft().ranges;
    // Holds the indices of each thread's open ranges, the innermost last.
    std::map<HostThread, std::vector<std::size_t>> open;
    for (const CallId id : annotations) {
        const Call& call = m_program.calls[id];
        std::vector<std::size_t>& stack = open[call.thread];
        if (!std::get<program::Annotate>(call.action).ends) {
            stack.push_back(ranges.size());
            ranges.push_back({m_origin + times[id].start, m_origin + times[id].end,
                              m_builder.intern(m_program.labelOf(call)), call.thread, RangeKind::Nvtx});
        } else if (!stack.empty()) {
            ranges[stack.back()].end = m_origin + times[id].end;
            stack.pop_back();
        }
    }
}

Operation RunRecorder::operationFor(CallId id, Interval time) const
{
    const Call& call = m_program.calls[id];
    return {.start = m_origin + time.start,
            .end = m_origin + time.end,
            .name = m_labels[call.label],
            .chunk = call.chunk,
            .stream = call.stream,
            .hostCall = m_hostCalls[id],
            .call = id,
            .gpu = m_program.gpuOf(call)};
}

ShapeId RunRecorder::shapeOf(const Call& call)
{
    const auto& launch = std::get<program::Launch>(call.action);
    // One kernel stands in for all of a script's own, which go by their labels.
    const Kernel& kernel = m_program.kernels[launch.kernel];
    const NameId name =
        kernel.key == busyKernel().name ? m_labels[call.label] : m_builder.intern(kernel.name);
    LaunchShape shape{name, launch.grid.count(), m_resources(m_program, launch)};
    if (launch.grid != launch.grid.x || launch.block != launch.block.x) {
        shape.gridSides = {launch.grid.x, launch.grid.y, launch.grid.z};
        shape.blockSides = {launch.block.x, launch.block.y, launch.block.z};
    }
    return m_builder.intern(shape);
}

void RunRecorder::addOperation(CallId id, Interval time, Nanoseconds waited)
{
    const Call& call = m_program.calls[id];
    Operation operation = operationFor(id, time);
    operation.waited = waited;
    const auto [kind, range] = gpuWorkOf(m_program, call);
    operation.kind = kind;
    if (range != nullptr) {
        operation.memory = m_memory.at(id, range->buffer);
        operation.bytes = operation.kind == OpKind::Kernel ? 0 : range->bytes;
    }
    if (operation.kind == OpKind::Kernel)
        operation.shape = shapeOf(call);
    m_operations[id] = m_builder.add(operation);
}

void RunRecorder::addMigration(CallId call, OpKind kind, Interval time, Bytes bytes)
{
    Operation operation = operationFor(call, time);
    operation.name = m_builder.intern(operation.chunk == noChunk ? "page faults" : "faults ");
    operation.stream = none<StreamId>;
    operation.kind = kind;
    operation.bytes = bytes;
    operation.memory = MemoryKind::Managed;
    operation.cause = kind == OpKind::MigrationDown ? CauseKind::Host : CauseKind::Unknown;
    m_builder.add(operation);
}

void RunRecorder::addStaging(CallId call, Interval time)
{
    m_builder.add(HostRange{m_origin + time.start, m_origin + time.end, m_builder.intern("staging"),
                            m_program.calls[call].thread});
}

void RunRecorder::setCause(CallId call, CauseKind cause, CallId blocker)
{
    Operation& operation = m_builder.draft().operations[m_operations[call]];
    operation.cause = cause;
    operation.blocker = isSet(blocker) ? m_operations[blocker] : none<OpId>;
}

} // namespace warpline
