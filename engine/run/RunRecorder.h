#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"
#include "engine/run/Trace.h"

#include <functional>
#include <span>

namespace warpline {

/// One step of a cold start.
struct SetupStep {
    std::string name;
    Nanoseconds duration;
};

using ResourceLookup = std::function<BlockResources(const Program&, const program::Launch&)>;

/// Says which operation a call of role Work puts on the GPU.
OpKind opKindOf(const Program& program, const Call& call);

/// Lists a Program's GPUs, for a machine whose GPUs are all like `device`.
std::vector<TraceDevice> traceDevices(const Program& program, const DeviceProfile& device);

/// Turns the times of a Program's calls into a Trace, in the same way for both back ends. Times count from
/// the Program's first call; the steps of a cold start are laid out before it.
class RunRecorder {
public:
    RunRecorder(const Program& program, Source source, std::vector<TraceDevice> devices,
                ResourceLookup resources, std::span<const SetupStep> setup);

    /// A graph's calls share one host call, which the first of them times.
    void addHostCalls(const Table<CallId, Interval>& times);
    void addOperation(CallId id, Interval time, Nanoseconds waited = 0);
    /// Adds managed pages that a kernel's or the host's faults moved.
    void addMigration(CallId call, OpKind kind, Interval time, Bytes bytes);
    void addStaging(CallId call, Interval time);
    /// Both operations must have been added.
    void setCause(CallId call, CauseKind cause, CallId blocker);

    Trace finish() && { return std::move(m_builder).finish(); }

private:
    void addNvtxRanges(std::span<const CallId> annotations, const Table<CallId, Interval>& times);
    Operation operationFor(CallId id, Interval time) const;
    /// `call` is a launch.
    ShapeId shapeOf(const Call& call);

    const Program& m_program;
    MemoryKinds m_memory;
    ResourceLookup m_resources;
    TraceBuilder m_builder;
    Nanoseconds m_origin = 0;
    Table<LabelId, NameId> m_labels;
    Table<CallId, HostCallId> m_hostCalls;
    Table<CallId, OpId> m_operations;
};

} // namespace warpline
