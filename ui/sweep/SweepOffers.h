#pragma once

#include "ui/state/SourceModel.h"

/// What the Sweep tab offers to vary, and with which values.
namespace warpline::ui {

std::string usualValuesOf(const Knob& knob);

/// Something of a person's program that a sweep can vary, with values to start from.
struct SourceSetting {
    std::string name;
    std::string values;
};

/// Lists the -D values that are set, and the other macros that the source leaves open. The arguments follow,
/// or else the knobs of a kernel's pipeline.
std::vector<SourceSetting> sourceSettingsOf(const SourceModel& source, const ExperimentModel& experiment);

} // namespace warpline::ui
