#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/script/Lets.h"
#include "engine/run/Experiment.h"

/// A script's top-level lets as knobs. Their values live in the script's text, and nowhere else.
namespace warpline {

/// The list is empty for a workload that is no script.
std::vector<script::TopLevelLet> letsOf(const Experiment& experiment);
/// The same, with the values of the formulas too, as far as the script can be parsed.
std::vector<script::TopLevelLet> letsOf(const Experiment& experiment, const DeviceProfile& device);
std::optional<script::TopLevelLet> findLet(const Experiment& experiment, std::string_view name);

/// These throw an Error if the script has no such let, or the text is no value for it.
Experiment withLet(const Experiment& experiment, std::string_view name, std::int64_t value);
Experiment withLet(const Experiment& experiment, std::string_view name, std::string_view value);
/// Throws an Error that lists the script's lets.
[[noreturn]] void failNoSuchLet(const Experiment& experiment, std::string_view name);

/// Where the let's slider stops, ascending. Its own value is among them.
std::vector<std::int64_t> stopsOf(const script::TopLevelLet& let);

} // namespace warpline
