#pragma once

#include "ui/state/SourceModel.h"

/// What the Sweep view offers to vary, and with which values.
namespace warpline::ui {

struct SweepOffer {
    /// The name that --vary takes.
    std::string name;
    std::string label;
    std::string values;
};

/// Lists a script's lets, or a program's macros and arguments, or the knobs that can have an effect. The one
/// to start from comes first.
std::vector<SweepOffer> sweepOffersOf(const SourceModel& source, const ExperimentModel& experiment);

} // namespace warpline::ui
