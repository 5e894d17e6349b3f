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
    if (focus.range)
        return fmt::format("the range “{}”", shortened(trace.names[trace.ranges[*focus.range].name], 60));
    return fmt::format("the {} from {}", formatDuration(focus.time.length()),
                       formatDuration(focus.time.start));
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

    Table<OpId, OpId> operations(whole.operations.size(), none<OpId>);
    for (const OpId id : whole.operations.ids()) {
        const Operation& each = whole.operations[id];
        // Migrations have no call, so they go by their time.
        const bool goesByCall = focus.range && isSet(each.hostCall);
        if (goesByCall ? wasIssuedHere(each) : touches(each, slice.extent)) {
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
