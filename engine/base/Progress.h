#pragma once

#include "engine/base/Error.h"

#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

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

/// Reports one step of longer work. Returns a callback for that step, which passes on only its waiting.
inline ProgressCallback reportStep(const ProgressCallback& progress, const Progress& step)
{
    progress(step);
    return [progress, step, wasWaiting = false](const Progress& inner) mutable {
        if (inner.isWaiting)
            progress({step.fraction, inner.stage, true});
        else if (wasWaiting)
            progress(step);
        wasWaiting = inner.isWaiting;
    };
}

inline void throwIfStopped(const std::stop_token& stop)
{
    if (stop.stop_requested())
        throw Error(ErrorKind::Cancelled, "Cancelled.");
}

/// Throws a cancellation if a stop is requested while it waits.
inline std::unique_lock<std::mutex> lockUnlessStopped(std::mutex& mutex, const std::stop_token& stop)
{
    std::unique_lock lock(mutex, std::defer_lock);
    while (!lock.try_lock()) {
        throwIfStopped(stop);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return lock;
}

} // namespace warpline
