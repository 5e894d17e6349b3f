#pragma once

#include "engine/process/source/Build.h"

namespace warpline::measured {

/// Builds the program for the GPU, with whichever of the toolkit's libraries it uses.
Build buildForGpu(const Nvcc& nvcc, const SourceProgram& source, ComputeCapability capability,
                  const std::stop_token& stop, const ProgressCallback& progress);

/// Builds resources/injection. Throws an Error that says what to do where the toolkit has no CUPTI.
Build buildInjection(const Nvcc& nvcc, const std::stop_token& stop);

/// The LD_LIBRARY_PATH with which both find the toolkit's libraries.
std::string libraryPathFor(const Nvcc& nvcc);

} // namespace warpline::measured
