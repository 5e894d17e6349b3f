#pragma once

#include <array>
#include <cstdint>

namespace warpline::ptx {

/// Groups the instructions that cost a GPU about the same.
enum class InstructionClass : std::uint8_t {
    Free, ///< Moves, address casts and loads of parameters, which ptxas folds into other instructions.
    Integer,
    WideInteger,
    IntegerMultiply,
    IntegerDivide,
    WideIntegerDivide,
    Float,
    FloatDivide, ///< A correctly rounded division, reciprocal or square root.
    Double,
    DoubleDivide,
    Half,
    SpecialFunction,
    Conversion,
    Shuffle,
    Branch,
    Barrier,
    GlobalAccess,
    SharedAccess,
    LocalAccess,
    ConstantAccess,
    GlobalAtomic,
    SharedAtomic,
};
constexpr std::size_t instructionClassCount = 22;

/// What the estimate of a launch's time needs, besides its WarpCounts and the bytes that it touched.
struct Work {
    /// Warp instructions, by InstructionClass.
    std::array<std::int64_t, instructionClassCount> instructions{};
    /// The 128-byte lines of each request to device memory, summed.
    std::int64_t lines = 0;
    /// The stores' share of those.
    std::int64_t storeLines = 0;
    /// The distinct sectors that each block loaded, and stored, summed over the blocks. They may be
    /// estimates.
    std::int64_t blockLoadSectors = 0;
    std::int64_t blockStoreSectors = 0;
    /// The lanes' atomics on device memory, and those on the address that got the most. The second may be an
    /// estimate. An integer atomic whose lanes all have one address counts once, as ptxas joins them.
    std::int64_t globalAtomics = 0;
    std::int64_t hottestAtomics = 0;
    /// For each atomic request to shared memory, the most lanes on one bank, summed.
    std::int64_t sharedAtomicPasses = 0;
    /// The share of those that a GPU does with a loop of compare-and-swap: floating-point and 64-bit sums.
    std::int64_t sharedFloatAtomicPasses = 0;
    /// The distinct addresses of each request to constant memory, summed.
    std::int64_t constantPasses = 0;
    /// The instructions of each block's longest warp, summed over the blocks, and the longest warp's of all.
    /// Free instructions are left out.
    std::int64_t longestWarpsOfBlocks = 0;
    std::int64_t longestWarp = 0;
    /// How often warps had to wait for device memory: loads that can be in flight together count once.
    std::int64_t loadWaits = 0;
    /// Cycles that each block spent waiting for the clock or in nanosleep, summed over the blocks.
    std::int64_t waitCycles = 0;
};

} // namespace warpline::ptx
