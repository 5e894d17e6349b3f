#pragma once

#include "engine/simulator/Tasks.h"

#include <span>

namespace warpline::simulator {

/// For each call, the calls that wait for it, by CUDA's rules or through a false dependency in the hardware.
class Dependencies {
public:
    struct Follower {
        CallId call;
        CauseKind kind;
    };

    Dependencies(const Program& program, const Tasks& tasks, const DeviceProfile& device);

    std::span<const Follower> afterEndOf(CallId call) const;
    /// The next kernel in this one's hardware queue, which cannot pass it. May be `none`.
    CallId afterStartOf(CallId call) const { return m_nextInQueue[call]; }
    /// How many calls this one waits for.
    std::uint32_t countFor(CallId call) const { return m_counts[call]; }

private:
    Table<CallId, std::uint32_t> m_counts;
    Table<CallId, CallId> m_nextInQueue;
    std::vector<std::uint32_t> m_firstFollower;
    std::vector<Follower> m_followers;
};

} // namespace warpline::simulator
