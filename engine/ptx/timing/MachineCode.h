#pragma once

#include "engine/ptx/Work.h"

#include <vector>

namespace warpline::ptx {

struct Kernel;

/// How long one warp that has its SM to itself needs for a stretch of code.
struct Delay {
    /// It assumes that every load hits the L1 cache.
    double cycles = 0;
    /// How often the warp waits for device memory. Loads that are in flight together count once.
    double loadWaits = 0;
};

/// Loads from adjacent words of shared memory. Where they are aligned, they become vector loads.
struct AdjacentLoads {
    /// The lowest address comes first.
    std::vector<int> sites;
    /// They are in a loop that ptxas can unroll, whose next turn is taken to go on with the next words.
    bool areInLoop = false;
};

/// A guess at what ptxas makes of a kernel's PTX, as far as that changes its time.
struct MachineCode {
    /// By instruction. One that is folded into another is Free.
    std::vector<InstructionClass> kinds;
    /// By Segment. Its instructions get a predicate in place of the branch around them, so that every warp
    /// that runs the Segment before it issues them.
    std::vector<bool> isPredicated;
    /// By Segment. Segments with no branch between them have their Delay in the first.
    std::vector<Delay> delays;
    std::vector<AdjacentLoads> adjacentLoads;
};

MachineCode machineCodeOf(const Kernel& kernel);

/// It reads the kinds and predicates of `code`.
std::vector<Delay> delaysOf(const Kernel& kernel, const MachineCode& code);

} // namespace warpline::ptx
