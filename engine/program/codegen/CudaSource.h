#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/run/Experiment.h"
#include "engine/program/script/ScheduleWriter.h"

namespace warpline {

struct CudaSource {
    /// A whole program, which needs only the CUDA toolkit.
    SourceLines lines;
    /// Where the function with the timed calls begins.
    std::size_t firstTimedLine = 0;
};

/// The device sets what depends on it, such as a grid of some blocks per SM. Throws as buildProgram() does.
CudaSource cudaSourceOf(const Experiment& experiment, const DeviceProfile& device);

} // namespace warpline
