#pragma once

#include "engine/base/Error.h"

#include <functional>
#include <stop_token>
#include <string>
#include <utility>

namespace warpline {

struct Progress {
    double fraction = 0; ///< 0 to 1
    std::string stage;
    /// The work has yet to start, as in a cluster's queue.
    bool isWaiting = false;
};

/// Called on the thread that does the work.
using ProgressCallback = std::function<void(const Progress&)>;

inline void ignoreProgress(const Progress& /*progress*/) {}

/// Reports one step of longer work. The step's own progress goes to the result, which lets only a wait show.
inline ProgressCallback reportStep(const ProgressCallback& progress, const Progress& step)
{
    progress(step);
    return [progress, step, waited = false](const Progress& inner) mutable {
        if (std::exchange(waited, inner.isWaiting) || inner.isWaiting)
            progress(inner.isWaiting ? Progress{step.fraction, inner.stage, true} : step);
    };
}

inline void throwIfStopped(const std::stop_token& stop)
{
    if (stop.stop_requested())
        throw Error(ErrorKind::Cancelled, "Cancelled.");
}

} // namespace warpline
