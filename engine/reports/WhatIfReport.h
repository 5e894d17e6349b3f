#pragma once

#include "engine/analysis/Result.h"
#include "engine/analysis/whatif/WhatIf.h"

#include <nlohmann/json_fwd.hpp>

namespace warpline {

namespace text {
/// The figures, the recorded and the predicted timeline on one scale, and the caveats. `result` is the run or
/// the part that was replayed.
std::string whatIfReport(const Result& result, const WhatIf& whatIf);
} // namespace text

namespace json {
/// The object `what_if`. A refused one has no predicted figures.
nlohmann::ordered_json whatIfOf(const WhatIf& whatIf);
} // namespace json

} // namespace warpline
