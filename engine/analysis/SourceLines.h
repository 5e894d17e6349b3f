#pragma once

#include "engine/analysis/Totals.h"
#include "engine/run/Execution.h"
#include "engine/run/Run.h"

// Ties the things of a run to the lines of a person's own program.
namespace warpline {

/// Returns the name, without its folder, of the location's file. It is empty where there is no such file.
std::string fileNameOf(const Execution& execution, SourceLocation location);

/// Returns "line 7", or "line 7 of add.cuh" for a program of several files. It is empty for line 0.
std::string describeLocation(const Run& run, SourceLocation location);

/// Returns " (line 7)", to follow a name. It is empty for line 0.
std::string locationNote(const Run& run, SourceLocation location);

/// Returns line 0 for a call that the Program lacks.
SourceLocation locationOf(const Run& run, CallId call);

/// Returns the times of a kernel's bars, or null where it has none.
const Total* totalOf(const Totals& totals, const KernelCounts& kernel);

/// Says whether only some blocks of the run's kernels ran on the CPU.
bool isSampled(const Run& run);

/// Every view and report of a sampled run says this.
constexpr std::string_view sampledWarning =
    "Only a sample of the blocks ran, so the program's results and its races are unchecked.";

} // namespace warpline
