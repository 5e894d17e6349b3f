#pragma once

#include "engine/base/Units.h"

#include <vector>

namespace warpline {

constexpr int bankCount = 32;
constexpr Bytes bankBytes = 4;

/// One instruction of one warp in shared memory, as GPUs from compute capability 5.0 on serve it.
struct BankAccess {
    struct Lane {
        Bytes address = 0;
        /// The pass that serves it, from 0.
        int pass = 0;
        /// Another lane reads the same word in that pass, which is no conflict.
        bool isBroadcast = false;
    };

    std::vector<Lane> lanes;
    Bytes width = 0;
    int passes = 0;
    /// Wide words need several passes even with no conflict.
    int leastPasses = 0;
};

/// `addresses` are by lane, and multiples of `width`, which is 4, 8 or 16.
BankAccess bankAccess(const std::vector<Bytes>& addresses, Bytes width);

} // namespace warpline
