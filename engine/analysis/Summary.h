#pragma once

#include "engine/run/Trace.h"

#include <limits>
#include <optional>

namespace warpline {

struct EngineUse {
    GpuOrdinal gpu;
    Engine engine;
    /// Time with at least one operation on it.
    Nanoseconds busy;
};

struct Summary {
    std::int64_t kernels = 0;
    std::int64_t copies = 0;
    /// These count as copies too.
    std::int64_t peerCopies = 0;
    std::int64_t memsets = 0;
    std::int64_t hostFunctions = 0;
    std::int64_t devices = 0;
    std::int64_t streams = 0;
    /// Sums of durations.
    Nanoseconds kernelTime = 0;
    Nanoseconds copyTime = 0;
    Nanoseconds hostFunctionTime = 0;
    /// From the first operation's start, which is `spanStart`, to the last one's end.
    Nanoseconds span = 0;
    Nanoseconds spanStart = 0;
    /// Time with an explicit copy and a kernel both active on one GPU, summed over the GPUs.
    Nanoseconds copyKernelOverlap = 0;
    /// From the first record to the end of everything.
    Nanoseconds length = 0;
    /// The time that counts as 100% busy: a run's length, or a capture's span.
    Nanoseconds basis = 0;
    /// Every engine that the GPUs have, in the timeline's order. On-device work and peer copies appear only
    /// where there are some. The thread of the host functions is no GPU's engine.
    std::vector<EngineUse> engines;

    double shareOf(Nanoseconds time) const { return ratio(time, basis); }
    /// The share of the time with a kernel running in which a copy ran too.
    double overlapShare() const;
    std::optional<EngineUse> busiest() const;
};

/// Counts only the operations that start before `until`.
Summary summarize(const Trace& trace, Nanoseconds until = std::numeric_limits<Nanoseconds>::max());

/// One engine of one GPU.
using EngineKey = std::pair<GpuOrdinal, Engine>;
/// All GPUs share the thread of the host functions, which counts as GPU 0's.
EngineKey engineKeyOf(const Trace& trace, const Operation& operation);

/// "upload A3". A label that already names its kind stays as it is.
std::string kindAndLabel(OpKind kind, std::string_view label);

/// "Host → device", with the GPU's number in front where there are several.
std::string engineLabel(const Trace& trace, GpuOrdinal gpu, Engine engine);

struct KernelOccupancy {
    std::string kernel;
    LaunchShape shape;
    ComputeCapability capability;
    int sms = 0;
    Occupancy occupancy;

    /// The grid over the most blocks that can be resident on the GPU at once.
    double waves() const { return ratio(shape.grid, std::int64_t{sms} * occupancy.blocksPerSm); }
};

/// Returns nothing where the trace does not say enough about the launch or the GPU.
std::optional<KernelOccupancy> occupancyOf(const Trace& trace, ShapeId shape, GpuOrdinal gpu);
/// The occupancy of the launch shape that takes the most time, apart from communication.
std::optional<KernelOccupancy> mainOccupancy(const Trace& trace);

} // namespace warpline
