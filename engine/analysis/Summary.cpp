#include "engine/analysis/Summary.h"
#include "engine/base/Sorting.h"
#include "engine/run/Communication.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace {

using Spans = std::vector<Interval>;

/// Grows the last span where the new one begins inside it, so that busy stretches take one entry.
void addSpan(Spans& spans, const Interval& time)
{
    if (!spans.empty() && time.start >= spans.back().start && time.start <= spans.back().end)
        spans.back().end = std::max(spans.back().end, time.end);
    else
        spans.push_back(time);
}

Nanoseconds unionLength(Spans& spans)
{
    sortBy(spans, &Interval::start);
    Nanoseconds length = 0;
    Nanoseconds reached = std::numeric_limits<Nanoseconds>::min();
    for (const auto& [start, end] : spans) {
        length += std::max<Nanoseconds>(0, end - std::max(start, reached));
        reached = std::max(reached, end);
    }
    return length;
}

struct DeviceSpans {
    int copyEngines = 0;
    std::array<Spans, engineCount> byEngine;
    Spans copies;
    /// Whole graph launches keep the compute engine busy, but do not count as kernels.
    Spans graphs;

    void add(const Operation& operation)
    {
        const Interval time{operation.start, operation.end};
        Spans& onEngine = byEngine.at(indexOf(engineOf(operation.kind, copyEngines)));
        addSpan(operation.kind == OpKind::Graph ? graphs : onEngine, time);
        if (isExplicitCopy(operation.kind))
            addSpan(copies, time);
    }
};

void addDevice(DeviceSpans spans, GpuOrdinal gpu, Summary& summary)
{
    // What two sets share is their two lengths less the length of their union.
    Spans& compute = spans.byEngine[indexOf(Engine::Compute)];
    const Nanoseconds apart = unionLength(spans.copies) + unionLength(compute);
    spans.copies.insert(spans.copies.end(), compute.begin(), compute.end());
    summary.copyKernelOverlap += apart - unionLength(spans.copies);

    compute.insert(compute.end(), spans.graphs.begin(), spans.graphs.end());
    summary.devices += std::ranges::all_of(spans.byEngine, &Spans::empty) ? 0 : 1;
    for (const Engine engine : IdRange<Engine>{engineCount}) {
        Spans& own = spans.byEngine.at(indexOf(engine));
        const bool isAlwaysShown = engine == Engine::Compute ||
                                   engine == engineOf(OpKind::Upload, spans.copyEngines) ||
                                   engine == engineOf(OpKind::Download, spans.copyEngines);
        if (isAlwaysShown || !own.empty())
            summary.engines.push_back({gpu, engine, unionLength(own)});
    }
}

} // namespace

double Summary::overlapShare() const
{
    Nanoseconds computing = 0;
    for (const EngineUse& use : engines)
        computing += use.engine == Engine::Compute ? use.busy : 0;
    return ratio(copyKernelOverlap, computing);
}

std::optional<EngineUse> Summary::busiest() const
{
    const auto found = std::ranges::max_element(engines, {}, &EngineUse::busy);
    return found != engines.end() && found->busy > 0 ? std::optional(*found) : std::nullopt;
}

Summary summarize(const Trace& trace, Nanoseconds until)
{
    Summary summary{.length = trace.end()};
    std::vector<DeviceSpans> spans;
    for (const TraceDevice& device : trace.devices) {
        spans.resize(std::max<std::size_t>(spans.size(), device.ordinal + 1));
        spans[device.ordinal].copyEngines = device.copyEngines;
    }
    std::vector<bool> used(trace.streams.size());
    Nanoseconds first = std::numeric_limits<Nanoseconds>::max();
    Nanoseconds last = std::numeric_limits<Nanoseconds>::min();
    for (const Operation& operation : trace.operations) {
        if (operation.start >= until)
            continue;
        if (operation.kind != OpKind::HostFunction)
            spans[operation.gpu].add(operation);
        if (operation.kind == OpKind::Kernel) {
            ++summary.kernels;
            summary.kernelTime += operation.duration();
        } else if (operation.kind == OpKind::Memset) {
            ++summary.memsets;
        } else if (operation.kind == OpKind::HostFunction) {
            ++summary.hostFunctions;
            summary.hostFunctionTime += operation.duration();
        } else if (operation.kind != OpKind::Graph) {
            ++summary.copies;
            summary.peerCopies += operation.kind == OpKind::PeerCopy ? 1 : 0;
            summary.copyTime += operation.duration();
        }
        if (isSet(operation.stream) && !isMigration(operation.kind))
            used[indexOf(operation.stream)] = true;
        first = std::min(first, operation.start);
        last = std::max(last, operation.end);
    }
    summary.streams = std::count(used.begin(), used.end(), true);
    if (first <= last) {
        summary.span = last - first;
        summary.spanStart = first;
    }
    summary.basis = trace.source == Source::Imported ? summary.span : summary.length;
    for (const TraceDevice& device : trace.devices)
        addDevice(std::move(spans[device.ordinal]), device.ordinal, summary);
    return summary;
}

EngineKey engineKeyOf(const Trace& trace, const Operation& operation)
{
    const Engine engine = engineOf(operation.kind, trace.device(operation.gpu).copyEngines);
    return {engine == Engine::Host ? GpuOrdinal{0} : operation.gpu, engine};
}

std::string kindAndLabel(OpKind kind, std::string_view label)
{
    return label.starts_with(nameOf(kind)) ? std::string(label) : fmt::format("{} {}", nameOf(kind), label);
}

std::string engineLabel(const Trace& trace, GpuOrdinal gpu, Engine engine)
{
    if (trace.devices.size() > 1 && engine != Engine::Host)
        return fmt::format("GPU {} {}", gpu, nameOf(engine));
    constexpr std::array<const char*, engineCount> labels{"Host → device", "Copy engine",   "Compute",
                                                          "Device → host", "On device",     "Other copies",
                                                          "Peer copies",   "Host functions"};
    return labels.at(indexOf(engine));
}

std::optional<KernelOccupancy> occupancyOf(const Trace& trace, ShapeId shape, GpuOrdinal gpu)
{
    if (!isSet(shape))
        return std::nullopt;
    const TraceDevice& device = trace.device(gpu);
    const LaunchShape& launch = trace.shapes[shape];
    if (device.capability.major == 0 || device.sms == 0 || launch.grid == 0 || launch.block.threads == 0)
        return std::nullopt;
    return KernelOccupancy{trace.names[launch.kernel], launch, device.capability, device.sms,
                           computeOccupancy(nearestArchitecture(device.capability), launch.block)};
}

std::optional<KernelOccupancy> mainOccupancy(const Trace& trace)
{
    if (trace.shapes.empty())
        return std::nullopt;
    // Each shape's time and GPU. A launch adds 1 ns more, so that one of no length counts too.
    Table<ShapeId, std::pair<Nanoseconds, GpuOrdinal>> uses(trace.shapes.size(),
                                                            {0, trace.devices.front().ordinal});
    const CommunicationKernels communication(trace);
    for (const Operation& operation : trace.operations) {
        if (isSet(operation.shape) && !communication.contains(operation))
            uses[operation.shape] = {uses[operation.shape].first + operation.duration() + 1, operation.gpu};
    }
    const auto longest = std::max_element(uses.begin(), uses.end());
    // A run without bars still has its shape.
    if (longest->first == 0 && (trace.source == Source::Imported || !trace.operations.empty()))
        return std::nullopt;
    return occupancyOf(trace, idAt<ShapeId>(longest - uses.begin()), longest->second);
}

} // namespace warpline
