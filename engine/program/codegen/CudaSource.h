#pragma once

#include "engine/program/script/ScheduleWriter.h"

namespace warpline {

struct CudaSource {
    /// A whole program, which needs only the CUDA toolkit.
    SourceLines lines;
    /// Where the function with the timed calls begins.
    std::size_t firstTimedLine = 0;
};

/// A kernel from another file. A program around it ends with resources/export/KernelMain.cu, which checks it.
struct LinkedKernel {
    /// It stands in place of the kernels' code.
    std::string declaration;
    /// What that ending needs besides the experiment's own names.
    std::string definitions = {};
};

/// `program` is `schedule` unrolled. No variable takes the name of one of `builtInKernels`.
CudaSource writeCudaSource(const Schedule& schedule, const Program& program, const std::string& title,
                           const std::vector<const KernelDefinition*>& builtInKernels,
                           const std::optional<LinkedKernel>& linked = {});

} // namespace warpline
