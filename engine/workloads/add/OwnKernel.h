#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/run/Run.h"

/// Puts a person's own kernel in the place of addPlain.
namespace warpline::own_kernel {

constexpr std::string_view signature = "(const float* a, const float* b, float* c, long long n, int work)";

struct Declaration {
    std::string name;
    bool hasCLinkage = false;
    /// It is static or a template, so another file cannot launch it.
    bool isPrivateToFile = false;
};

/// Finds the one kernel that has five parameters, or among several the one named addPlain. Throws an Error
/// that says what is wanted. Only the linker checks the parameters' types.
Declaration findIn(std::string_view source);

/// Lists what -D must add, so that a copy of kernels/Add.cu compiles, and a file's own main() does not run.
std::vector<std::string> definesFor(std::string_view source);

/// Throws an Error for knobs that cannot apply to a kernel of one's own.
void requireApplicable(const Experiment& pipeline);

/// Writes the host code, which runs the pipeline once between cudaProfilerStart and cudaProfilerStop and
/// compares its result with the one-chunk serial run's. It undefines the macros of `defines`.
std::string hostSource(const Experiment& pipeline, const DeviceProfile& device, const Declaration& kernel,
                       const std::vector<std::string>& defines);

/// Removes that comparison's line from the program's output. Returns nothing where there is none.
std::optional<Verification> takeVerdict(std::string& output);

/// Gives the run's copies and launches the labels and chunks that they have in the built-in pipeline.
void labelChunks(Run& run, const Experiment& pipeline);

} // namespace warpline::own_kernel
