#pragma once

#include "engine/analysis/Analysis.h"
#include "engine/program/Races.h"
#include "engine/run/Run.h"

namespace warpline {

/// The finding "data-race", about the first of the races. `races` is not empty.
Finding raceFinding(const Run& run, const std::vector<Race>& races);

} // namespace warpline
