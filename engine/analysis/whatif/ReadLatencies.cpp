#include "engine/analysis/whatif/Reading.h"

#include <algorithm>

namespace warpline::whatif {
namespace {

/// A trace with few calls shows only slow first ones. A call that is made often costs at most this.
constexpr Nanoseconds maxUsualCall = 10 * microsecond;
/// These were seen under Nsight Systems and PyTorch's profiler on an H200.
constexpr Nanoseconds usualNodeGap = 350;
constexpr Nanoseconds usualGraphGap = 3 * microsecond;

/// Estimates one latency. A mean keeps the sum of many short delays right, where a median would not.
class Latency {
public:
    /// The work started this long after the last thing that it needed.
    void add(Nanoseconds delay)
    {
        if (delay > maxLatency)
            return;
        m_sum += std::max<Nanoseconds>(delay, 0);
        ++m_count;
    }
    /// The work may have waited for something else too, so the latency is at most this.
    void addBound(Nanoseconds delay) { m_bound = std::clamp<Nanoseconds>(delay, 0, m_bound); }

    Nanoseconds valueOr(Nanoseconds usual) const
    {
        return m_count == 0 ? std::min(usual, m_bound) : m_sum / m_count;
    }

private:
    Nanoseconds m_sum = 0;
    std::int64_t m_count = 0;
    Nanoseconds m_bound = maxLatency;
};

Microseconds usualCost(std::vector<Nanoseconds> costs, Microseconds otherwise)
{
    if (costs.empty())
        return otherwise;
    const auto middle = costs.begin() + (std::ssize(costs) - 1) / 2;
    std::nth_element(costs.begin(), middle, costs.end());
    return ratio(std::min(*middle, maxUsualCall), microsecond);
}

void readCallCosts(Model& model)
{
    std::vector<Nanoseconds> launches;
    std::vector<Nanoseconds> copies;
    for (const Step& step : model.plan.steps) {
        if (!isSet(step.call) || step.continuesCall || step.isInGraph)
            continue;
        if (step.is(OpKind::Kernel))
            launches.push_back(step.recorded.length());
        else if (step.crossesLink() && step.isAsync && step.memory != MemoryKind::Pageable)
            copies.push_back(step.recorded.length());
    }
    DeviceProfile& device = model.costs.device;
    device.launchCall = usualCost(std::move(launches), device.launchCall);
    device.copyCall = usualCost(std::move(copies), device.launchCall);
}

/// Work that found everything ready shows the time from its call's return to its start.
Nanoseconds issueLatencyOf(const Model& model, const Readinesses& readiness)
{
    Latency latency;
    // Often only the first call finds the GPU idle, and that is a slow one whose work starts as it returns.
    latency.add(fromMicroseconds(model.costs.device.issueLatency));
    for (const Step& step : model.plan.steps) {
        if (step.kind != StepKind::Work || !isSet(step.call) || step.continuesCall)
            continue;
        const Readiness& ready = readiness[step.id];
        const Nanoseconds start = model.trace.operations[step.operation].start;
        if (std::max(ready.awaitedEnd, ready.engineFree) <= step.recorded.end && start >= step.recorded.end)
            latency.add(start - step.recorded.end);
    }
    return latency.valueOr(0);
}

using HandOverKind = simulator::HandOvers::Kind;

struct Latencies {
    std::array<Latency, simulator::HandOvers::kindCount> byKind;
    Latency copyEngine;
    Latency node;
    Latency graph;

    Latency& between(const Step& before, const Step& after)
    {
        if (after.isInGraph && !after.continuesCall)
            return graph;
        if (isNodeAfterKernel(before, after))
            return node;
        return byKind.at(handOverBetween(before, after).index());
    }

    /// A copy engine takes as long to signal in a graph as outside one.
    static bool isNodeAfterKernel(const Step& before, const Step& after)
    {
        return after.isInGraph && runsOnSms(before.work) && runsOnSms(after.work);
    }
};

/// When the work reached the GPU. A call that is still in progress handed it over near its start.
Nanoseconds arrivalOf(const Step& step, Nanoseconds start, const DeviceProfile& device)
{
    const bool isStaging = step.is(OpKind::Upload) && step.memory == MemoryKind::Pageable;
    Nanoseconds issued = step.recorded.end;
    if (start < issued && !isStaging)
        issued = step.recorded.start + fromMicroseconds(device.copyCall);
    return issued + fromMicroseconds(device.issueLatency);
}

/// Work that was issued in good time shows how soon it can follow other work.
Latencies latenciesOf(const Model& model, const Readinesses& readiness)
{
    Latencies latencies;
    for (const Step& step : model.plan.steps) {
        if (step.kind != StepKind::Work || step.work == OpKind::HostFunction)
            continue;
        const Readiness& ready = readiness[step.id];
        const Nanoseconds start = model.trace.operations[step.operation].start;
        const Nanoseconds arrival = arrivalOf(step, start, model.costs.device);
        if (step.crossesLink() && !step.times.passesEngine &&
            ready.engineFree > std::max(ready.awaitedEnd, arrival))
            latencies.copyEngine.add(start - ready.engineFree);
        if (!isSet(ready.awaited) || model.plan.steps[indexOf(ready.awaited)].is(OpKind::HostFunction))
            continue;
        Latency& latency = latencies.between(model.plan.steps[indexOf(ready.awaited)], step);
        if (ready.awaitedEnd >= std::max(arrival, ready.engineFree))
            latency.add(start - ready.awaitedEnd);
        else
            latency.addBound(start - ready.awaitedEnd);
    }
    return latencies;
}

Nanoseconds usualLatency(HandOverKind kind, const DeviceProfile& device)
{
    Microseconds latency = kind.isWithinStream ? 0 : device.eventLatency;
    if (kind.isFromSms != kind.isToSms)
        latency += device.signalLatency;
    else
        latency += kind.isToSms ? device.kernelGap : device.copyGap;
    return fromMicroseconds(latency);
}

} // namespace

void readLatencies(Model& model, const Readinesses& readiness)
{
    readCallCosts(model);
    Costs& costs = model.costs;
    DeviceProfile& device = costs.device;
    device.issueLatency = ratio(issueLatencyOf(model, readiness), microsecond);

    const Latencies latencies = latenciesOf(model, readiness);
    for (std::size_t bits = 0; bits < simulator::HandOvers::kindCount; ++bits) {
        const HandOverKind kind{(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0};
        costs.handOvers[kind] = latencies.byKind.at(kind.index()).valueOr(usualLatency(kind, device));
    }
    device.copyGap = ratio(latencies.copyEngine.valueOr(fromMicroseconds(device.copyGap)), microsecond);
    const bool isSimulated = model.trace.source == Source::Simulated;
    costs.nodeGap = latencies.node.valueOr(isSimulated ? 0 : usualNodeGap);
    costs.graphGap = latencies.graph.valueOr(isSimulated ? 0 : usualGraphGap);
    // The recorded lengths and latencies hold these already.
    device.eventLatency = 0;
    device.copySwitch = 0;
    device.syncLatency = 0;
    device.hostFunctionSetup = 0;
    for (Step& step : model.plan.steps) {
        const CallId before = readiness[step.id].awaited;
        if (step.isInGraph && !step.continuesCall)
            step.times.handOver = costs.graphGap;
        else if (isSet(before) && Latencies::isNodeAfterKernel(model.plan.steps[indexOf(before)], step))
            step.times.handOver = costs.nodeGap;
    }
}

} // namespace warpline::whatif
