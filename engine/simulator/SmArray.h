#pragma once

#include "engine/simulator/Simulation.h"

namespace warpline::simulator {

/// One GPU's SMs. Only the kernel at the head of the queue gets blocks placed. Its resident blocks advance
/// as one group, and all its full waves are one step, so the cost does not grow with the grid.
class SmArray {
public:
    explicit SmArray(const DeviceProfile& device) : m_device(device) {}

    void enqueue(CallId call, const KernelDemand& demand, int priority, Nanoseconds now);
    /// Ends what is due. Call it before start() at each instant.
    void advance(Nanoseconds now, EngineEvents& events);
    void start(Nanoseconds now, EngineEvents& events);
    Nanoseconds nextEvent() const;

private:
    struct Grid {
        CallId call;
        const KernelDemand* demand;
        int priority;
        Nanoseconds readyAt;
        /// Blocks' worth of work left, the resident ones' included.
        double remaining;
        std::int64_t resident = 0;
        /// What `remaining` will be when the present step ends.
        double stepEnd = 0;
        /// At that point it leaves the SMs to a kernel of higher priority.
        bool yields = false;
        double waveTime = 0;
        double blocksPerNs = 0;
        Nanoseconds due = never;

        std::int64_t unplaced() const;
        bool operator>(const Grid& other) const;
    };

    Grid* headOfQueue();
    bool place(Grid& grid);
    bool admit(Nanoseconds now, EngineEvents& events);
    void makeWayFor(int priority);
    void shareResources(Nanoseconds now);
    bool isAtKernelLimit() const
    {
        return std::ssize(m_running) + std::ssize(m_draining) >= m_device.concurrentKernels;
    }

    const DeviceProfile& m_device;
    LeastFirst<Grid> m_waiting;
    std::vector<Grid> m_running;
    /// Kernels whose blocks are done, with the time at which they report it.
    LeastFirst<std::pair<Nanoseconds, CallId>> m_draining;
    /// What last let a waiting kernel in.
    Cause m_release;
    bool m_changed = false;
    Nanoseconds m_now = 0;
    Nanoseconds m_nextDue = never;
};

} // namespace warpline::simulator
