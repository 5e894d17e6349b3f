#pragma once

#include "engine/base/Units.h"

#include <string>

namespace warpline {

/// A host that begins so is WSL2 on this machine. The name of a distribution may follow.
constexpr std::string_view wslScheme = "wsl://";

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

    bool isWsl() const { return host.starts_with(wslScheme); }
    bool operator==(const RemoteHost&) const = default;
};

} // namespace warpline
