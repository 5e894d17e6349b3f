#include "engine/analysis/Lanes.h"

#include "engine/base/Sorting.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

namespace warpline {
namespace {

/// Puts each item in the topmost row that is free when it starts.
std::vector<Row> intoRows(std::vector<Item> items)
{
    // Of two that start together the longer goes first, so that a range lies under the call that holds it.
    // One of no length goes before both, where it needs no row of its own.
    sortNearlySorted(items.begin(), items.end(), [](const Item& a, const Item& b) {
        if (a.start != b.start)
            return a.start < b.start;
        return b.end != b.start && (a.end == a.start || a.end > b.end);
    });
    // Most lanes have one row, which is then the items themselves.
    std::vector<Row> rows(1);
    const auto overlap = [](const Item& a, const Item& b) { return a.end > b.start; };
    if (std::ranges::adjacent_find(items, overlap) == items.end()) {
        Nanoseconds busyTime = 0;
        for (Item& item : items) {
            item.busyBefore = busyTime;
            busyTime += item.end - item.start;
        }
        rows.front() = std::move(items);
        return rows;
    }
    using Busy = std::pair<Nanoseconds, std::size_t>;
    std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy;
    std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> free;
    free.push(0);
    for (Item& item : items) {
        for (; !busy.empty() && busy.top().first <= item.start; busy.pop())
            free.push(busy.top().second);
        if (free.empty()) {
            free.push(rows.size());
            rows.emplace_back();
        }
        Row& row = rows[free.top()];
        item.busyBefore = row.empty() ? 0 : row.back().busyBefore + row.back().end - row.back().start;
        row.push_back(item);
        busy.emplace(item.end, free.top());
        free.pop();
    }
    return rows;
}

std::vector<Lane> hostLanes(const Trace& trace)
{
    // A thread's annotations stand above its calls.
    std::map<std::pair<HostThread, bool>, std::vector<Item>> threads;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        threads[{call.thread, true}].push_back({call.start, call.end, 0, ItemRef::of(id)});
    }
    for (std::uint32_t i = 0; i < trace.ranges.size(); ++i) {
        const HostRange& range = trace.ranges[i];
        threads[{range.thread, range.kind == RangeKind::Staging}].push_back(
            {range.start, range.end, 0, {ItemRef::Table::Ranges, i}});
    }
    const bool hasSeveralThreads =
        !threads.empty() && threads.begin()->first.first != threads.rbegin()->first.first;
    std::vector<Lane> lanes;
    for (auto& [key, items] : threads) {
        const auto [thread, holdsCalls] = key;
        std::string name = holdsCalls ? "Host calls" : "Host ranges";
        if (hasSeveralThreads && trace.threads.empty())
            name = fmt::format("Host thread {}", thread);
        else if (hasSeveralThreads)
            name = fmt::format("{} {}", holdsCalls ? "Calls" : "Ranges", trace.threads[thread].name);
        lanes.push_back({std::move(name), true, intoRows(std::move(items))});
        lanes.back().holdsRanges = !holdsCalls;
    }
    return lanes;
}

void addProjectionLanes(const Trace& trace, std::vector<Lane>& lanes)
{
    std::map<GpuOrdinal, std::vector<Item>> gpus;
    for (std::uint32_t i = 0; i < trace.projections.size(); ++i) {
        const Projection& each = trace.projections[i];
        gpus[each.gpu].push_back({each.time.start, each.time.end, 0, {ItemRef::Table::Projections, i}});
    }
    for (auto& [gpu, items] : gpus) {
        lanes.push_back({trace.devices.size() > 1 ? fmt::format("GPU {} ranges", gpu) : "Ranges on GPU", true,
                         intoRows(std::move(items))});
        lanes.back().holdsRanges = true;
    }
}

void addEngineLanes(const Trace& trace, const Summary& summary, std::vector<Lane>& lanes)
{
    std::map<EngineKey, std::vector<Item>> engines;
    for (const OpId id : trace.operations.ids()) {
        const Operation& each = trace.operations[id];
        engines[engineKeyOf(trace, each)].push_back({each.start, each.end, 0, ItemRef::of(id)});
    }
    if (std::vector<Item>& functions = engines[{0, Engine::Host}]; !functions.empty())
        lanes.push_back({engineLabel(trace, 0, Engine::Host), false, intoRows(std::move(functions))});
    // One GPU keeps its idle lanes, so that they hold still while a knob turns. Several would fill the
    // screen.
    const bool hidesIdle = trace.devices.size() > 1 && !trace.operations.empty();
    for (const EngineUse& use : summary.engines) {
        if (hidesIdle && !engines.contains({use.gpu, use.engine}))
            continue;
        lanes.push_back({engineLabel(trace, use.gpu, use.engine), false,
                         intoRows(std::move(engines[{use.gpu, use.engine}]))});
        if (!trace.operations.empty())
            lanes.back().busyShare = summary.shareOf(use.busy);
    }
}

std::string withGpuInFront(const Trace& trace, GpuOrdinal gpu, const std::string& name)
{
    return trace.devices.size() > 1 ? fmt::format("GPU {} {}", gpu, name) : name;
}

void addStreamLanes(const Trace& trace, std::vector<Lane>& lanes)
{
    std::map<std::pair<GpuOrdinal, StreamId>, std::vector<Item>> streams;
    for (const OpId id : trace.operations.ids()) {
        const Operation& each = trace.operations[id];
        streams[{each.gpu, each.stream}].push_back({each.start, each.end, 0, ItemRef::of(id)});
    }
    for (auto& [key, items] : streams) {
        const auto [gpu, stream] = key;
        const std::string name = isSet(stream) ? trace.streams[stream].name : "page faults";
        lanes.push_back({capitalized(withGpuInFront(trace, gpu, name)), false, intoRows(std::move(items))});
    }
}

} // namespace

std::vector<Lane> lanesOf(const Trace& trace, const Summary& summary, LaneMode mode)
{
    std::vector<Lane> lanes;
    if (mode == LaneMode::Engines)
        addEngineLanes(trace, summary, lanes);
    else
        addStreamLanes(trace, lanes);
    addProjectionLanes(trace, lanes);

    // A capture's many threads and nested ranges must not push the GPU out of sight.
    constexpr std::size_t maxRowsAbove = 4;
    std::vector<Lane> host = hostLanes(trace);
    std::size_t rows = 0;
    for (const Lane& lane : host)
        rows += lane.rows.size();
    const bool goBelow = trace.source == Source::Imported && rows > maxRowsAbove;
    std::ranges::move(host, std::inserter(lanes, goBelow ? lanes.end() : lanes.begin()));
    return lanes;
}

std::string streamLabel(const Trace& trace, StreamId stream)
{
    return withGpuInFront(trace, trace.streams[stream].gpu, trace.streams[stream].name);
}

std::span<const Item> itemsIn(const Row& row, Nanoseconds from, Nanoseconds to)
{
    const auto first = std::ranges::lower_bound(row, from, {}, &Item::end);
    return {first, std::ranges::upper_bound(first, row.end(), to, {}, &Item::start)};
}

std::string labelOf(const Trace& trace, ItemRef item)
{
    if (const auto range = rangeOf(trace, item))
        return trace.names[trace.ranges[*range].name];
    if (item.table == ItemRef::Table::HostCalls)
        return trace.names[trace.hostCalls[idAt<HostCallId>(item.index)].name];
    return trace.labelOf(trace.operations[item.operation()]);
}

Interval timeOf(const Trace& trace, ItemRef item)
{
    const auto of = [](const auto& row) { return Interval{row.start, row.end}; };
    switch (item.table) {
    case ItemRef::Table::HostCalls: return of(trace.hostCalls[idAt<HostCallId>(item.index)]);
    case ItemRef::Table::Ranges: return of(trace.ranges[item.index]);
    case ItemRef::Table::Projections: return trace.projections[item.index].time;
    case ItemRef::Table::Operations: break;
    }
    return of(trace.operations[item.operation()]);
}

std::optional<std::uint32_t> rangeOf(const Trace& trace, ItemRef item)
{
    if (item.table == ItemRef::Table::Projections)
        return trace.projections[item.index].range;
    return item.table == ItemRef::Table::Ranges ? std::optional(item.index) : std::nullopt;
}

} // namespace warpline
