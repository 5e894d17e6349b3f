#pragma once

#include "engine/analysis/Analysis.h"
#include "engine/analysis/PredictionBasis.h"
#include "engine/program/Races.h"
#include "engine/run/Run.h"
#include "engine/run/Slice.h"

#include <stop_token>

namespace warpline {

struct RangeTotals;
struct Steps;

/// A change of knobs that the simulator expects to help.
struct Suggestion {
    Experiment experiment;
    /// "memory pinned"
    std::string change;
    /// The predicted time now over the predicted time then.
    double speedUp = 1;
    /// It makes the result right, whatever that costs.
    bool isFix = false;
};

/// The bytes that the threads ask for, over the kernels' time.
struct Bandwidth {
    GBps rate = 0;
    GBps peak = 0;
    bool usesSharedMemory = false;

    double share() const { return rate / peak; }
};

/// A Run with everything that is worked out from it.
struct Result {
    RunPtr run;
    Analysis analysis;
    /// There is one entry for each finding.
    std::vector<std::optional<Suggestion>> suggestions;
    /// What the simulator expected of a measured run.
    std::optional<Nanoseconds> predictedTime;
    /// For a measured run of a person's own program, also the span of the GPU's work and the totals.
    std::optional<Nanoseconds> predictedSpan;
    Totals predictedTotals;
    std::optional<Nanoseconds> textbookTime;
    PredictionBasis predictionBasis = PredictionBasis::Nominal;
    /// It lacks each block's record, which blocksOf() gives.
    std::optional<BlockTrace> blocks;
    /// Only a workload of the kernel lab has one.
    std::optional<Bandwidth> bandwidth;
    /// The summary of the whole trace, even when a part is in focus.
    Summary whole;

    struct Part {
        Focus focus;
        Interval extent;
    };
    /// If a part is in focus, `analysis` covers only that part, except for the operations' and the host's
    /// waits.
    std::optional<Part> part;
    std::vector<Race> races;
    /// The launches that could not be checked for races.
    std::vector<CallId> unchecked;
    /// The steps of the whole trace, even when a part is in focus. It is null unless the run is a capture.
    std::shared_ptr<const Steps> steps;
    /// If a part is in focus, these are of its slice. It is null where there are no ranges.
    std::shared_ptr<const RangeTotals> rangeTotals;
};

using ResultPtr = std::shared_ptr<const Result>;

/// `model` is the profile to predict with. Null takes the Run's calibration, or else its device.
ResultPtr analyzeRun(RunPtr run, const DeviceProfile* model = nullptr, const std::stop_token& stop = {});

/// Returns nothing for a workload outside the kernel lab.
std::optional<Bandwidth> bandwidthOf(const Run& run, const Summary& summary);

/// A measured run's instrumented launch, or the simulator's picture of a simulated one.
std::optional<BlockTrace> blocksOf(const Run& run, bool withRecords = true);

/// The same run, with its figures and findings limited to a part.
ResultPtr focused(const Result& result, const Focus& focus, const std::stop_token& stop = {});

/// Makes a capture's part in focus into a run of its own, which begins at 0.
RunPtr partAsRun(const Result& result);

} // namespace warpline
