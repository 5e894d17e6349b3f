#include "engine/program/Races.h"

#include "engine/base/Progress.h"
#include "engine/program/Ordering.h"

#include <algorithm>
#include <map>

namespace warpline {
namespace {

/// This many comparisons of two uses take a few seconds.
constexpr std::int64_t maxEffort = 50'000'000;
constexpr std::int64_t effortOfPiece = 25;

/// A stream or a host thread: something whose own calls happen in order.
using Track = std::size_t;

/// A vector clock. For each track, it holds one more than the index of the last call known to be finished.
using Clock = std::vector<std::uint32_t>;

void join(Clock& clock, const Clock& other)
{
    for (std::size_t i = 0; i < other.size(); ++i)
        clock[i] = std::max(clock[i], other[i]);
}

struct Use {
    CallId call;
    Track track;
    bool writes;

    bool isBefore(const Clock& clock) const { return indexOf(call) < clock[track]; }
    bool operator==(const Use&) const = default;
};

/// The uses of one buffer that a later call could still race with, by the offset from which they hold.
class Uses {
public:
    /// Returns the latest earlier use that this one races with.
    std::optional<Use> add(const program::Range& range, const Use& use, const Clock& clock,
                           std::int64_t& effort)
    {
        std::optional<Use> conflict;
        const auto end = splitAt(range.offset + range.bytes);
        for (auto piece = splitAt(range.offset); piece != end;) {
            std::vector<Use>& uses = piece->second;
            effort += std::ssize(uses);
            for (const Use& old : uses) {
                if ((old.writes || use.writes) && old.call != use.call && !old.isBefore(clock) &&
                    (!conflict || old.call > conflict->call))
                    conflict = old;
            }
            // Whatever races with a use that this one follows and covers races with this one too.
            std::erase_if(uses,
                          [&](const Use& old) { return (use.writes || !old.writes) && old.isBefore(clock); });
            uses.push_back(use);
            const bool repeatsPrevious = piece != m_pieces.begin() && std::prev(piece)->second == uses;
            piece = repeatsPrevious ? m_pieces.erase(piece) : std::next(piece);
        }
        return conflict;
    }

private:
    using Pieces = std::map<Bytes, std::vector<Use>>;

    Pieces::iterator splitAt(Bytes offset)
    {
        const auto before = std::prev(m_pieces.upper_bound(offset));
        return m_pieces.try_emplace(before, offset, before->second);
    }

    Pieces m_pieces{{0, {}}};
};

class Checker {
public:
    explicit Checker(const Program& program)
        : m_program(program), m_ordering(program.streams), m_events(program.events.size()),
          m_uses(program.buffers.size())
    {
        const std::size_t tracks = program.streams.size() + program.threadCount();
        m_clocks.assign(tracks, Clock(tracks));
    }

    void check(CallId id)
    {
        const Call& call = m_program.calls[id];
        const CallRole role = roleOf(call);
        const Track host = m_program.streams.size() + call.thread;
        const Track own = isQueued(role) ? indexOf(call.stream) : host;
        Clock& clock = m_clocks[own];
        m_clocks[host][host] = static_cast<std::uint32_t>(indexOf(id) + 1);
        join(clock, m_clocks[host]);
        // An edge comes from its event's last record, or else from the last call of a stream.
        for (const Edge& edge : m_ordering.addAndForget(role, call.stream, eventOf(call))) {
            const Track source = indexOf(m_program.calls[edge.from].stream);
            join(clock, edge.kind == CauseKind::Event ? m_events[eventOf(call)] : m_clocks[source]);
            spendEffort(std::ssize(clock) / 256);
        }
        clock[own] = m_clocks[host][host];
        if (role == CallRole::Record)
            m_events[eventOf(call)] = clock;

        // A free waits only for its own GPU.
        if (const auto* freed = std::get_if<program::Free>(&call.action))
            addUse({{freed->buffer, 0, m_program.buffers[freed->buffer].bytes}, true}, {id, own, true},
                   clock);
        const auto* copy = std::get_if<program::Copy>(&call.action);
        const bool blocks = copy != nullptr && !copy->async;
        // cudaMemcpy from pageable memory returns once it has read its source, which can be before it has
        // written.
        const bool isStaged = blocks && memoryOf(copy->source) == MemoryKind::Pageable;
        for (const program::Touch& touch : touchesOf(m_program, call))
            addUse(touch, {id, isStaged && !touch.writes ? host : own, touch.writes}, clock);
        if (blocks && !isStaged &&
            (memoryOf(copy->source) != MemoryKind::Device || memoryOf(copy->target) != MemoryKind::Device))
            join(m_clocks[host], clock);
    }

    std::vector<Race> races() && { return std::move(m_races); }

private:
    MemoryKind memoryOf(const program::Range& range) const { return m_program.buffers[range.buffer].memory; }

    void spendEffort(std::int64_t effort)
    {
        m_effort += effort;
        if (m_effort > maxEffort)
            fail(ErrorKind::Limit, "So many of these calls' ranges overlap that they cannot be checked for "
                                   "races. Use shorter loops.");
    }

    void addUse(const program::Touch& touch, const Use& use, const Clock& clock)
    {
        program::Range range = touch.range;
        for (std::int64_t i = 0; i < touch.count; ++i) {
            range.offset = touch.range.offset + i * touch.stride;
            const std::optional<Use> conflict = m_uses[range.buffer].add(range, use, clock, m_effort);
            // Each further piece of a strided touch takes memory, and not only time.
            spendEffort(i > 0 ? effortOfPiece : 0);
            if (conflict && (m_races.empty() || m_races.back().second != use.call))
                m_races.push_back({conflict->call, use.call, conflict->writes, use.writes, range.buffer});
        }
    }

    const Program& m_program;
    Ordering m_ordering;
    /// By track.
    std::vector<Clock> m_clocks;
    Table<EventId, Clock> m_events;
    Table<BufferId, Uses> m_uses;
    std::vector<Race> m_races;
    std::int64_t m_effort = 0;
};

} // namespace

std::vector<Race> findRaces(const Program& program, const std::stop_token& stop)
{
    Checker checker(program);
    for (const CallId id : program.calls.ids()) {
        throwIfStopped(stop);
        checker.check(id);
    }
    return std::move(checker).races();
}

} // namespace warpline
