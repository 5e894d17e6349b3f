#pragma once

#include "engine/run/Run.h"

namespace warpline {

/// One operation, as Warpline timed it and as nsys did.
struct Twin {
    /// This is `none` in a run without bars.
    OpId own;
    /// An operation of the aligned trace.
    OpId theirs;
};

/// Medians over the twins of one kind. Errors are absolute values, with nsys as the truth.
struct KindError {
    OpKind kind;
    std::int64_t count;
    Nanoseconds nsysDuration;
    Nanoseconds durationError;
    double relativeError;
    /// Warpline's duration less nsys's.
    Nanoseconds bias;
    Nanoseconds startError;
};

/// A graph's nodes share one call, so they join as one.
struct GraphTwin {
    std::int64_t operations = 0;
    /// From the first node's start to the last one's end. Warpline's is 0 without bars.
    Nanoseconds ownSpan = 0;
    Nanoseconds nsysSpan = 0;
};

struct Unmatched {
    std::string label;
    std::string reason;
};

/// A run joined to the capture that holds it.
struct Correlation {
    RunPtr run;
    /// The capture's record of the repeat that gave the bars, on the run's clock and with its labels.
    RunPtr aligned;
    /// "repeat 5 traced"
    std::string repeat;
    /// The capture file's time at the run's 0.
    Nanoseconds clock = 0;
    std::vector<Twin> twins;
    std::optional<GraphTwin> graph;
    std::vector<Unmatched> unmatched;
    /// Operations of that repeat that only nsys has, such as migrations.
    std::int64_t onlyInNsys = 0;
    /// Empty unless Warpline timed the bars itself.
    std::vector<KindError> errors;

    std::int64_t matched() const { return std::ssize(twins) + (graph ? graph->operations : 0); }
};

/// Whether the capture has this run's NVTX range.
bool holdsRun(const Run& capture, const Run& run);

/// Joins by the range "op INDEX LABEL", the call inside it, and that call's correlation id. Throws an Error
/// that says why where the capture is not of this run.
Correlation correlate(const RunPtr& run, const Run& capture);

/// Gives nsys's bars to a run that was made with --timing none.
RunPtr withBarsFromNsys(const Correlation& correlation);

} // namespace warpline
