#pragma once

#include "engine/process/source/Nvcc.h"
#include "engine/process/source/Supervisor.h"
#include "engine/recorder/Recording.h"
#include "engine/run/Backend.h"

namespace warpline {

/// What a program did on the CPU, and what finding that out took.
struct CpuRun {
    /// It has been validated, and its Execution is complete. Its Program may have no calls.
    recorder::Recording recording;
    Nanoseconds nvccTime = 0;
    /// Counts the files that did not come from the cache.
    int compiledFiles = 0;
    /// The most memory that the child process held.
    Bytes peakMemory = 0;
};

/// What grading asks of a run, beyond what others do.
struct GradingOptions {
    bool recordsTraffic = false;
    /// What compileRecorderLayer() gave, for a process that has no cache to find it in.
    std::string layerObject = {};
    /// It is called between compiling the program and starting it.
    std::function<void()> onCompiled = [] {};
};

/// Returns the object file of the layer that every program is linked to.
std::string compileRecorderLayer(const Nvcc& nvcc, const std::stop_token& stop);

/// Compiles `request.source` and runs it in a child process, as if on `device`. The time limit is the
/// source's, whatever `terms` says. However the program ends, the Execution says so. Throws an Error where
/// there is no nvcc, a file cannot be read, or a stop is requested.
CpuRun runOnCpu(const Request& request, const DeviceProfile& device, const Supervision& terms,
                const std::stop_token& stop, const ProgressCallback& progress,
                const GradingOptions& grading = {});

/// Simulates what was recorded. A program that made no calls gives a Run with no rows, which takes no time.
Run simulateRecording(const SourceProgram& source, recorder::Recording recording, const DeviceProfile& device,
                      const std::stop_token& stop);

} // namespace warpline
