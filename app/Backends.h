#pragma once

#include "app/Options.h"
#include "engine/run/Backend.h"

namespace warpline::app {

/// Empty without --remote.
std::optional<RemoteHost> remoteHostOf(const RemoteOptions& options);

/// This machine, or a remote one that has answered.
std::unique_ptr<Backend> backendFor(const RemoteOptions& options);

} // namespace warpline::app
