#pragma once

#include "engine/analysis/Result.h"

#include <nlohmann/json_fwd.hpp>

// Where the time goes, the critical path and the findings, for people and in JSON.
namespace warpline {

namespace text {

/// The entries for the breakdown, the idle time and the critical path.
std::string timeReport(const Analysis& analysis);
/// The idle time by cause and by range, each with its longest pause. It is empty where there is next to none.
std::string idleTables(const Analysis& analysis);
/// Each finding with its gain, and then the caveats.
std::string findingsReport(const Result& result);

} // namespace text

namespace json {

/// Adds the breakdown, the idle totals and the critical path.
void addTime(const Analysis& analysis, nlohmann::ordered_json& object);
/// Adds a finding's changes and gain to its entry.
void addGain(const Finding& finding, nlohmann::ordered_json& entry);

} // namespace json

} // namespace warpline
