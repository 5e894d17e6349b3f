#pragma once

#include "engine/ptx/Launch.h"

#include <mutex>

namespace warpline::ptx {

using SteadyTime = std::chrono::steady_clock::time_point;

/// Hands a launch's blocks to the cores in the order of their indices, as a GPU does.
class Dispatcher {
public:
    struct Batch {
        std::int64_t begin = 0;
        std::int64_t end = 0;
        /// It stands for blocks that do not run.
        bool isSample = false;
    };

    /// Where blocks may wait for one another, a sample has no gaps.
    Dispatcher(const Launch& launch, int cores, bool mayWaitForBlocks, SteadyTime start);

    /// Gives at most `wanted` blocks, and none at the end. `isAwaited` says that the running blocks need
    /// more.
    Batch take(std::int64_t wanted, bool isAwaited, SteadyTime now);
    /// Tells the launch's `progress` now and then.
    void reportProgress(SteadyTime now);
    bool hasBlocksLeft();

    /// How many blocks each block of the sample stands for. It is 1 if all blocks ran.
    double sampleFactor() const;
    double shareThatRan() const { return ratio(std::max<std::int64_t>(m_next + m_sampled, 1), m_blocks); }

private:
    Batch takeSample(bool isAwaited);

    const Launch& m_launch;
    int m_cores;
    bool m_keepsOrder;
    std::int64_t m_blocks;
    std::mutex m_mutex;
    /// It stays where it is once sampling has begun.
    std::int64_t m_next = 0;
    bool m_isSampling = false;
    std::int64_t m_sampled = 0;
    SteadyTime m_lastReport;
};

} // namespace warpline::ptx
