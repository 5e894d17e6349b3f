#pragma once

#include "engine/program/HappensBefore.h"

#include <deque>
#include <functional>

namespace warpline::recorder::watch {

/// Keeps the touches of the GPU work that a recorded program's host does not know to be finished.
class UnfinishedWork {
public:
    explicit UnfinishedWork(const Program& program) : m_program(program), m_order(program) {}

    /// `difference` is 1 for a touch that is added, and -1 for one that has finished.
    using Listener = std::function<void(const program::Touch& touch, int difference)>;
    /// Takes in the Program's next call, and keeps its touches of the buffers that are watched.
    void add(CallId call, const std::function<bool(BufferId)>& isWatched, const Listener& listener);
    void forget(BufferId buffer);

    /// Says whether this touch by the host would be a race.
    bool conflictsWith(const program::Touch& host) const;
    std::int64_t size() const { return m_size; }

private:
    struct Entry {
        program::Touch touch;
        races::Use use;
    };

    const Program& m_program;
    races::HappensBefore m_order;
    /// The oldest comes first.
    std::map<races::Track, std::deque<Entry>> m_byTrack;
    std::int64_t m_size = 0;
};

} // namespace warpline::recorder::watch
