#pragma once

#include "engine/analysis/Causes.h"
#include "engine/analysis/CriticalPath.h"
#include "engine/analysis/Summary.h"
#include "engine/analysis/Totals.h"

#include <stop_token>

namespace warpline {

/// Knob names and values that might help. Those that do not fit an experiment are passed over.
using Remedy = std::vector<std::pair<std::string, std::string>>;

inline constexpr std::array findingIds{"data-race",   "cold-start",   "pageable-memory", "default-stream",
                                       "host-sync",   "issue-order",  "one-stream",      "no-overlap",
                                       "tiny-chunks", "page-faults",  "low-occupancy",   "small-grid",
                                       "link-bound",  "kernel-bound", "one-copy-engine", "idle-gpu"};

struct Finding {
    std::string id;
    /// Something to mend, rather than a fact about what sets the pace.
    bool isWarning = true;
    std::string title;
    /// The evidence, in figures.
    std::string text;
    std::vector<OpId> operations;
    std::vector<Remedy> remedies;
    /// What to change in one's own program. It ends the text in a capture, which has no knobs to try.
    std::string_view advice = {};
};

/// All that is worked out from a Trace, in the same way for every source.
struct Analysis {
    Summary summary;
    std::optional<KernelOccupancy> occupancy;
    Table<OpId, Wait> waits;
    CriticalPath criticalPath;
    /// Warnings first.
    std::vector<Finding> findings;
    Totals totals;
};

Analysis analyze(const Trace& trace, const std::stop_token& stop = {});

} // namespace warpline
