#pragma once

#include "engine/analysis/Result.h"

#include <nlohmann/json_fwd.hpp>

/// What the reports say of steps, ranges and operators, and of the changes from a baseline. Each text is
/// empty where there is nothing to say.
namespace warpline {

/// "7 steps, from the ranges “ProfilerStep#N”. The median takes 902 µs. …"
std::string describeSteps(const Trace& trace, const Steps& steps);

namespace text {

/// The entries on a capture's steps and its steady work.
std::string stepsReport(const Result& result);
/// The tables of ranges and operators, with their GPU time.
std::string rangesReport(const Result& result);
/// The kernels and copies, sorted by their change.
std::string changesReport(const Result& result, const Result& baseline);

} // namespace text

namespace json {

/// Adds `steps` and `steady` for a capture.
void addSteps(const Result& result, nlohmann::ordered_json& object);
/// Adds `by_range_group` and `by_operator`.
void addRangeTotals(const Result& result, nlohmann::ordered_json& object);
/// Adds `comparison`.
void addComparison(const Result& result, const Result& baseline, nlohmann::ordered_json& object);

} // namespace json
} // namespace warpline
