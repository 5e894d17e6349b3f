#pragma once

#include "engine/ptx/Launch.h"

#include <map>

namespace warpline::recorder {

/// Adds up what the launches of each kernel did.
class KernelTotals {
public:
    struct Launched {
        std::string_view kernel;
        SourceLocation location;
        BlockResources resources;
        KernelLimit limit = KernelLimit::Launch;
        /// Counts the Program's launches before this one.
        std::size_t ordinal = 0;
    };

    void add(const Launched& launch, const ptx::LaunchResult& result);
    /// In the order of their first launches.
    std::vector<KernelCounts> kernels() const;
    /// Each one's `launch` is still an ordinal among the launches, and its `buffer` still a token.
    const std::vector<OutOfBounds>& outOfBounds() const { return m_outOfBounds; }

private:
    struct Total {
        KernelCounts counts;
        /// By file, line and column.
        std::map<std::array<int, 3>, LineCounts> lines = {};
        /// The warp instructions of the longest launch.
        std::int64_t longest = -1;
    };

    void addOutOfBounds(const Launched& launch, const OutOfBounds& access);

    std::vector<Total> m_totals;
    std::map<std::string, std::size_t, std::less<>> m_indices;
    std::vector<OutOfBounds> m_outOfBounds;
};

} // namespace warpline::recorder
