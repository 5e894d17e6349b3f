#pragma once

#include <cstdint>

namespace warpline::kernels {

/// Times are the GPU's global timer, in nanoseconds.
struct LoggedBlock {
    unsigned long long start;
    unsigned long long end;
    std::uint32_t sm;
    /// Counts from 1 the block or the launch that it belongs under. 0 for a block with no such parent.
    std::uint32_t parent;
};

/// Kept by atomics over all blocks, sampled or not. A line of its own keeps the SMs from waiting for each
/// other.
struct alignas(128) SmTally {
    /// The sum of ends less the sum of starts.
    unsigned long long blockTime;
    /// Inverted, so that zeros are a fit start for a maximum.
    unsigned long long invertedFirstStart;
    unsigned long long lastEnd;
    int resident;
    int maxResident;
};

/// SM ids can have gaps, but stay far below this.
constexpr unsigned maxSmIds = 1024;

/// Where an instrumented launch writes. All of it starts as zeros.
struct BlockLog {
    LoggedBlock* blocks;
    SmTally* sms;
    /// The number of this launch's block 0 among all that are watched.
    unsigned long long firstBlock;
    /// Block n is recorded at n / every, where that divides.
    unsigned every;
    std::uint32_t parent;
};

} // namespace warpline::kernels
