#include "engine/analysis/whatif/Stretches.h"

#include <algorithm>

namespace warpline::whatif {
namespace {

constexpr std::size_t stretchesInSample = 3;
constexpr std::size_t operationsInStretch = 8'000;

bool runsDuring(const Operation& operation, Interval time)
{
    return operation.start < time.end && (operation.end > time.start || operation.start >= time.start);
}

bool isInFocus(const Trace& whole, const Operation& operation, const Focus& focus)
{
    if (!focus.range || !isSet(operation.hostCall))
        return runsDuring(operation, focus.time);
    const HostCall& call = whole.hostCalls[operation.hostCall];
    return call.start >= focus.time.start && call.start < focus.time.end &&
           whole.processOf(call.thread) == whole.processOf(whole.ranges[*focus.range].thread);
}

Slice everythingIn(const Trace& whole)
{
    Slice slice{{.source = whole.source,
                 .devices = whole.devices,
                 .streams = whole.streams,
                 .operations = whole.operations,
                 .hostCalls = whole.hostCalls,
                 .ranges = whole.ranges,
                 .names = whole.names,
                 .shapes = whole.shapes,
                 .threads = whole.threads},
                {0, whole.end()}};
    slice.originals.reserve(whole.operations.size());
    for (const OpId id : whole.operations.ids())
        slice.originals.add(id);
    return slice;
}

Slice stretchWithItsCalls(const Trace& whole, Interval time)
{
    Nanoseconds firstCall = time.start;
    for (const Operation& operation : whole.operations) {
        if (isSet(operation.hostCall) && runsDuring(operation, time))
            firstCall = std::min(firstCall, whole.hostCalls[operation.hostCall].start);
    }
    Slice slice = sliceOf(whole, {{firstCall, time.end}});
    const Table<OpId, Operation> all = std::exchange(slice.trace.operations, {});
    const Table<OpId, OpId> originals = std::exchange(slice.originals, {});
    Table<OpId, OpId> kept(all.size(), none<OpId>);
    const Nanoseconds start = time.start - firstCall;
    for (const OpId id : all.ids()) {
        if (!runsDuring(whole.operations[originals[id]], time))
            continue;
        Operation operation = all[id];
        if (operation.start < start) {
            // A copy that is cut off keeps its rate.
            const double share = ratio(operation.end - start, operation.duration());
            operation.bytes = std::llround(static_cast<double>(operation.bytes) * share);
            operation.start = start;
        }
        kept[id] = slice.trace.operations.add(operation);
        slice.originals.add(originals[id]);
    }
    for (Operation& operation : slice.trace.operations)
        operation.blocker = isSet(operation.blocker) ? kept[operation.blocker] : none<OpId>;
    return slice;
}

} // namespace

Slice sliceToReplay(const Trace& whole, const std::optional<Focus>& focus)
{
    if (!focus)
        return everythingIn(whole);
    return focus->range ? sliceOf(whole, *focus) : stretchWithItsCalls(whole, focus->time);
}

Sample sampleOf(const Trace& whole, const std::optional<Focus>& focus)
{
    std::vector<Nanoseconds> starts;
    Nanoseconds end = 0;
    for (const Operation& operation : whole.operations) {
        if (focus && !isInFocus(whole, operation, *focus))
            continue;
        starts.push_back(operation.start);
        end = std::max(end, operation.end);
    }
    if (starts.size() <= (stretchesInSample + 1) * operationsInStretch)
        return {};
    const auto startOf = [&](std::size_t rank) {
        const auto nth = starts.begin() + static_cast<std::ptrdiff_t>(rank);
        std::nth_element(starts.begin(), nth, starts.end());
        return *nth;
    };
    Sample sample{.operations = std::ssize(starts), .span = end - std::ranges::min(starts)};
    for (std::size_t i = 0; i < stretchesInSample; ++i) {
        const std::size_t middle = starts.size() * (2 * i + 1) / (2 * stretchesInSample);
        sample.stretches.push_back(
            {{startOf(middle - operationsInStretch / 2), startOf(middle + operationsInStretch / 2)}});
    }
    return sample;
}

} // namespace warpline::whatif
