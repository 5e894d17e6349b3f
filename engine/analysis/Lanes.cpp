#include "engine/analysis/Lanes.h"

#include "engine/base/Sorting.h"
#include "engine/base/Text.h"
#include "engine/run/Communication.h"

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
        item.busyBefore = busyTimeOf(row);
        row.push_back(item);
        busy.emplace(item.end, free.top());
        free.pop();
    }
    return rows;
}

/// Returns the time in which at least one of the items lasts.
Nanoseconds coveredTime(const std::vector<Row>& rows)
{
    if (rows.size() == 1)
        return busyTimeOf(rows.front());
    std::vector<Interval> times;
    for (const Row& row : rows) {
        for (const Item& item : row)
            times.push_back({item.start, item.end});
    }
    sortBy(times, &Interval::start);
    Nanoseconds covered = 0;
    Nanoseconds reached = times.front().start;
    for (const auto& [start, end] : times) {
        covered += std::max<Nanoseconds>(0, end - std::max(start, reached));
        reached = std::max(reached, end);
    }
    return covered;
}

std::string withGpuInFront(const Trace& trace, GpuOrdinal gpu, const std::string& name)
{
    return trace.devices.size() > 1 ? fmt::format("GPU {} {}", gpu, name) : name;
}

class LaneMaker {
public:
    LaneMaker(const Trace& trace, const LaneOptions& options)
        : m_trace(trace), m_isCapture(trace.source == Source::Imported || options.predictsCapture)
    {
        const std::string wanted = lowerCase(trimmed(options.rangeFilter));
        for (const std::string& name : trace.names)
            m_passesFilter.push_back(wanted.empty() || contains(lowerCase(name), wanted));
    }

    std::vector<Lane> make(const Summary& summary, LaneMode mode) &&
    {
        if (!m_isCapture)
            addHostLanes();
        if (mode == LaneMode::Engines)
            addEngineLanes(summary);
        else
            addStreamLanes();
        addProjectionLanes();
        if (m_isCapture)
            addHostLanes();
        return std::move(m_lanes);
    }

private:
    struct ThreadItems {
        HostThread thread = 0;
        std::vector<Item> ranges;
        std::vector<Item> calls;
    };

    Lane& add(std::string name, bool isThin, std::vector<Item> items)
    {
        return m_lanes.emplace_back(Lane{std::move(name), isThin, intoRows(std::move(items))});
    }

    bool passesFilter(std::uint32_t range) const
    {
        return m_passesFilter[indexOf(m_trace.ranges[range].name)];
    }

    /// A capture's threads are sorted by their numbers of calls, so that the one that feeds the GPU is first.
    std::vector<ThreadItems> itemsByThread() const
    {
        std::map<HostThread, ThreadItems> byThread;
        for (const HostCallId id : m_trace.hostCalls.ids()) {
            const HostCall& call = m_trace.hostCalls[id];
            byThread[call.thread].calls.push_back({call.start, call.end, 0, ItemRef::of(id)});
        }
        for (std::uint32_t i = 0; i < m_trace.ranges.size(); ++i) {
            const HostRange& range = m_trace.ranges[i];
            ThreadItems& items = byThread[range.thread];
            const Item item{range.start, range.end, 0, {ItemRef::Table::Ranges, i}};
            if (range.kind == RangeKind::Staging || range.kind == RangeKind::Overhead)
                items.calls.push_back(item);
            else if (passesFilter(i))
                items.ranges.push_back(item);
        }
        std::vector<ThreadItems> threads;
        for (auto& [thread, items] : byThread) {
            items.thread = thread;
            threads.push_back(std::move(items));
        }
        if (m_isCapture)
            std::ranges::stable_sort(threads, std::greater<>(),
                                     [](const ThreadItems& each) { return each.calls.size(); });
        return threads;
    }

    void addHostLanes()
    {
        std::vector<ThreadItems> threads = itemsByThread();
        for (std::size_t i = 0; i < threads.size(); ++i) {
            ThreadItems& items = threads[i];
            std::string rangesName = "Host ranges";
            std::string callsName = "Host calls";
            if (threads.size() > 1 && m_trace.threads.empty()) {
                rangesName = fmt::format("Thread {} ranges", items.thread);
                callsName = fmt::format("Host thread {}", items.thread);
            } else if (threads.size() > 1) {
                const std::string& name = m_trace.threads[items.thread].name;
                // "Host calls 237" would read as a count.
                const bool isNumber = name.find_first_not_of("0123456789") == std::string::npos;
                rangesName = isNumber ? fmt::format("Thread {} ranges", name) : "Host ranges " + name;
                callsName = isNumber ? fmt::format("Thread {} calls", name) : "Host calls " + name;
            }
            const std::size_t rank = m_isCapture ? i + 1 : 0;
            // A thread's annotations stand above its calls.
            if (!items.ranges.empty()) {
                Lane& lane = add(rangesName, true, std::move(items.ranges));
                lane.holdsRanges = true;
                lane.threadRank = rank;
            }
            if (!items.calls.empty())
                add(callsName, true, std::move(items.calls)).threadRank = rank;
        }
    }

    void addProjectionLanes()
    {
        std::map<GpuOrdinal, std::vector<Item>> gpus;
        for (std::uint32_t i = 0; i < m_trace.projections.size(); ++i) {
            const Projection& each = m_trace.projections[i];
            if (passesFilter(each.range))
                gpus[each.gpu].push_back(
                    {each.time.start, each.time.end, 0, {ItemRef::Table::Projections, i}});
        }
        for (auto& [gpu, items] : gpus) {
            const bool hasSeveralGpus = m_trace.devices.size() > 1;
            add(hasSeveralGpus ? fmt::format("GPU {} ranges", gpu) : "Ranges on GPU", true, std::move(items))
                .holdsRanges = true;
        }
    }

    void addEngineLanes(const Summary& summary)
    {
        std::map<EngineKey, std::vector<Item>> engines;
        std::map<GpuOrdinal, std::vector<Item>> communication;
        const CommunicationKernels communicationKernels(m_trace);
        for (const OpId id : m_trace.operations.ids()) {
            const Operation& each = m_trace.operations[id];
            const Item item{each.start, each.end, 0, ItemRef::of(id)};
            if (communicationKernels.contains(each))
                communication[each.gpu].push_back(item);
            else
                engines[engineKeyOf(m_trace, each)].push_back(item);
        }
        if (std::vector<Item>& functions = engines[{0, Engine::Host}]; !functions.empty())
            add(engineLabel(m_trace, 0, Engine::Host), false, std::move(functions));
        // One GPU keeps its idle lanes, so that they hold still while a knob turns. Several would fill the
        // screen.
        const bool hidesIdle = (m_isCapture || m_trace.devices.size() > 1) && !m_trace.operations.empty();
        for (const EngineUse& use : summary.engines) {
            const bool sharesSms = use.engine == Engine::Compute && communication.contains(use.gpu);
            if (!hidesIdle || engines.contains({use.gpu, use.engine})) {
                Lane& lane = add(engineLabel(m_trace, use.gpu, use.engine), false,
                                 std::move(engines[{use.gpu, use.engine}]));
                if (!m_trace.operations.empty())
                    lane.busyShare = summary.shareOf(sharesSms ? coveredTime(lane.rows) : use.busy);
            }
            if (sharesSms) {
                Lane& lane = add(capitalized(withGpuInFront(m_trace, use.gpu, "communication")), false,
                                 std::move(communication[use.gpu]));
                lane.busyShare = summary.shareOf(coveredTime(lane.rows));
            }
        }
    }

    void addStreamLanes()
    {
        std::map<std::pair<GpuOrdinal, StreamId>, std::vector<Item>> streams;
        for (const OpId id : m_trace.operations.ids()) {
            const Operation& each = m_trace.operations[id];
            streams[{each.gpu, each.stream}].push_back({each.start, each.end, 0, ItemRef::of(id)});
        }
        for (auto& [key, items] : streams) {
            const auto [gpu, stream] = key;
            const std::string name =
                withGpuInFront(m_trace, gpu, isSet(stream) ? streamName(m_trace, stream) : "page faults");
            // An array's element keeps the letter case that it has in the code.
            add(name.ends_with(']') ? name : capitalized(name), false, std::move(items));
        }
    }

    const Trace& m_trace;
    bool m_isCapture;
    /// Has a flag for each name.
    std::vector<bool> m_passesFilter;
    std::vector<Lane> m_lanes;
};

} // namespace

std::vector<Lane> lanesOf(const Trace& trace, const Summary& summary, LaneMode mode,
                          const LaneOptions& options)
{
    return LaneMaker(trace, options).make(summary, mode);
}

Nanoseconds busyTimeOf(const Row& row)
{
    return row.empty() ? 0 : row.back().busyBefore + row.back().end - row.back().start;
}

std::string streamName(const Trace& trace, StreamId stream)
{
    const std::string& name = trace.streams[stream].name;
    const std::vector<std::string_view> words = split(name, ' ');
    if (trace.source == Source::Imported || words.size() != 2 || !parseInteger(words.back()))
        return name;
    // A profiler's numbers, which a prediction keeps, do not start at 0 as an array's do.
    const std::string first = fmt::format("{} 0", words.front());
    if (std::ranges::count(trace.streams, first, &Stream::name) == 0)
        return name;
    return fmt::format("{}[{}]", words.front(), words.back());
}

std::string streamLabel(const Trace& trace, StreamId stream)
{
    return withGpuInFront(trace, trace.streams[stream].gpu, streamName(trace, stream));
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
