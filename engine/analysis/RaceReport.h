#pragma once

#include "engine/analysis/Analysis.h"
#include "engine/program/Races.h"
#include "engine/run/Run.h"

namespace warpline {

constexpr std::string_view raceFindingId = "data-race";

/// The one finding that comes from the Program and not from the Trace. It describes the first of the races.
Finding raceFinding(const Run& run, const std::vector<Race>& races);

} // namespace warpline
