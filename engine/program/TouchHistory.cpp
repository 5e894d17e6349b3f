#include "engine/program/TouchHistory.h"

#include "engine/program/Touches.h"

namespace warpline::races {
namespace {

/// A touch of up to this many pieces is taken as that many plain ones.
constexpr std::int64_t maxPlainPieces = 4;
/// To look at one entry of a log takes as long as this many comparisons in a UseHistory.
constexpr std::int64_t effortOfEntry = 4;

bool isStrided(const program::Touch& touch)
{
    return hasGaps(touch) && touch.count > maxPlainPieces;
}

UseHistory::Extent extentOf(const program::Touch& touch)
{
    return {touch.range.offset, touch.range.offset + hullOf(touch).bytes};
}

template <class Visit>
void forEachPlainPiece(const program::Touch& touch, Visit visit)
{
    if (!hasGaps(touch)) {
        visit(extentOf(touch));
        return;
    }
    for (std::int64_t i = 0; i < touch.count; ++i) {
        const Bytes begin = touch.range.offset + i * touch.stride;
        visit(UseHistory::Extent{begin, begin + touch.range.bytes});
    }
}

} // namespace

void TouchHistory::Log::add(const program::Touch& touch, const Use& use)
{
    Entries& entries = m_byTrack[use.track];
    const auto [position, isNew] =
        m_positions.try_emplace({use.track, touch.range.offset, touch.range.bytes, touch.count, touch.stride,
                                 use.writes, use.isAtomic});
    if (!isNew)
        entries.erase(position->second);
    position->second = entries.emplace(entries.begin(), touch, use);
}

void TouchHistory::Log::search(const program::Touch& touch, const Use& use, const Clock& clock,
                               std::optional<Use>& conflict, std::int64_t& comparisons) const
{
    for (const auto& [track, entries] : m_byTrack) {
        for (const auto& [oldTouch, old] : entries) {
            comparisons += effortOfEntry;
            if (old.isBefore(clock) || (conflict && old.call <= conflict->call))
                break;
            if (old.conflictsWith(use) && overlap(oldTouch, touch, comparisons))
                conflict = old;
        }
    }
}

void TouchHistory::expect(const program::Touch& touch)
{
    if (hasGaps(touch))
        m_expectedHulls.push_back(extentOf(touch));
    if (!isStrided(touch))
        forEachPlainPiece(touch, [this](UseHistory::Extent piece) { m_expectedPlain.push_back(piece); });
}

void TouchHistory::build()
{
    if (!m_expectedHulls.empty()) {
        m_expectedHulls.insert(m_expectedHulls.end(), m_expectedPlain.begin(), m_expectedPlain.end());
        m_hulls.emplace(std::exchange(m_expectedHulls, {}));
    }
    m_plain.emplace(std::exchange(m_expectedPlain, {}));
}

std::optional<Use> TouchHistory::add(const program::Touch& touch, const Use& use, const Clock& clock,
                                     std::int64_t& comparisons)
{
    if (!m_plain)
        build();
    std::optional<Use> conflict;
    if (!isStrided(touch)) {
        forEachPlainPiece(touch, [&](UseHistory::Extent piece) {
            const std::optional<Use> found = m_plain->add(piece, use, clock, comparisons);
            if (found && (!conflict || found->call > conflict->call))
                conflict = found;
        });
    }
    if (!m_hulls)
        return conflict;
    if (m_hulls->add(extentOf(touch), use, clock, comparisons)) {
        m_stridedLog.search(touch, use, clock, conflict, comparisons);
        if (isStrided(touch))
            m_plainLog.search(touch, use, clock, conflict, comparisons);
    }
    Log& log = isStrided(touch) ? m_stridedLog : m_plainLog;
    log.add(touch, use);
    return conflict;
}

} // namespace warpline::races
