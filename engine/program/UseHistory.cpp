#include "engine/program/UseHistory.h"

#include <algorithm>
#include <bit>

namespace warpline::races {
namespace {

template <class Value>
void sortAndDropRepeats(std::vector<Value>& values)
{
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

void remember(std::vector<Use>& uses, const Use& use)
{
    for (Use& old : uses) {
        if (old.track == use.track && old.writes == use.writes && old.isAtomic == use.isAtomic) {
            old = use;
            return;
        }
    }
    uses.push_back(use);
}

} // namespace

template <class Visit>
void UseHistory::forEachPart(std::size_t left, std::size_t right, Visit visit)
{
    for (; left < right; left /= 2, right /= 2) {
        if (left % 2 == 1)
            visit(left++);
        if (right % 2 == 1)
            visit(--right);
    }
}

UseHistory::UseHistory(std::vector<Extent> extents)
{
    sortAndDropRepeats(extents);
    for (const Extent& extent : extents)
        m_offsets.insert(m_offsets.end(), {extent.begin, extent.end});
    sortAndDropRepeats(m_offsets);
    m_tree.assign(2 * std::bit_ceil(m_offsets.size()), none<NodeId>);
    for (const Extent& extent : extents) {
        forEachPart(leafAt(extent.begin), leafAt(extent.end), [this](std::size_t position) {
            if (!isSet(m_tree[position]))
                m_tree[position] = m_nodes.add({});
        });
    }
}

std::size_t UseHistory::leafAt(Bytes offset) const
{
    return m_tree.size() / 2 +
           (std::lower_bound(m_offsets.begin(), m_offsets.end(), offset) - m_offsets.begin());
}

std::optional<Use> UseHistory::add(Extent extent, const Use& use, const Clock& clock,
                                   std::int64_t& comparisons)
{
    std::optional<Use> conflict;
    const auto visit = [&](Node& node, const std::vector<Use>& rivals) {
        for (const Use& old : rivals) {
            if (old.conflictsWith(use) && !old.isBefore(clock) && (!conflict || old.call > conflict->call))
                conflict = old;
        }
        comparisons += std::ssize(node.overlapping);
        remember(node.overlapping, use);
    };
    const auto visitPartly = [&](std::size_t position) {
        if (const NodeId id = m_tree[position]; isSet(id))
            visit(m_nodes[id], m_nodes[id].covering);
    };

    const std::size_t left = leafAt(extent.begin);
    const std::size_t right = leafAt(extent.end);
    forEachPart(left, right, [&](std::size_t position) {
        Node& node = m_nodes[m_tree[position]];
        visit(node, node.overlapping);
        remember(node.covering, use);
    });
    // A node that the extent overlaps only in part lies above its first leaf or its last.
    for (std::size_t first = left / 2, last = (right - 1) / 2; first > 0; first /= 2, last /= 2) {
        visitPartly(first);
        if (last != first)
            visitPartly(last);
    }
    return conflict;
}

} // namespace warpline::races
