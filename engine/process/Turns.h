#pragma once

#include "engine/base/Progress.h"

#include <mutex>
#include <thread>

namespace warpline {

/// Waits for the mutex, and throws once stopped.
inline std::unique_lock<std::mutex> awaitTurn(std::mutex& mutex, const std::stop_token& stop)
{
    std::unique_lock turn(mutex, std::defer_lock);
    while (!turn.try_lock()) {
        throwIfStopped(stop);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return turn;
}

} // namespace warpline
