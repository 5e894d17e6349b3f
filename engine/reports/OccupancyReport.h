#pragma once

#include "engine/gpu/Arithmetic.h"
#include "engine/gpu/CompilerOutput.h"

#include <nlohmann/json_fwd.hpp>

namespace warpline {

/// A question, perhaps about one of the user's own kernels.
struct NamedQuestion {
    std::string kernel;
    LaunchQuestion question;
    Bytes spilled = 0;
    /// Its position among the kernels in the compiler's output, from 1.
    std::int64_t number = 1;
};

/// "compute capability 8.6", or a made-up SM with its limits.
std::string describeSm(const LaunchQuestion& question);
/// What cudaOccupancyMaxPotentialBlockSize would say, as a sentence.
std::string describeSuggestion(const LaunchQuestion& question);

namespace json {

nlohmann::ordered_json occupancyOf(const LaunchQuestion& question);
/// The first question's fields, and with named ones all of them under "kernels".
std::string occupancyReport(const std::vector<NamedQuestion>& questions);

} // namespace json

namespace text {

/// One question in full, or a line for each of several.
std::string occupancyReport(const std::vector<NamedQuestion>& questions);

} // namespace text
} // namespace warpline
