#pragma once

#include "engine/program/UseHistory.h"

#include <list>
#include <map>

namespace warpline::races {

/// Remembers the plain and strided touches of one buffer. A strided touch costs the same whatever the number
/// of its pieces, and is compared with others only where their hulls overlap.
class TouchHistory {
public:
    /// It must be told of every touch before the first add().
    void expect(const program::Touch& touch);
    /// Returns the latest earlier use that this one races with. `comparisons` counts the work.
    std::optional<Use> add(const program::Touch& touch, const Use& use, const Clock& clock,
                           std::int64_t& comparisons);

private:
    /// Keeps each track's last use of each distinct touch, in order.
    class Log {
    public:
        void add(const program::Touch& touch, const Use& use);
        /// Replaces `conflict` with any later use that races with this one.
        void search(const program::Touch& touch, const Use& use, const Clock& clock,
                    std::optional<Use>& conflict, std::int64_t& comparisons) const;

    private:
        using Entries = std::list<std::pair<program::Touch, Use>>;
        using Key = std::tuple<Track, Bytes, Bytes, std::int64_t, Bytes, bool, bool>;
        /// The latest comes first.
        std::map<Track, Entries> m_byTrack;
        std::map<Key, Entries::iterator> m_positions;
    };

    void build();

    std::vector<UseHistory::Extent> m_expectedPlain;
    std::vector<UseHistory::Extent> m_expectedHulls;
    std::optional<UseHistory> m_plain;
    /// The rest serves only a buffer with strided touches. This holds the hulls of both kinds.
    std::optional<UseHistory> m_hulls;
    Log m_plainLog;
    Log m_stridedLog;
};

} // namespace warpline::races
