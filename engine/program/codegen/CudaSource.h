#pragma once

#include "engine/program/script/ScheduleWriter.h"

namespace warpline {

struct CudaSource {
    /// A whole program, which needs only the CUDA toolkit.
    SourceLines lines;
    /// Where the function with the timed calls begins.
    std::size_t firstTimedLine = 0;
};

/// `program` is `schedule` unrolled. No variable takes the name of one of `builtInKernels`.
CudaSource writeCudaSource(const Schedule& schedule, const Program& program, const std::string& title,
                           const std::vector<const KernelDefinition*>& builtInKernels);

} // namespace warpline
