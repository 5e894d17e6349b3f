#include "engine/process/measured/HostTime.h"

#include <algorithm>

namespace warpline::measured {
namespace {

/// The stretches from 0 on that no operation and no host call covers.
std::vector<Interval> gapsIn(const Trace& trace)
{
    std::vector<Interval> busy;
    for (const Operation& operation : trace.operations)
        busy.push_back({operation.start, operation.end});
    for (const HostCall& call : trace.hostCalls)
        busy.push_back({call.start, call.end});
    std::ranges::sort(busy, {}, &Interval::start);
    std::vector<Interval> gaps;
    Nanoseconds reached = 0;
    for (const Interval& each : busy) {
        if (each.start > reached)
            gaps.push_back({reached, each.start});
        reached = std::max(reached, each.end);
    }
    return gaps;
}

/// From the first call that issued an operation to the end of the last operation.
Interval extentOfWork(const Trace& trace)
{
    Interval extent{std::numeric_limits<Nanoseconds>::max(), 0};
    for (const Operation& operation : trace.operations) {
        extent = {std::min(extent.start, operation.start), std::max(extent.end, operation.end)};
        if (isSet(operation.hostCall))
            extent.start = std::min(extent.start, trace.hostCalls[operation.hostCall].start);
    }
    return extent;
}

} // namespace

Nanoseconds leaveOutHostTime(Trace& trace)
{
    // A shorter gap may be no more than a launch's latency, which the simulator knows of.
    constexpr Nanoseconds minHostTime = 20 * microsecond;
    const Interval work = extentOfWork(trace);
    Nanoseconds leftOut = 0;
    Nanoseconds kept = 0;
    // For the end of each gap that goes, how far all that follows moves. No row begins or ends inside a gap.
    std::map<Nanoseconds, Nanoseconds> shifts{{0, 0}};
    for (const Interval& gap : gapsIn(trace)) {
        if (gap.end <= work.start || gap.start >= work.end) {
            leftOut += gap.length();
            shifts[gap.end] = leftOut;
        } else if (gap.length() >= minHostTime) {
            kept += gap.length();
        }
    }
    const auto shift = [&](auto& row) {
        row.start -= std::prev(shifts.upper_bound(row.start))->second;
        row.end -= std::prev(shifts.upper_bound(row.end))->second;
    };
    std::ranges::for_each(trace.operations, shift);
    std::ranges::for_each(trace.hostCalls, shift);
    std::ranges::for_each(trace.ranges, shift);
    trace.projections = projectRanges(trace);
    return kept;
}

} // namespace warpline::measured
