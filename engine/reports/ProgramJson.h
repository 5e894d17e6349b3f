#pragma once

#include "engine/analysis/Result.h"

#include <nlohmann/json_fwd.hpp>

// The fields that --json adds for a person's own program.
namespace warpline::json {

/// Adds `file`, where it is known, and `line`.
void addLocation(const Run& run, SourceLocation location, nlohmann::ordered_json& object);

/// Adds how the program was started, what it printed and how it ended.
void addProgram(const Run& run, nlohmann::ordered_json& object);

/// Adds each kernel's counts to its entry in `byKernel`, which has one for each of the kernels' totals.
void addKernelCounts(const Result& result, nlohmann::ordered_json& byKernel);

} // namespace warpline::json
