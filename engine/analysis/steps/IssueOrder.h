#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// The positions from `first` up to, but without, `end`.
struct Positions {
    std::size_t first = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - first; }
};

/// Some of a trace's operations, in the order in which the host issued them. One that has no call counts as
/// issued at its start.
class IssueOrder {
public:
    IssueOrder(const Trace& trace, const std::vector<OpId>& operations);

    std::size_t size() const { return m_entries.size(); }
    OpId operationAt(std::size_t position) const { return m_entries[position].operation; }
    Nanoseconds issueTimeAt(std::size_t position) const { return m_entries[position].issued; }

    Positions issuedIn(const HostRange& range) const;
    /// Sums the operations' durations in constant time.
    Nanoseconds gpuTime(Positions positions) const
    {
        return m_timeBefore[positions.end] - m_timeBefore[positions.first];
    }

private:
    struct Entry {
        Nanoseconds issued;
        OpId operation;
    };
    std::vector<Entry> m_entries;
    std::vector<Nanoseconds> m_timeBefore;
};

/// Orders ranges by their starts, with one that holds another before it.
constexpr bool comesBefore(const HostRange& a, const HostRange& b)
{
    return a.start != b.start ? a.start < b.start : a.end > b.end;
}

/// The NVTX ranges and the operators, in that order of starts.
std::vector<const HostRange*> outermostFirst(const Trace& trace);

} // namespace warpline
