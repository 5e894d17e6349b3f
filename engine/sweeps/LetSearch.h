#pragma once

#include "engine/run/Backend.h"

namespace warpline {

struct SearchVariant {
    Experiment experiment;
    /// The simulator's total.
    Nanoseconds time = 0;
    /// For a script, the searched lets with this variant's values.
    KnobTexts settings = {};
};

/// Simulates the script at other values of its lets. It keeps only variants that do the same work and, unless
/// the script has a race already, have none. The script itself comes first, and then those with the fewest
/// changes. Throws an Error if the script cannot run, or if every let changes its work.
std::vector<SearchVariant> searchLets(const Experiment& script, const DeviceProfile& model,
                                      const std::stop_token& stop, const ProgressCallback& progress);

} // namespace warpline
