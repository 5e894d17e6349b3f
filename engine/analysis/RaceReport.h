#pragma once

#include "engine/analysis/Analysis.h"
#include "engine/program/Races.h"
#include "engine/run/Run.h"

namespace warpline {

/// The finding "data-race", about the first of the races. `races` is not empty.
Finding raceFinding(const Run& run, const std::vector<Race>& races);

struct RaceFix {
    Experiment experiment;
    /// "make s[1] wait for an event"
    std::string change;
};

/// Of some usual changes that remove the first race, the one that the simulator finds fastest. Empty where
/// none is found.
std::optional<RaceFix> fixFor(const Run& run, const std::vector<Race>& races,
                              const std::stop_token& stop = {});

} // namespace warpline
