#pragma once

#include "engine/base/Units.h"

#include <chrono>

namespace warpline::cuda {

inline Nanoseconds hostClock()
{
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace warpline::cuda
