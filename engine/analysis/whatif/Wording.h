#pragma once

#include "engine/analysis/whatif/Change.h"
#include "engine/analysis/whatif/Steps.h"

namespace warpline::whatif {

/// One sentence on what the change did, which touched this many operations or calls.
std::string effectOf(const Change& change, std::int64_t touched, const Model& model);

std::vector<std::string> caveatsOf(const std::vector<Change>& changes, const Model& model);

} // namespace warpline::whatif
