#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/gpu/Occupancy.h"

#include <optional>
#include <vector>

namespace warpline {

/// Neither tool knows the block's size or its dynamic shared memory.
struct CompiledKernel {
    /// The demangled name.
    std::string name;
    std::optional<ComputeCapability> capability;
    /// Its threads are 0.
    BlockResources resources;
    Bytes spilled = 0;

    bool operator==(const CompiledKernel&) const = default;
};

/// What a person pasted or opened. At least one list has something.
struct ToolOutput {
    std::vector<CompiledKernel> kernels;
    std::vector<DeviceProfile> devices;
};

/// Reads `ptxas -v`, `cuobjdump -res-usage` and deviceQuery, in any mix. Throws an Error that says what it
/// looked for.
ToolOutput parseToolOutput(std::string_view text);

} // namespace warpline
