#pragma once

#include "engine/analysis/Breakdown.h"
#include "engine/analysis/CriticalPath.h"
#include "engine/analysis/Finding.h"
#include "engine/analysis/Prerequisites.h"
#include "engine/analysis/Summary.h"
#include "engine/analysis/Totals.h"
#include "engine/run/Run.h"

#include <span>
#include <stop_token>

namespace warpline {

/// All that is worked out from a Trace, in the same way for every source.
struct Analysis {
    Summary summary;
    std::optional<KernelOccupancy> occupancy;
    Table<OpId, Wait> waits;
    Table<HostCallId, HostWait> hostWaits;
    CriticalPath criticalPath;
    /// In a Result, what makes a program wrong comes first, and the rest follow by their gains.
    std::vector<Finding> findings;
    Totals totals;
    Breakdown breakdown;
    IdleTotals idle;
    /// The span less the pauses that set-up makes. A whole program's gains are shares of this.
    Nanoseconds workingTime = 0;
    /// Short paragraphs to show once, under the findings: what the gains assume, why there are no
    /// predictions, and how to capture what the file lacks.
    std::vector<std::string> caveats;
};

Analysis analyze(const Trace& trace, const std::stop_token& stop = {});
/// Also knows the order within the run's graphs, which only its Program has.
Analysis analyze(const Run& run, const std::stop_token& stop = {});

/// Analyses a slice of the run's trace.
Analysis analyzePart(const Trace& part, const Run& run, const std::stop_token& stop);

} // namespace warpline
