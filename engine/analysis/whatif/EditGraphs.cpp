// Each stretch of work between two of the host's waits is captured as a graph. The host's time between its
// launches goes with them, since that is the framework's or the driver's.

#include "engine/analysis/whatif/Edits.h"

#include <span>

namespace warpline::whatif {
namespace {

/// A pause this long, and this many times the usual one, is the program's own work, which a graph keeps.
constexpr Nanoseconds minOwnWork = 50 * microsecond;
constexpr int usualPausesInOwnWork = 100;
/// Up to this many usual pauses before and after a stretch belong to its first and last launch.
constexpr int usualPausesAtEnds = 20;
/// A framework takes at most this long between two launches of a graph.
constexpr Nanoseconds maxPauseBeforeGraph = 10 * microsecond;
/// A longer launch loaded its kernel, which a graph has to do too.
constexpr Nanoseconds maxLaunchTime = millisecond;
constexpr std::size_t minNodes = 2;
/// Work that repeats sooner than this is taken for one graph's layers, and the graph for this many nodes.
constexpr std::size_t minPeriod = 6;
constexpr std::size_t usualNodes = 64;

/// A profiler makes a graph's launch cost more for each node, by this share of a kernel's launch. Nsight
/// Systems adds about 0.03 by default and 0.1 to 0.2 where it traces the nodes, which the capture cannot
/// foretell.
double nodeCostIn(const Trace& trace)
{
    constexpr double underPyTorchProfiler = 0.13;
    constexpr double underNsightSystems = 0.08;
    if (trace.source == Source::Simulated)
        return 0;
    const bool hasOperators =
        std::ranges::find(trace.ranges, RangeKind::Operator, &HostRange::kind) != trace.ranges.end();
    return hasOperators ? underPyTorchProfiler : underNsightSystems;
}

Nanoseconds usualPauseOf(const Plan& plan)
{
    std::vector<Nanoseconds> pauses;
    for (const Step& step : plan.steps) {
        if (step.kind == StepKind::Work && !step.continuesCall)
            pauses.push_back(step.times.hostWork);
    }
    if (pauses.empty())
        return 0;
    const auto middle = pauses.begin() + (std::ssize(pauses) - 1) / 2;
    std::nth_element(pauses.begin(), middle, pauses.end());
    return *middle;
}

bool canBeNode(const Step& step)
{
    return step.kind == StepKind::Work && isSet(step.call) && !step.isInGraph && !step.blocksHost() &&
           step.memory != MemoryKind::Pageable;
}

class GraphMaker {
public:
    explicit GraphMaker(const Edit& edit)
        : m_edit(edit), m_usualPause(usualPauseOf(edit.plan)),
          m_ownWork(std::max(minOwnWork, usualPausesInOwnWork * m_usualPause)),
          m_nodeCost(nodeCostIn(edit.model.trace))
    {
    }

    std::int64_t run()
    {
        std::vector<std::vector<Step*>> stretches(m_edit.model.teams.size());
        for (Step& step : m_edit.plan.steps) {
            std::vector<Step*>& stretch = stretches[m_edit.model.teams[step.thread]];
            const bool isPassive = step.kind == StepKind::Removed || step.kind == StepKind::Marker;
            const bool isNode =
                canBeNode(step) && step.times.untilIssue + step.times.untilReturn <= maxLaunchTime;
            const bool endsStretch = step.times.hostWork > m_ownWork || !(isPassive || isNode);
            if (endsStretch && capture(std::exchange(stretch, {})))
                step.times.hostWork = shortened(step.times.hostWork);
            if (isNode || (isPassive && !stretch.empty()))
                stretch.push_back(&step);
        }
        for (const std::vector<Step*>& stretch : stretches)
            capture(stretch);
        return m_nodes;
    }

private:
    Nanoseconds shortened(Nanoseconds pause) const
    {
        return std::max(pause - usualPausesAtEnds * m_usualPause,
                        std::min({pause, m_usualPause, maxPauseBeforeGraph}));
    }

    /// Returns whether the stretch became graphs.
    bool capture(const std::vector<Step*>& stretch)
    {
        std::vector<Step*> nodes;
        std::ranges::copy_if(stretch, std::back_inserter(nodes),
                             [](const Step* step) { return step->kind == StepKind::Work; });
        if (nodes.size() < minNodes ||
            std::ranges::none_of(nodes, [&](const Step* step) { return m_edit.appliesTo(*step); }))
            return false;
        const Nanoseconds firstPause = stretch.front()->times.hostWork;
        for (Step* step : stretch) {
            step->times.hostWork = 0;
            step->times.untilIssue = 0;
            step->times.untilReturn = 0;
            step->times.heldUntil = none<CallId>;
        }
        const std::size_t size = nodesInEachGraph(nodes);
        for (std::size_t first = 0; first < nodes.size(); first += size)
            makeGraph(std::span(nodes).subspan(first, std::min(size, nodes.size() - first)));
        nodes.front()->times.hostWork = shortened(firstPause);
        m_nodes += std::ssize(nodes);
        return true;
    }

    /// Work that repeats is one graph that is launched again and again. The ends of a stretch may differ, so
    /// this finds the shortest period of its middle.
    std::size_t nodesInEachGraph(std::span<Step* const> nodes) const
    {
        const std::span<Step* const> middle =
            nodes.subspan(nodes.size() / 8, nodes.size() - nodes.size() / 4);
        const auto isSame = [&](std::size_t one, std::size_t other) {
            const Operation& first = m_edit.model.trace.operations[middle[one]->operation];
            const Operation& second = m_edit.model.trace.operations[middle[other]->operation];
            return first.kind == second.kind && first.shape == second.shape;
        };
        // This is the prefix function of Knuth, Morris and Pratt.
        std::vector<std::size_t> border(middle.size());
        for (std::size_t i = 1; i < middle.size(); ++i) {
            std::size_t length = border[i - 1];
            while (length > 0 && !isSame(i, length))
                length = border[length - 1];
            border[i] = length + (isSame(i, length) ? 1 : 0);
        }
        const std::size_t period = middle.size() - border.back();
        if (2 * period > middle.size())
            return nodes.size();
        if (period >= minPeriod && nodes.size() >= 3 * period)
            return period;
        const std::size_t graphs = std::max<std::size_t>(nodes.size() / usualNodes, 1);
        return (nodes.size() + graphs - 1) / graphs;
    }

    void makeGraph(std::span<Step* const> nodes) const
    {
        const Costs& costs = m_edit.costs;
        const Step* before = nullptr;
        for (Step* node : nodes) {
            node->isInGraph = true;
            node->continuesCall = before != nullptr;
            // A copy engine takes as long to signal in a graph as outside one.
            if (before == nullptr)
                node->times.handOver = costs.graphGap;
            else if (runsOnSms(before->work) && runsOnSms(node->work))
                node->times.handOver = costs.nodeGap;
            before = node;
        }
        simulator::RecordedCall& launch = nodes.front()->times;
        launch.hostWork = std::min(m_usualPause, maxPauseBeforeGraph);
        launch.untilIssue =
            fromMicroseconds(costs.device.launchCall * (1 + m_nodeCost * static_cast<double>(nodes.size())));
    }

    const Edit& m_edit;
    Nanoseconds m_usualPause;
    Nanoseconds m_ownWork;
    double m_nodeCost;
    std::int64_t m_nodes = 0;
};

} // namespace

std::int64_t launchAsGraphs(const Edit& edit)
{
    return GraphMaker(edit).run();
}

} // namespace warpline::whatif
