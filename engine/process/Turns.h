#pragma once

#include "engine/base/Progress.h"

#include <mutex>
#include <thread>

namespace warpline {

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
