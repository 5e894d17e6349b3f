#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"

#include <set>

namespace warpline::recorder::timing {

/// What a number of calls leave behind on the clock. A missing entry is 0.
struct Times {
    std::map<HostThread, Nanoseconds> threads;
    std::map<StreamId, Nanoseconds> streams;
    std::map<EventId, Nanoseconds> events;

    /// `gpuEnd` counts only for a call that goes into a stream.
    void take(const Call& call, Nanoseconds hostEnd, Nanoseconds gpuEnd);
};

template <class Key>
Nanoseconds timeOf(const std::map<Key, Nanoseconds>& times, Key key)
{
    const auto found = times.find(key);
    return found != times.end() ? found->second : 0;
}

/// All that a Program's first calls mean for the time of the later ones.
struct Past {
    /// Each entry names the GPU that holds a managed buffer's bytes, from its offset up to the next entry's.
    /// It is empty for the host.
    using Residency = std::map<Bytes, std::optional<GpuOrdinal>>;

    std::size_t calls = 0;
    Times times;
    std::set<BufferId> registered;
    std::map<BufferId, Residency> residency;
    /// What cudaMallocAsync has given out.
    std::map<GpuOrdinal, Bytes> poolBytes;

    /// Takes in the Program's next call.
    void takeNext(const Program& program, const DeviceProfile& device, Nanoseconds hostEnd,
                  Nanoseconds gpuEnd);

private:
    void move(const Program& program, const program::Range& range, std::optional<GpuOrdinal> place);
    void moveFor(const Program& program, const Call& call, const DeviceProfile& device);

    /// A graph's allocations are its own, and not the pool's.
    std::size_t m_graphEnd = 0;
};

} // namespace warpline::recorder::timing
