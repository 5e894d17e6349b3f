#pragma once

#include "engine/gpu/Architecture.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace warpline {

/// What one block asks of an SM.
struct BlockResources {
    int threads = 0;
    int registersPerThread = 0;
    Bytes shared = 0; ///< Static and dynamic together.
    int barriers = 0;
    bool operator==(const BlockResources&) const = default;
};

enum class Limiter { Warps, Registers, Shared, Blocks, Barriers };

constexpr std::size_t limiterCount = 5;

/// What a program can ask for about shared memory.
struct SharedSetup {
    /// This is rounded up to a size that the SM has and that fits one block. The default is the largest.
    std::optional<Bytes> carveOut = {};
    bool optsIn = true;

    bool operator==(const SharedSetup&) const = default;
};

struct Occupancy {
    int blocksPerSm = 0; ///< 0 where the kernel cannot launch.
    int warpsPerBlock = 0;
    int warpSlots = 0;
    std::vector<Limiter> limiters; ///< Every resource that allows no further block.
    std::string refusal;           ///< Why the kernel cannot launch.

    /// The blocks that each resource alone allows, by Limiter. Empty where it allows any number.
    std::array<std::optional<int>, limiterCount> allowed{};
    /// These include rounding and the driver's share.
    int registersPerBlock = 0;
    Bytes sharedPerBlock = 0;
    Bytes carveOut = 0;

    int warpsPerSm() const { return blocksPerSm * warpsPerBlock; }
    double share() const { return ratio(warpsPerSm(), warpSlots); }
};

/// Theoretical occupancy. `block.threads` is at least 1.
Occupancy computeOccupancy(const Architecture& architecture, const BlockResources& block,
                           const SharedSetup& setup = {});

/// The name in JSON.
std::string_view nameOf(Limiter limiter);
/// "8 blocks × 8 warps = 64 of 64, limited by warps"
std::string describe(const Occupancy& occupancy);

} // namespace warpline
