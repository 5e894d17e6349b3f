#include "engine/recorder/watch/UnfinishedWork.h"

#include "engine/program/Touches.h"

namespace warpline::recorder::watch {

void UnfinishedWork::add(CallId call, const std::function<bool(BufferId)>& isWatched,
                         const Listener& listener)
{
    const races::HappensBefore::Step step = m_order.add(call);
    const races::Clock& known = m_order.hostClock(m_program.calls[call].thread);
    for (const program::Touch& touch : touchesOf(m_program, m_program.calls[call])) {
        const races::Use use = step.useOf(touch);
        if (use.isBefore(known) || !isWatched(touch.range.buffer))
            continue;
        Entry& entry = m_byTrack[use.track].emplace_back(Entry{touch, use});
        entry.touch.writes = use.writes;
        listener(entry.touch, 1);
        ++m_size;
    }
    for (auto& [track, entries] : m_byTrack) {
        for (; !entries.empty() && entries.front().use.isBefore(known); entries.pop_front()) {
            listener(entries.front().touch, -1);
            --m_size;
        }
    }
    std::erase_if(m_byTrack, [](const auto& each) { return each.second.empty(); });
}

void UnfinishedWork::forget(BufferId buffer)
{
    const auto isOfBuffer = [&](const Entry& entry) { return entry.touch.range.buffer == buffer; };
    for (auto& [track, entries] : m_byTrack)
        m_size -= static_cast<std::int64_t>(std::erase_if(entries, isOfBuffer));
}

bool UnfinishedWork::conflictsWith(const program::Touch& host) const
{
    std::int64_t comparisons = 0;
    for (const auto& [track, entries] : m_byTrack) {
        for (const Entry& entry : entries) {
            if ((host.writes || entry.touch.writes) && overlap(entry.touch, host, comparisons))
                return true;
        }
    }
    return false;
}

} // namespace warpline::recorder::watch
