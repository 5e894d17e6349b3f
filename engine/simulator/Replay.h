#pragma once

#include "engine/run/Run.h"

#include <stop_token>

namespace warpline {

/// The Snapshots that a simulated run's order of work would give. The CPU repeats its kernels on one tile,
/// and each copy takes one row after another while they go on.
std::vector<Snapshot> replaySnapshots(const Run& run, const std::stop_token& stop = {});

/// What a run without a race leaves. Empty where the workload takes no snapshots.
std::vector<Snapshot> expectedSnapshots(const Run& run);

} // namespace warpline
