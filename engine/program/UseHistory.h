#pragma once

#include "engine/program/Calls.h"

#include <optional>

namespace warpline::races {

/// A stream or a host thread: something whose own calls happen in order.
using Track = std::uint32_t;

/// A vector clock. For each track, it holds one more than the index of the last call known to be finished.
/// It may lack the tracks of which it knows nothing.
using Clock = std::vector<std::uint32_t>;

struct Use {
    CallId call;
    Track track;
    bool writes;
    bool isAtomic = false;

    bool isBefore(const Clock& clock) const { return track < clock.size() && indexOf(call) < clock[track]; }
    /// Says whether the order of the two matters, where they are of the same bytes.
    bool conflictsWith(const Use& other) const
    {
        return (writes || other.writes) && !(isAtomic && other.isAtomic);
    }
};

/// Remembers who used which bytes of one buffer. It is a segment tree over the ends of the buffer's ranges,
/// so a use of the whole buffer costs no more after thousands of chunks than after one.
class UseHistory {
public:
    struct Extent {
        Bytes begin;
        Bytes end;
        auto operator<=>(const Extent&) const = default;
    };

    /// `extents` must hold every one that add() will be given. None may be empty.
    explicit UseHistory(std::vector<Extent> extents);

    /// Returns the latest earlier use that this one races with. `comparisons` counts the work.
    std::optional<Use> add(Extent extent, const Use& use, const Clock& clock, std::int64_t& comparisons);

private:
    /// Each list keeps only a track's last read, write and atomic. Whatever follows those follows the rest.
    struct Node {
        /// The uses of all the node's bytes.
        std::vector<Use> covering;
        /// The uses of any of them.
        std::vector<Use> overlapping;
    };
    enum class NodeId : std::uint32_t {};

    std::size_t leafAt(Bytes offset) const;
    /// Visits the fewest positions in the tree that together make up the leaves from `left` up to `right`.
    template <class Visit>
    static void forEachPart(std::size_t left, std::size_t right, Visit visit);

    std::vector<Bytes> m_offsets;
    /// Position 1 is the root, and the children of n are 2n and 2n + 1. Only a part of some extent has a
    /// Node.
    std::vector<NodeId> m_tree;
    Table<NodeId, Node> m_nodes;
};

} // namespace warpline::races
