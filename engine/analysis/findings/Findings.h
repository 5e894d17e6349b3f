#pragma once

#include "engine/analysis/Analysis.h"

namespace warpline {

/// The last step of analyze(): it applies the table of rules in Findings.cpp, and sets the working time.
/// `source` is the run of a person's own program that the trace is of, or null.
void addFindings(const Trace& trace, const Run* source, const Prerequisites& prerequisites,
                 const std::vector<Pause>& pauses, Analysis& analysis, const std::stop_token& stop);

} // namespace warpline
