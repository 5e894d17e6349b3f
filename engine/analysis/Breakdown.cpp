#include "engine/analysis/Breakdown.h"

#include "engine/base/Sorting.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace {

/// The operations in streams and the page faults together, sorted by their starts.
std::vector<OpId> allByStart(const Trace& trace, const Prerequisites& prerequisites)
{
    const auto startOf = [&](OpId id) { return trace.operations[id].start; };
    std::vector<OpId> faults;
    for (const OpId id : trace.operations.ids()) {
        if (!isSet(trace.operations[id].stream))
            faults.push_back(id);
    }
    sortBy(faults, startOf);
    std::vector<OpId> all(trace.operations.size());
    std::ranges::merge(prerequisites.startOrder, faults, all.begin(), {}, startOf, startOf);
    return all;
}

} // namespace

Activity activityOf(const Operation& operation, const CommunicationKernels& communication)
{
    if (operation.kind == OpKind::HostFunction)
        return Activity::Idle;
    if (operation.kind == OpKind::Graph)
        return Activity::Compute;
    if (operation.kind != OpKind::Kernel)
        return Activity::Copy;
    return communication.contains(operation) ? Activity::Communication : Activity::Compute;
}

BusyAndIdle busyAndIdleOf(const Trace& trace, const Prerequisites& prerequisites)
{
    BusyAndIdle result;
    if (trace.operations.empty())
        return result;
    const std::vector<OpId> order = allByStart(trace, prerequisites);
    const CommunicationKernels communication(trace);
    const Nanoseconds begin = trace.operations[order.front()].start;

    // For each activity, the time covered by it or by one before it, and how far that cover reaches.
    constexpr std::size_t anyWork = indexOf(Activity::Copy);
    std::array<Nanoseconds, anyWork + 1> covered{};
    std::array<Nanoseconds, anyWork + 1> reached{begin, begin, begin};
    OpId last = order.front();
    for (const OpId id : order) {
        const Operation& operation = trace.operations[id];
        const Activity activity = activityOf(operation, communication);
        if (activity != Activity::Idle && operation.start > reached[anyWork])
            result.pauses.push_back({{reached[anyWork], operation.start}, id});
        for (std::size_t level = indexOf(activity); level <= anyWork; ++level) {
            const Nanoseconds from = std::max(operation.start, reached.at(level));
            covered.at(level) += std::max<Nanoseconds>(operation.end - from, 0);
            reached.at(level) = std::max(reached.at(level), operation.end);
        }
        if (operation.end > trace.operations[last].end)
            last = id;
    }
    const Nanoseconds end = trace.operations[last].end;
    // Only a host function can end after all the GPU's work.
    if (end > reached[anyWork])
        result.pauses.push_back({{reached[anyWork], end}, last});
    result.breakdown.times = {covered[0], covered[1] - covered[0], covered[2] - covered[1],
                              end - begin - covered[2]};
    return result;
}

std::string_view nameOf(Activity activity)
{
    constexpr std::array<std::string_view, activityCount> names{"compute", "communication", "copy", "idle"};
    return names.at(indexOf(activity));
}

std::string_view describe(Activity activity)
{
    constexpr std::array<std::string_view, activityCount> texts{"compute", "exposed communication",
                                                                "exposed copies", "idle"};
    return texts.at(indexOf(activity));
}

std::string describe(const Breakdown& breakdown)
{
    std::vector<std::string> parts;
    for (const Activity activity : IdRange<Activity>{activityCount}) {
        if (breakdown[activity] > 0)
            parts.push_back(
                fmt::format("{} {}", formatPercent(breakdown.shareOf(activity)), describe(activity)));
    }
    return listed(parts, "and");
}

} // namespace warpline
