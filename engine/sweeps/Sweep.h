#pragma once

#include "engine/analysis/Result.h"
#include "engine/run/Backend.h"

namespace warpline {

struct SweepAxis {
    const Knob* knob;
    std::vector<KnobValue> values;
};

/// `values` are separated by commas, or by semicolons where a value has commas of its own.
SweepAxis parseAxis(const Knob& knob, std::string_view values);

/// Each experiment at each of the axis's values, which change slowest.
std::vector<Experiment> expand(const std::vector<Experiment>& experiments, const SweepAxis& axis);

/// A handful of values across the knob's range. Managed memory is left for the user to ask for.
std::vector<KnobValue> sweepValues(const Knob& knob);

struct SweepPlan {
    Request base;
    /// One or two. The first changes fastest.
    std::vector<SweepAxis> axes;

    /// Throws an Error where the plan cannot be run.
    std::vector<Experiment> experiments() const;
};

struct SweepPoint {
    Experiment experiment;
    /// Null where the point failed.
    ResultPtr result;
    std::string error = {};
    /// In a sweep of a person's program or of a script's lets, the varied names with this point's values.
    KnobTexts settings = {};

    bool isOfOwnProgram() const;
};

/// Whether the run failed its verification, or a person's program exited with a failure.
bool hasWrongResult(const Run& run);

/// A copy with only what a sweep's table, CSV and chart show. A whole point can take megabytes, since it has
/// the trace and the Program.
SweepPoint figuresOf(const SweepPoint& point);

using PointCallback = std::function<void(SweepPoint)>;

/// Hands over each point as it is done, so that a cancelled sweep keeps what it has. A point that fails is
/// recorded, and the sweep goes on.
void runSweep(Backend& backend, const SweepPlan& plan, const std::stop_token& stop,
              const ProgressCallback& progress, const PointCallback& onPoint);

/// Searches layouts, chunks, streams and block sizes, or a script's lets, in the simulator. On a real GPU it
/// then runs the leaders. The base is among the results, and the fastest comes first.
std::vector<SweepPoint> findBest(Backend& backend, const Request& base,
                                 const std::optional<DeviceProfile>& calibrated, const std::stop_token& stop,
                                 const ProgressCallback& progress);

/// Whether findBest() has anything to vary.
bool canSearch(const Experiment& experiment);
/// The list is empty for a script, whose points have `settings` instead.
std::vector<const Knob*> searchedKnobs(const Experiment& experiment);

/// The experiment with the --work that makes its kernels, run alone, as long as the busiest copy engine's
/// copies. It takes a few short runs on the request's device.
Experiment balanceStages(Backend& backend, const Request& request, const std::stop_token& stop,
                         const ProgressCallback& progress);

bool canBalance(const Experiment& experiment);

} // namespace warpline
