#pragma once

#include "engine/gpu/CompilerOutput.h"
#include "engine/program/Program.h"
#include "engine/run/Execution.h"
#include "engine/run/HostTraffic.h"

/// The CUDA runtime that a person's own program is linked to. It runs in a child process.
namespace warpline::recorder {

/// What the child is told.
struct Setup {
    /// The program, compiled as a shared library with the layer in resources/recorder.
    std::string library;
    std::vector<std::string> arguments;
    /// SourceLocation::file is an index into these.
    std::vector<std::string> sourcePaths;
    /// What ptxas said of the kernels.
    std::vector<CompiledKernel> kernels;
    DeviceProfile device;
    int gpuCount = 1;
    Nanoseconds timeBudget = 0;
    /// The calls before cudaProfilerStart and after cudaProfilerStop run, but are left out of the Recording.
    bool recordsOnlyProfiledRange = false;
    bool recordsTraffic = false;
};

/// What the program did up to its end, whatever that was.
struct Recording {
    Program program;
    /// It lacks what only the parent knows: the files, the diagnostics and the output.
    Execution execution;
    std::vector<std::string> notes;
    /// It is empty unless the Setup asks for it.
    HostTraffic traffic = {};
};

} // namespace warpline::recorder
