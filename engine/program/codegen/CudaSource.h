#pragma once

#include "engine/program/script/ScheduleWriter.h"

namespace warpline {

struct CudaSource {
    /// A whole program, which needs only the CUDA toolkit.
    SourceLines lines;
    /// Where the function with the timed calls begins.
    std::size_t firstTimedLine = 0;
};

/// `program` is `schedule` unrolled.
CudaSource writeCudaSource(const Schedule& schedule, const Program& program, const std::string& title);

} // namespace warpline
