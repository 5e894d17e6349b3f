#pragma once

#include "engine/gpu/CompilerOutput.h"

namespace warpline {

/// Reads the launches in the details page that Nsight Compute prints, as text or with --csv. Equal launches
/// give one kernel. The lines are those of tidyLines().
std::vector<CompiledKernel> kernelsInNcuDetails(const std::vector<std::string>& lines);

} // namespace warpline
