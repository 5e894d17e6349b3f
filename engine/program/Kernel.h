#pragma once

#include "engine/base/Units.h"

#include <compare>
#include <vector>

namespace warpline {

/// A pointer parameter's argument is the range that the launch reads or writes through it. Sessions store the
/// numbers, so add only at the end.
enum class ParameterType : std::uint8_t { Read, Written, ReadWritten, Int, LongLong };

constexpr bool isPointer(ParameterType type)
{
    return type != ParameterType::Int && type != ParameterType::LongLong;
}

/// What the mean block of a launch costs, as estimated from what its code did on the CPU. Cycles are the
/// SMs'.
struct BlockCost {
    /// The block's life if it never has to queue for anything.
    double latencyCycles = 0;
    /// For this long it takes its SM's issue slots, or the busiest of its arithmetic pipes.
    double arithmeticCycles = 0;
    /// For this long it takes its SM's L1 cache and shared memory.
    double loadStoreCycles = 0;
    /// For this long it takes the whole L2 cache.
    double cacheCycles = 0;
    /// For this long it takes what the launch's blocks use in turn, such as the address of an atomic.
    double serialCycles = 0;
    /// The bytes that it moves to and from its SM, and those of them that miss the L2 cache.
    double cacheBytes = 0;
    double memoryBytes = 0;
    /// The launch as a whole lasts this much longer than its mean blocks would.
    double tailCycles = 0;

    auto operator<=>(const BlockCost&) const = default;
};

/// What one thread does, beyond moving the launch's ranges once.
struct ThreadCost {
    double instructions = 0;
    /// The longest chain of multiply-adds that each need the one before.
    double dependentSteps = 0;
    /// The width of one load or store. 0 for a kernel whose memory traffic does not count.
    Bytes accessWidth = 0;
    /// Time that passes whatever else the GPU does.
    Nanoseconds fixedTime = 0;
    /// Counts the loads that each wait for the one before, as in the iterations of a loop.
    double memoryRounds = 1;
    /// Bytes that device memory moves for each thread, where that is not its share of the ranges.
    std::optional<double> memoryBytes = {};
    /// From 0 to 1: how far each lane works in cache lines of its own, which push one another out half used.
    double scattering = 0;
    /// Counts a warp's passes through the banks of shared memory.
    double sharedPasses = 0;
    /// Above 0, each block launches a grid of this many such blocks, and the other figures are of their
    /// threads.
    std::int64_t childBlocks = 0;
    /// A person's own kernel has this in place of all the other figures.
    std::optional<BlockCost> block = {};

    auto operator<=>(const ThreadCost&) const = default;
};

/// A row of a Program's table of kernels. A kernel whose cost follows its arguments has a row for each cost.
struct Kernel {
    std::string name;
    /// What the executor looks up to find the code.
    std::string key;
    std::vector<ParameterType> parameters;
    /// A thread's registers, as compiled for compute capability 9.0. A real run asks the driver instead.
    int registers = 0;
    Bytes staticShared = 0;
    /// It calls __syncthreads.
    bool usesBarrier = false;
    ThreadCost cost = {};
};

} // namespace warpline
