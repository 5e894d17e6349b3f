#include "engine/ptx/decode/Passes.h"

#include <algorithm>
#include <limits>

namespace warpline::ptx {
namespace {

/// For each Segment of a function, counted from its first, a list of others.
using Edges = std::vector<std::vector<int>>;

constexpr std::size_t maxLoopDepth = 32;

Edges successorsOf(std::span<const Segment> segments, int first)
{
    Edges successors(segments.size());
    for (int i = 0; i < std::ssize(segments); ++i) {
        const Segment& segment = segments[i];
        for (const int target : segment.targets)
            successors[i].push_back(target - first);
        const bool comesBack = segment.exit == Exit::Next || segment.exit == Exit::Call ||
                               segment.exit == Exit::Barrier || segment.exit == Exit::WarpSync;
        if (comesBack || segment.last.isGuarded)
            successors[i].push_back(i + 1);
    }
    return successors;
}

std::vector<int> reversePostorder(const Edges& successors)
{
    std::vector<int> order;
    std::vector<bool> isSeen(successors.size());
    std::vector<std::pair<int, std::size_t>> path{{0, 0}};
    isSeen[0] = true;
    while (!path.empty()) {
        auto& [node, edge] = path.back();
        if (edge == successors[node].size()) {
            order.push_back(node);
            path.pop_back();
        } else if (const int next = successors[node][edge++]; !isSeen[next]) {
            isSeen[next] = true;
            path.emplace_back(next, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

/// For each Segment, the loops that hold it, outermost first. A loop is named by its head's place in `order`.
Edges enclosingLoops(const Edges& successors, const std::vector<int>& order, const std::vector<int>& places)
{
    Edges predecessors(successors.size());
    for (const int node : order) {
        for (const int next : successors[node])
            predecessors[next].push_back(node);
    }
    Edges loops(successors.size());
    for (const int head : order) {
        const int loop = places[head];
        // The loop is whatever leads back to its head without coming before it.
        std::vector<int> pending = predecessors[head];
        while (!pending.empty() && loops[head].size() < maxLoopDepth) {
            const int node = pending.back();
            pending.pop_back();
            if (places[node] < loop || (!loops[node].empty() && loops[node].back() == loop))
                continue;
            loops[node].push_back(loop);
            pending.insert(pending.end(), predecessors[node].begin(), predecessors[node].end());
        }
    }
    return loops;
}

void markLoopExit(Segment& segment, int node, const Edges& successors, const Edges& loops)
{
    if (segment.exit != Exit::Branch || !segment.last.isGuarded || loops[node].empty())
        return;
    const auto staysAt = [&](int next) { return std::ranges::count(loops[next], loops[node].back()) > 0; };
    segment.leavesLoopIfTaken = !staysAt(successors[node].front());
    segment.waitsForClock = segment.leavesLoopIfTaken || !staysAt(successors[node].back());
}

} // namespace

void rankSegments(Kernel& kernel, const Function& function)
{
    const std::span<Segment> segments = segmentsOf(kernel, function);
    const Edges successors = successorsOf(segments, function.firstSegment);
    const std::vector<int> order = reversePostorder(successors);
    std::vector<int> places(segments.size());
    for (int place = 0; place < std::ssize(order); ++place)
        places[order[place]] = place;
    const Edges loops = enclosingLoops(successors, order, places);

    // Sorting by the enclosing loops first keeps each loop in one piece.
    std::map<std::vector<int>, int*> ranks;
    for (const int node : order) {
        std::vector<int> key = loops[node];
        key.push_back(places[node]);
        ranks[key] = &segments[node].rank;
        if (!loops[node].empty() && loops[node].back() == places[node]) {
            key.back() = std::numeric_limits<int>::max();
            ranks[key] = &segments[node].loopEndRank;
        }
        markLoopExit(segments[node], node, successors, loops);
    }
    int next = 0;
    for (const auto& [key, rank] : ranks)
        *rank = next++;
    for (Segment& segment : segments)
        segment.loopEndRank = std::max(segment.loopEndRank, segment.rank);
}

} // namespace warpline::ptx
