#pragma once

#include "engine/base/Units.h"
#include "engine/run/Experiment.h"

#include <string>
#include <vector>

namespace warpline {

/// A person's own CUDA program, and how to compile and start it.
struct SourceProgram {
    /// The paths of the files to compile. The first one names the program.
    std::vector<std::string> files;
    std::vector<std::string> includeFolders = {};
    /// Each is NAME or NAME=VALUE, as -D takes it.
    std::vector<std::string> defines = {};
    std::vector<std::string> arguments = {};
    /// Once kernels have run for this long on the CPU, only a sample of their blocks runs. 0 is never.
    Nanoseconds timeBudget = 30'000'000'000;
    /// A program that still runs after this long is ended. 0 is never.
    Nanoseconds timeLimit = 120'000'000'000;
    /// With --kernel, the file holds only a kernel, and these knobs of the add give the pipeline around it.
    /// The run then holds only what happens between cudaProfilerStart and cudaProfilerStop.
    KnobTexts pipeline = {};

    bool isKernelInPipeline() const { return !pipeline.empty(); }
    bool operator==(const SourceProgram&) const = default;
};

} // namespace warpline
