#include "engine/run/Slice.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/run/Trace.h"

#include <algorithm>

namespace warpline {
namespace {

template <class Row>
bool touches(const Row& row, const Interval& time)
{
    return row.start < time.end && (row.end > time.start || row.start >= time.start);
}

template <class Row>
Row clipped(Row row, const Interval& time)
{
    row.start = std::max(row.start, time.start);
    row.end = std::min(row.end, time.end);
    return row;
}

/// A copy that is cut off keeps its rate.
Operation clippedAtItsRate(const Operation& whole, const Interval& time)
{
    Operation part = clipped(whole, time);
    if (part.duration() < whole.duration())
        part.bytes =
            std::llround(static_cast<double>(whole.bytes) * ratio(part.duration(), whole.duration()));
    return part;
}

/// Decides which of the operations that have no host call belong to a range's work.
class UnlinkedWork {
public:
    template <class WasIssuedHere>
    UnlinkedWork(const Trace& trace, const Interval& range, WasIssuedHere wasIssuedHere)
        : m_inStream(trace.streams.size(), {never, 0}), m_time(range)
    {
        Nanoseconds firstStart = never;
        Nanoseconds backlogEnd = 0;
        for (const Operation& each : trace.operations) {
            if (!isSet(each.hostCall))
                continue;
            m_hasCalls = true;
            if (trace.hostCalls[each.hostCall].start < range.start)
                backlogEnd = std::max(backlogEnd, each.end);
            if (!wasIssuedHere(each))
                continue;
            firstStart = std::min(firstStart, each.start);
            m_time.end = std::max(m_time.end, each.end);
            if (isSet(each.stream)) {
                Interval& own = m_inStream[each.stream];
                own = {std::min(own.start, each.start), std::max(own.end, each.end)};
            }
        }
        m_time.start = std::min(std::max(range.start, backlogEnd), firstStart);
    }

    bool contains(const Operation& operation) const
    {
        // A migration never has a call. It counts once the work of earlier ranges is over.
        if (!m_hasCalls || isMigration(operation.kind))
            return m_time.length() > 0 && touches(operation, m_time);
        // Any other was issued before the capture began, unless its stream ran it amid the range's own.
        const Interval& own = m_inStream[operation.stream];
        return operation.start >= own.start && operation.end <= own.end;
    }

private:
    static constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

    Table<StreamId, Interval> m_inStream;
    Interval m_time;
    bool m_hasCalls = false;
};

std::string someRangeNames(const Trace& trace)
{
    constexpr std::size_t maxNames = 8;
    // A framework's operators are many, and would crowd out the user's own names.
    const RangeKind listedKind = std::ranges::count(trace.ranges, RangeKind::Nvtx, &HostRange::kind) > 0
                                     ? RangeKind::Nvtx
                                     : RangeKind::Operator;
    std::vector<std::string> names;
    for (const HostRange& range : trace.ranges) {
        std::string name = '"' + shortened(trace.names[range.name], 40) + '"';
        if (range.kind == listedKind && std::ranges::find(names, name) == names.end())
            names.push_back(std::move(name));
        if (names.size() == maxNames)
            return "Its first are " + listed(names, "and");
    }
    return names.empty() ? "It has no NVTX ranges" : "It has " + listed(names, "and");
}

} // namespace

Focus focusOnRange(const Trace& trace, std::uint32_t range)
{
    return {{trace.ranges.at(range).start, trace.ranges.at(range).end}, range};
}

Focus focusOnRange(const Trace& trace, std::string_view name, std::int64_t nth)
{
    std::int64_t seen = 0;
    for (std::uint32_t i = 0; i < trace.ranges.size(); ++i) {
        if (trace.names[trace.ranges[i].name] == name && ++seen == nth)
            return focusOnRange(trace, i);
    }
    if (seen > 0)
        fail(ErrorKind::Usage, "The trace has {} called \"{}\", counted from 1.", counted(seen, "range"),
             name);
    fail(ErrorKind::Usage, "The trace has no range called \"{}\". {}.", name, someRangeNames(trace));
}

std::string describe(const Trace& trace, const Focus& focus)
{
    if (!focus.range)
        return fmt::format("the {} from {}", formatDuration(focus.time.length()),
                           formatDuration(focus.time.start));
    const HostRange& first = trace.ranges[*focus.range];
    const auto quoted = [&](const HostRange& range) {
        return fmt::format("“{}”", shortened(trace.names[range.name], 60));
    };
    const auto last = std::ranges::find_if(trace.ranges, [&](const HostRange& each) {
        return each.start >= first.end && each.end == focus.time.end && each.thread == first.thread;
    });
    if (first.end == focus.time.end || last == trace.ranges.end())
        return "the range " + quoted(first);
    if (last->name != first.name)
        return fmt::format("the ranges {} to {}", quoted(first), quoted(*last));
    const auto count = std::ranges::count_if(trace.ranges, [&](const HostRange& each) {
        return each.name == first.name && each.thread == first.thread && touches(each, focus.time);
    });
    return fmt::format("{} ranges called {}", withCommas(count), quoted(first));
}

Slice sliceOf(const Trace& whole, const Focus& focus)
{
    Slice slice{{.source = whole.source,
                 .devices = whole.devices,
                 .streams = whole.streams,
                 .names = whole.names,
                 .shapes = whole.shapes,
                 .threads = whole.threads},
                focus.time};
    Trace& part = slice.trace;
    const auto belongs = [&](const auto& row) {
        if (!focus.range)
            return touches(row, focus.time);
        return row.start >= focus.time.start && row.start < focus.time.end &&
               whole.processOf(row.thread) == whole.processOf(whole.ranges[*focus.range].thread);
    };

    Table<HostCallId, HostCallId> calls(whole.hostCalls.size(), none<HostCallId>);
    for (const HostCallId id : whole.hostCalls.ids()) {
        if (belongs(whole.hostCalls[id]))
            calls[id] = part.hostCalls.add(clipped(whole.hostCalls[id], focus.time));
    }
    for (const HostRange& range : whole.ranges) {
        if (belongs(range))
            part.ranges.push_back(clipped(range, focus.time));
    }
    const auto wasIssuedHere = [&](const Operation& each) {
        return isSet(each.hostCall) && isSet(calls[each.hostCall]);
    };
    for (const Operation& each : whole.operations) {
        if (focus.range && wasIssuedHere(each))
            slice.extent = {std::min(slice.extent.start, each.start), std::max(slice.extent.end, each.end)};
    }

    const UnlinkedWork unlinked(whole, focus.time, wasIssuedHere);
    const auto isInPart = [&](const Operation& each) {
        if (!focus.range)
            return touches(each, focus.time);
        return isSet(each.hostCall) ? wasIssuedHere(each) : unlinked.contains(each);
    };
    Table<OpId, OpId> operations(whole.operations.size(), none<OpId>);
    for (const OpId id : whole.operations.ids()) {
        const Operation& each = whole.operations[id];
        if (isInPart(each)) {
            operations[id] = part.operations.add(clippedAtItsRate(each, slice.extent));
            slice.originals.add(id);
        }
    }
    for (Operation& each : part.operations) {
        each.hostCall = isSet(each.hostCall) ? calls[each.hostCall] : none<HostCallId>;
        each.blocker = isSet(each.blocker) ? operations[each.blocker] : none<OpId>;
    }
    part.projections = projectRanges(part);
    shiftTimes(part, -slice.extent.start);
    return slice;
}

void shiftTimes(Trace& trace, Nanoseconds shift)
{
    const auto move = [shift](auto& row) {
        row.start = std::max<Nanoseconds>(row.start + shift, 0);
        row.end = std::max<Nanoseconds>(row.end + shift, 0);
    };
    std::ranges::for_each(trace.operations, move);
    std::ranges::for_each(trace.hostCalls, move);
    std::ranges::for_each(trace.ranges, move);
    std::ranges::for_each(trace.projections, move, &Projection::time);
}

} // namespace warpline
