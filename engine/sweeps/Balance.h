#pragma once

#include "engine/run/Backend.h"

namespace warpline {

/// The experiment with the --work that makes its kernels, run alone, as long as the busiest copy engine's
/// copies. It takes a few short runs on the request's device.
Experiment balanceStages(Backend& backend, const Request& request, const std::stop_token& stop,
                         const ProgressCallback& progress);

bool canBalance(const Experiment& experiment);

} // namespace warpline
