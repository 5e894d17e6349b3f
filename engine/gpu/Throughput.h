#pragma once

#include "engine/gpu/Architecture.h"

namespace warpline {

/// How fast one SM of a compute capability works. Rates are in threads' results a cycle.
struct Throughput {
    ComputeCapability capability;
    /// Instructions of any kind that its schedulers issue.
    int issue;
    /// 32-bit integer compares, shifts and logic.
    int integer;
    int integerMultiply;
    int doublePrecision;
    /// Reciprocals, roots, logarithms, powers and sines.
    int specialFunction;
    int shuffle;
    /// The bytes that its L1 cache and shared memory deliver in a cycle.
    int loadStoreBytes;
    /// Its L1 cache and shared memory together. At 0, loads of device memory pass the L1 cache by.
    int l1CacheKib;
    /// The L2 cache of a common GPU of this kind, for profiles that give none.
    double l2CacheMib;
};

/// Returns the row of the newest listed capability that is not newer.
const Throughput& throughputOf(ComputeCapability capability);

} // namespace warpline
