#pragma once

#include "engine/run/RemoteHost.h"

#include <optional>
#include <span>

/// Only Linux compiles and runs a person's own program. Elsewhere the build leaves out the recorder and this
/// folder's subfolders, and platform/remote-only stands in for them.
namespace warpline {

/// Serves as one of the child processes that run a person's program, if the arguments name one, and returns
/// its exit status. Call it before any thread or signal handler exists, and outside any try block.
std::optional<int> serveAsChild(std::span<char* const> arguments);

/// Returns WSL2, on a Windows that has it.
std::optional<RemoteHost> linuxSubsystem();

} // namespace warpline
