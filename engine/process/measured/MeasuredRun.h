#pragma once

#include "engine/process/measured/ActivityLog.h"
#include "engine/recorder/Recording.h"

namespace warpline::measured {

/// What a program did on the real GPU.
struct RealRun {
    /// It has the files, the diagnostics, the output and the ending.
    Execution execution;
    ActivityLog log = {};
};

/// Joins a program's two runs. The bars, output and exit status are the real run's. The Program and the
/// counts are the CPU's, if it did the same work; otherwise a note says why the bars stand alone.
Run joinRuns(const SourceProgram& source, RealRun real, recorder::Recording onCpu,
             const DeviceProfile& device);

} // namespace warpline::measured
