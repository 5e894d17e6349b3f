#pragma once

#include "engine/program/Ordering.h"
#include "engine/program/UseHistory.h"

#include <set>

namespace warpline::races {

/// Works out which calls are known to be finished when another takes effect. Only what CUDA promises counts
/// as order, and not what a driver usually does. It takes a Program's calls in order, and the Program may
/// grow meanwhile.
class HappensBefore {
public:
    explicit HappensBefore(const Program& program);

    /// One call's place in the order. It is valid until the next add().
    struct Step {
        CallId call;
        Track track;
        /// It is the host's track for an upload whose source the driver copies before the call returns.
        Track readingTrack;
        const Clock* clock;

        Use useOf(const program::Touch& touch) const;
    };
    Step add(CallId id);

    /// Says what a host thread knows to be finished after the calls so far.
    const Clock& hostClock(HostThread thread);
    bool isRegistered(BufferId buffer) const { return m_registered.contains(buffer); }
    /// Returns the work done since it was last asked, in comparisons.
    std::int64_t takeEffort() { return std::exchange(m_effort, 0); }

private:
    /// What the host can count on when a call that queues work returns.
    enum class HostPromise : std::uint8_t {
        Nothing,
        SourceStaged, ///< The source is read.
        SourceRead,   ///< The stream's earlier work is done as well, but the target may be unwritten.
        Finished,
    };

    Track addTrack();
    Track trackOf(HostThread thread);
    void followTables();
    void follow(std::span<const Edge> edges, const Call& call, Clock& clock);
    HostPromise promiseOf(const Call& call) const;
    MemoryKind memoryOf(const program::Range& range) const;

    const Program& m_program;
    Ordering m_ordering;
    Table<StreamId, Track> m_streamTracks;
    std::map<HostThread, Track> m_threadTracks;
    /// By track.
    std::vector<Clock> m_clocks;
    Table<EventId, Clock> m_events;
    /// The clock of a call whose wait no later call can count on.
    Clock m_passing;
    std::set<BufferId> m_registered;
    std::int64_t m_effort = 0;
};

} // namespace warpline::races
