#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/gpu/Occupancy.h"

#include <optional>
#include <vector>

namespace warpline {

/// Only Nsight Compute knows the launch: the block's size and its dynamic shared memory.
struct CompiledKernel {
    /// The demangled name.
    std::string name;
    std::optional<ComputeCapability> capability;
    /// Its threads are 0 where the tool does not know them.
    BlockResources resources;
    Bytes spilled = 0;
    /// The shared memory that the SM was set up with for the launch.
    std::optional<Bytes> carveOut = {};

    bool operator==(const CompiledKernel&) const = default;
};

/// What a person pasted or opened. At least one list has something.
struct ToolOutput {
    std::vector<CompiledKernel> kernels;
    std::vector<DeviceProfile> devices;
};

/// Reads `ptxas -v`, `cuobjdump -res-usage`, the details that `ncu` prints and deviceQuery, in any mix.
/// Throws an Error that says what it looked for.
ToolOutput parseToolOutput(std::string_view text);

} // namespace warpline
