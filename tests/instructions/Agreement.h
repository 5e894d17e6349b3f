#pragma once

#include "tests/instructions/Probes.h"

namespace warpline::instructions {

/// Whether a result of Warpline's is the GPU's. They must have the same bits, except that an approximate
/// instruction has the PTX manual's error bound, and that NaNs whose bits PTX leaves open are all alike.
bool agrees(const Probe& probe, const ThreadInput& input, ptx::ValueType type, std::uint64_t ours,
            std::uint64_t gpus);

} // namespace warpline::instructions
