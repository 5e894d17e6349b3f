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
    std::int64_t memsets = 0;
    std::int64_t devices = 0;
    std::int64_t streams = 0;
    /// Sums of durations.
    Nanoseconds kernelTime = 0;
    Nanoseconds copyTime = 0;
    /// From the first operation's start, which is `spanStart`, to the last one's end.
    Nanoseconds span = 0;
    Nanoseconds spanStart = 0;
    /// Time with an explicit copy and a kernel both active on one GPU, summed over the GPUs.
    Nanoseconds copyKernelOverlap = 0;
    /// From the first record to the end of everything.
    Nanoseconds length = 0;
    /// What busy shares are shares of: a run's length, and a capture's span.
    Nanoseconds basis = 0;
    /// Every engine that the GPUs have, in lane order. On-device work appears only where there is some.
    std::vector<EngineUse> engines;

    double shareOf(Nanoseconds time) const { return ratio(time, basis); }
    /// The share of the time with a kernel running in which a copy ran too.
    double overlapShare() const;
    std::optional<EngineUse> busiest() const;
};

/// Of the operations that start before `until`.
Summary summarize(const Trace& trace, Nanoseconds until = std::numeric_limits<Nanoseconds>::max());

/// "Host → device", with the GPU's number in front where there are several.
std::string engineLabel(const Trace& trace, GpuOrdinal gpu, Engine engine);

struct KernelOccupancy {
    std::string kernel;
    LaunchShape shape;
    ComputeCapability capability;
    int sms = 0;
    Occupancy occupancy;

    /// The share of the GPU's block places that the grid can fill. Above 1 it runs in waves.
    double waves() const { return ratio(shape.grid, std::int64_t{sms} * occupancy.blocksPerSm); }
};

/// Empty where the trace does not say enough about the launch or the GPU.
std::optional<KernelOccupancy> occupancyOf(const Trace& trace, ShapeId shape, GpuOrdinal gpu);
/// Of the launch shape that takes the most time.
std::optional<KernelOccupancy> mainOccupancy(const Trace& trace);

} // namespace warpline
