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
    IntegerAdd, ///< A sum or a left shift, which the multiplier can do too.
};
constexpr std::size_t instructionClassCount = 23;

/// How much of device memory a launch uses, in the units in which a GPU moves it.
struct Footprint {
    /// These three count whole fetches of 64 bytes.
    std::int64_t readBytes = 0;
    std::int64_t writtenBytes = 0;
    /// The share of the written ones with a sector that is written only in part, and so must be read first.
    std::int64_t partlyWrittenBytes = 0;
    /// It counts the whole lines that are read or written.
    std::int64_t cachedBytes = 0;
};

/// What the estimate of a launch's time needs, besides its WarpCounts. Unlike those, it is no plain count of
/// the PTX: it allows for what ptxas would make of it.
struct Work {
    /// Warp instructions, by InstructionClass.
    std::array<std::int64_t, instructionClassCount> instructions{};
    /// The passes that requests to device and local memory take through the L1 cache.
    std::int64_t cachePasses = 0;
    /// The passes through shared memory. Those of atomics that need a loop of compare-and-swap stand apart.
    std::int64_t sharedPasses = 0;
    std::int64_t sharedLoopPasses = 0;
    /// The distinct addresses of each indexed request to constant memory, summed.
    std::int64_t constantPasses = 0;

    /// The 128-byte lines of each request, summed.
    std::int64_t loadLines = 0;
    std::int64_t storeLines = 0;
    std::int64_t localStoreLines = 0;
    /// The distinct sectors that each block loaded, summed over the blocks. It may be an estimate.
    std::int64_t blockLoadSectors = 0;
    /// The sectors that atomics send to the L2 cache, where lanes on one address go one after another. The
    /// second counts those for the busiest 512 bytes, and may be an estimate.
    std::int64_t atomicSectors = 0;
    std::int64_t hottestAtomicSectors = 0;
    Footprint footprint;

    /// The PTX instructions of all warps, of each block's longest warp, and of the longest warp of all. Free
    /// instructions are left out.
    std::int64_t allWarps = 0;
    std::int64_t longestWarpsOfBlocks = 0;
    std::int64_t longestWarp = 0;
    /// The cycles that each warp would take alone if all its loads hit the L1 cache, summed.
    double loneWarpCycles = 0;
    /// How often warps had to wait for device memory: loads that can be in flight together count once.
    double loadWaits = 0;
    /// Cycles that each block spent waiting for the clock or in nanosleep, summed over the blocks.
    std::int64_t waitCycles = 0;
};

} // namespace warpline::ptx
