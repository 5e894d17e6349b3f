#pragma once

#include "engine/base/Units.h"

namespace warpline::sandbox {

/// What all the descendants of a process use.
struct TreeUsage {
    /// It leaves out those that have ended.
    int processes = 0;
    Bytes memory = 0;
    /// It includes the children that they have waited for.
    Nanoseconds processorTime = 0;
};

TreeUsage usageOfTree(int rootPid);

} // namespace warpline::sandbox
