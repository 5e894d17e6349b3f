#pragma once

#include "engine/analysis/Result.h"

// Tries other knobs in the simulator.
namespace warpline {

/// The knobs build the Program that the run's own device would get, and `model` gives the speeds. Returns
/// nothing where the knobs cannot run on the device.
std::optional<Nanoseconds> tryPredict(const Experiment& experiment, const Run& run,
                                      const DeviceProfile& model, const std::stop_token& stop);

/// Gives each finding of a run of knobs its best remedy and that remedy's gain, and sorts the findings.
/// `timeNow` is the simulator's total for the run.
void addSuggestions(Result& result, Nanoseconds timeNow, const DeviceProfile& model,
                    const std::stop_token& stop);

} // namespace warpline
