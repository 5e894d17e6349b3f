#pragma once

#include "engine/analysis/CriticalPath.h"
#include "engine/analysis/Prerequisites.h"
#include "engine/analysis/Summary.h"
#include "engine/analysis/Totals.h"
#include "engine/run/Run.h"

#include <span>
#include <stop_token>

namespace warpline {

struct Finding {
    std::string id;
    /// A warning is something to mend. A note only says what sets the pace.
    bool isWarning = true;
    std::string title;
    /// The evidence, in figures.
    std::string text;
    std::vector<OpId> operations;
    /// Changes of knobs that might help. Those that do not fit an experiment are skipped.
    std::vector<KnobTexts> remedies;
    /// What to change in one's own program. It ends the text of a run that has no knobs to try.
    std::string_view advice = {};
    /// The lines of a person's own program that it is about, the most important first.
    std::vector<SourceLocation> locations = {};
};

/// All that is worked out from a Trace, in the same way for every source.
struct Analysis {
    Summary summary;
    std::optional<KernelOccupancy> occupancy;
    Table<OpId, Wait> waits;
    Table<HostCallId, HostWait> hostWaits;
    CriticalPath criticalPath;
    /// Warnings come first.
    std::vector<Finding> findings;
    Totals totals;
};

Analysis analyze(const Trace& trace, const std::stop_token& stop = {});
/// Also knows the order within the run's graphs, which only its Program has.
Analysis analyze(const Run& run, const std::stop_token& stop = {});

/// Analyses a slice of the run's trace.
Analysis analyzePart(const Trace& part, const Run& run, const std::stop_token& stop);

/// The last step of analyze(): it applies the table of rules in Findings.cpp. `source` is the run of a
/// person's own program that the trace is of, or null.
void addFindings(const Trace& trace, const Run* source, const Prerequisites& prerequisites,
                 Analysis& analysis, const std::stop_token& stop);

constexpr std::string_view raceFindingId = "data-race";
constexpr std::string_view uncheckedFindingId = "unchecked-launches";
constexpr std::string_view outOfBoundsFindingId = "out-of-bounds";
constexpr std::string_view kernelFailureFindingId = "kernel-failure";
constexpr std::string_view endingFindingId = "bad-ending";
constexpr std::string_view sampledFindingId = "sampled-blocks";
/// Every id that a Finding can have.
extern const std::span<const std::string_view> findingIds;

} // namespace warpline
