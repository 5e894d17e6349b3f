#pragma once

#include "engine/analysis/Analysis.h"

// The findings that come from the Execution of a person's own program.
namespace warpline {

/// "The program exited with status 0." For any other ending, it says what happened and where.
std::string describeEnding(const Run& run);

/// These say that the program is wrong, or was not checked: a bad ending, accesses out of bounds, and
/// sampling.
std::vector<Finding> faultFindings(const Run& run);

/// Names the lines that waste what bounds their kernel, where the kernel matters to the run.
std::vector<Finding> lineFindings(const Run& run, const Analysis& analysis);

} // namespace warpline
