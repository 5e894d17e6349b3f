#pragma once

#include "engine/run/Run.h"

#include <map>
#include <set>

namespace warpline::test {

/// What a run computes if each operation reads when its bar starts and writes when it ends. Memory is numbers
/// in cells of 1 MiB, and a kernel hashes them. It shares no code with the judge, nor with the race checker.
struct Computed {
    /// Each value that a kernel wrote.
    std::multiset<std::size_t> outputs;
    /// What the host's cells end with, by buffer and cell. Cells that were copied on are left out.
    std::map<std::pair<std::string, Bytes>, std::size_t> results;
    Nanoseconds statedKernelTime = 0;
    Nanoseconds hostTime = 0;
};

Computed replayBars(const Run& run);

} // namespace warpline::test
