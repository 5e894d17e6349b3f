#include "engine/analysis/steps/IssueOrder.h"

#include "engine/base/Sorting.h"

namespace warpline {

IssueOrder::IssueOrder(const Trace& trace, const std::vector<OpId>& operations)
{
    m_entries.reserve(operations.size());
    for (const OpId id : operations) {
        const Operation& each = trace.operations[id];
        m_entries.push_back({isSet(each.hostCall) ? trace.hostCalls[each.hostCall].start : each.start, id});
    }
    sortBy(m_entries, &Entry::issued);
    m_timeBefore.reserve(m_entries.size() + 1);
    m_timeBefore.push_back(0);
    for (const Entry& entry : m_entries)
        m_timeBefore.push_back(m_timeBefore.back() + trace.operations[entry.operation].duration());
}

Positions IssueOrder::issuedIn(const HostRange& range) const
{
    const auto positionAt = [this](Nanoseconds time) {
        return static_cast<std::size_t>(std::ranges::lower_bound(m_entries, time, {}, &Entry::issued) -
                                        m_entries.begin());
    };
    return {positionAt(range.start), positionAt(range.end)};
}

std::vector<const HostRange*> outermostFirst(const Trace& trace)
{
    std::vector<const HostRange*> ranges;
    for (const HostRange& range : trace.ranges) {
        if (range.kind == RangeKind::Nvtx || range.kind == RangeKind::Operator)
            ranges.push_back(&range);
    }
    sortNearlySorted(ranges.begin(), ranges.end(),
                     [](const HostRange* a, const HostRange* b) { return comesBefore(*a, *b); });
    return ranges;
}

} // namespace warpline
