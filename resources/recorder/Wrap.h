#pragma once

#include "Call.h"

#include <atomic>

/// The linker's --wrap sends the program's calls of a function to the one that this begins, and gives the
/// system's own as __real_NAME. engine/recorder/LayerBuild.cpp lists them.
#define WRAP(Result, name, ...)                                                                              \
    extern "C" Result __real_##name(__VA_ARGS__);                                                            \
    extern "C" Result __wrap_##name(__VA_ARGS__)

namespace warpline::layer {

inline std::atomic<bool> hasThreads = false;

} // namespace warpline::layer
