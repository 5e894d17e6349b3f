#include "engine/run/Trace.h"

#include <algorithm>
#include <stdexcept>

namespace warpline {

const TraceDevice& Trace::device(GpuOrdinal ordinal) const
{
    const auto found = std::ranges::find(devices, ordinal, &TraceDevice::ordinal);
    if (found == devices.end())
        throw std::out_of_range("An operation names a GPU that its trace lacks.");
    return *found;
}

std::string Trace::labelOf(const Operation& operation) const
{
    const std::string& name = names[operation.name];
    return operation.chunk == noChunk ? name : name + std::to_string(operation.chunk);
}

Nanoseconds Trace::end() const
{
    Nanoseconds latest = 0;
    for (const Operation& operation : operations)
        latest = std::max(latest, operation.end);
    for (const HostCall& call : hostCalls)
        latest = std::max(latest, call.end);
    for (const HostRange& range : ranges)
        latest = std::max(latest, range.end);
    return latest;
}

TraceBuilder::TraceBuilder(Source source, std::vector<TraceDevice> devices, Table<StreamId, Stream> streams)
    : m_trace{source, std::move(devices), std::move(streams)}
{
}

NameId TraceBuilder::intern(std::string_view name)
{
    if (const auto found = m_names.find(name); found != m_names.end())
        return found->second;
    return m_names.emplace(name, m_trace.names.add(std::string(name))).first->second;
}

ShapeId TraceBuilder::intern(const LaunchShape& shape)
{
    const BlockResources& block = shape.block;
    const auto [entry, isNew] =
        m_shapes.try_emplace({static_cast<std::int64_t>(shape.kernel), shape.grid, block.threads,
                              block.registersPerThread, block.shared, block.barriers, shape.gridSides[0],
                              shape.gridSides[1], shape.blockSides[0], shape.blockSides[1]});
    if (isNew)
        entry->second = m_trace.shapes.add(shape);
    return entry->second;
}

Trace TraceBuilder::finish() &&
{
    m_trace.projections = projectRanges(m_trace);
    return std::move(m_trace);
}

std::string_view nameOf(Source source)
{
    constexpr std::array names{"measured", "simulated", "imported"};
    return names.at(indexOf(source));
}

std::string_view nameOf(OpKind kind)
{
    constexpr std::array names{"upload",     "kernel",       "download",       "device copy",
                               "memset",     "migration up", "migration down", "migration across",
                               "other copy", "graph",        "peer copy",      "host function"};
    return names.at(indexOf(kind));
}

Engine engineOf(OpKind kind, int copyEngines)
{
    switch (kind) {
    case OpKind::Upload:
    case OpKind::MigrationUp: return copyEngines > 1 ? Engine::Upload : Engine::Copy;
    case OpKind::Download:
    case OpKind::MigrationDown: return copyEngines > 1 ? Engine::Download : Engine::Copy;
    case OpKind::DeviceCopy:
    case OpKind::Memset: return Engine::OnDevice;
    case OpKind::MigrationAcross:
    case OpKind::OtherCopy: return Engine::Other;
    case OpKind::PeerCopy: return Engine::Peer;
    case OpKind::HostFunction: return Engine::Host;
    case OpKind::Graph:
    case OpKind::Kernel: break;
    }
    return Engine::Compute;
}

std::string_view nameOf(Engine engine)
{
    constexpr std::array names{"upload",    "copy",  "compute", "download",
                               "on-device", "other", "peer",    "host function"};
    return names.at(indexOf(engine));
}

} // namespace warpline
