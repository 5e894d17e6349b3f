#pragma once

#include "engine/base/Units.h"
#include "engine/process/Spawn.h"

namespace warpline {

/// Where a remote worker runs, as a person typed it.
struct RemoteHost {
    /// As ssh takes it: a name of its configuration, user@host, or ssh://user@host:port.
    std::string host;
    /// Words to put before the program, such as "srun --gres=gpu:1". They are split as a shell would, and
    /// never expanded.
    std::string launcher = {};
    std::string program = "warpline";
    /// The worker then leaves, and the next run starts another. 0 keeps it.
    Nanoseconds idle = 300 * second;

    bool operator==(const RemoteHost&) const = default;
};

/// Set for the copy of Warpline that ssh starts to ask the user something.
constexpr const char* askingVariable = "WARPLINE_ASKS_FOR_SSH";

/// A line on standard error, once ssh has logged in and the launcher is about to start.
constexpr const char* launchMark = "warpline: launching";

/// The ssh command that starts the worker. WARPLINE_SSH may hold other words in place of "ssh". Throws an
/// Error for a name that could be taken for an option or for shell code.
Command sshCommandFor(const RemoteHost& remote);

} // namespace warpline
