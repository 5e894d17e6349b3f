#pragma once

#include <cstdint>
#include <vector>

namespace warpline::ptx {

/// Remembers which sectors a block has asked for. It has a fixed size, and forgets some beyond 8 MiB.
class ReuseFilter {
public:
    /// Each block needs its own key, which is never 0.
    std::uint32_t newKey();
    /// Returns how many of the sectors from `first` to `last` the block had not loaded before.
    int add(std::uint32_t key, std::uint64_t first, std::uint64_t last);

private:
    struct Line {
        std::uint64_t number = 0;
        std::uint32_t key = 0;
        /// One bit for each sector that was loaded.
        std::uint32_t sectors = 0;
    };
    Line& lineOf(std::uint32_t key, std::uint64_t number);

    std::vector<Line> m_lines;
    std::uint32_t m_lastKey = 0;
};

} // namespace warpline::ptx
