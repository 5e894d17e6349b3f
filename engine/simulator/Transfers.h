#pragma once

#include "engine/simulator/Tasks.h"

#include <map>

namespace warpline::simulator {

/// Plans whatever crosses a link: copies, their staging, and the moves of managed pages. It takes a
/// Program's calls in order.
class Transfers {
public:
    Transfers(const Program& program, const DeviceProfile& device);

    /// The copy has one end on the host.
    void plan(CallId id, const program::Copy& copy, Task& task, Delays& delays);
    /// The copy's ends are on different GPUs.
    void plan(const program::PeerCopy& copy, Task& task) const;
    void plan(const program::Prefetch& prefetch, Task& task);

    /// Moves a range's managed pages to a GPU or to Route::host, and returns how many bytes had to move.
    Bytes fault(const program::Range& range, std::int16_t place);

private:
    struct Moved {
        Bytes withHost = 0;
        Bytes betweenGpus = 0;
    };
    /// Each entry says where a managed buffer's bytes are, from its offset up to the next entry's.
    using Residency = std::map<Bytes, std::int16_t>;

    Moved migrate(const program::Range& range, std::int16_t place);
    GBps linkRate(const Task& task) const;
    GBps peerRate(PeerLink link) const;
    double stagingTimePerByte(Bytes bytes, const Task& task) const;
    void crossLink(Bytes bytes, Task& task) const;
    void stage(const program::Copy& copy, Task& task, Delays& delays) const;
    void takeStagingBuffer(CallId id, Bytes bytes, const Task& task, Delays& delays);

    const Program& m_program;
    const DeviceProfile& m_device;
    MemoryKinds m_memory;
    double m_cachedShare = 1;
    std::map<BufferId, Residency> m_residency;
    /// Names the last uploads through the two halves of the staging buffer, the older first.
    std::map<std::pair<GpuOrdinal, HostThread>, std::array<CallId, 2>> m_stagedLast;
};

} // namespace warpline::simulator
