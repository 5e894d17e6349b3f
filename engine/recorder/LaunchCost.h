#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"
#include "engine/ptx/Launch.h"

namespace warpline::recorder {

struct LaunchCost {
    /// What the simulator takes the launch's time from.
    ThreadCost cost;
    KernelLimit limit = KernelLimit::Launch;
};

/// Estimates what a launch costs on `device`, from what it did on the CPU. Its touches index `buffers`.
LaunchCost costOf(const ptx::LaunchResult& result, std::int64_t blocks, const BlockResources& block,
                  const Table<BufferId, Buffer>& buffers, const DeviceProfile& device);

} // namespace warpline::recorder
