#pragma once

#include "engine/workloads/Workloads.h"

#include <CLI/CLI.hpp>

/// The flags that the real command line and a pasted one share. If a flag is repeated, the last one counts.
namespace warpline {

/// Parsing appends each knob that was given to `texts`.
void addKnobFlags(CLI::App& command, KnobTexts& texts);
void addDeviceFlag(CLI::App& command, std::optional<std::string>& device);

} // namespace warpline
