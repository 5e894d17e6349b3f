#pragma once

#include "engine/process/sandbox/Sandbox.h"

namespace warpline::sandbox {

/// How a sandbox ended.
struct SandboxEnd {
    int status = 0;
    std::string output;
    /// It is set where the sandbox was killed at a limit. It then has only the ending and its message.
    std::optional<Execution> stopped;
};

/// Runs a sandbox's command, and holds all its processes together to the limits, from outside.
SandboxEnd runWithin(const Limits& limits, const Command& command, const std::stop_token& stop);

} // namespace warpline::sandbox
