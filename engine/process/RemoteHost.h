#pragma once

#include "engine/process/Spawn.h"
#include "engine/run/RemoteHost.h"

namespace warpline {

/// Set for the copy of Warpline that ssh starts to ask the user something.
constexpr const char* sshPromptVariable = "WARPLINE_ASKS_FOR_SSH";

/// A line on standard error, once ssh has logged in and the launcher is about to start.
constexpr const char* launchMark = "warpline: launching";

/// The command of ssh or of WSL2 that starts the worker. WARPLINE_SSH may hold other words in place of "ssh".
/// Throws an Error for a name that could be taken for an option or for shell code.
Command sshCommandFor(const RemoteHost& remote);

} // namespace warpline
