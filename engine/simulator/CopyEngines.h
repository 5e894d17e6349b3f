#pragma once

#include "engine/simulator/Simulation.h"

namespace warpline::simulator {

/// One GPU's copy engines. Each moves one copy at a time, and the two directions share the link.
class CopyEngines {
public:
    CopyEngines(const Program& program, const Tasks& tasks, const DeviceProfile& device, GpuOrdinal gpu);

    void enqueue(CallId call, Nanoseconds now);
    /// Ends what is due. Call it before start() at each instant.
    void advance(Nanoseconds now, EngineEvents& events);
    void start(Nanoseconds now, EngineEvents& events);
    Nanoseconds nextEvent() const;

private:
    struct Lane {
        /// The earliest issued goes first, which keeps an engine with one stream while that has work.
        LeastFirst<std::pair<CallId, Nanoseconds>> ready;
        /// It is filled only on a GPU whose copies run in issue order.
        std::queue<CallId> issueOrder;

        CallId running = none<CallId>;
        double setupLeft = 0;
        double moveLeft = 0;
        double slowdown = 1;
        /// When the running copy ends, or the pause before the next one does.
        Nanoseconds due = never;

        CallId previous = none<CallId>;
        Nanoseconds previousEnd = 0;
        /// The latest copy that found the engine idle, and when.
        CallId afterIdle = none<CallId>;
        Nanoseconds idleUntil = 0;
    };

    void tryStart(Lane& lane, Nanoseconds now, EngineEvents& events);
    void shareLink(Nanoseconds now);
    Lane& laneOf(Engine engine)
    {
        if (engine == Engine::OnDevice)
            return m_lanes[2];
        return m_lanes.at(engine == Engine::Download ? 1 : 0);
    }

    const Program& m_program;
    const Tasks& m_tasks;
    const DeviceProfile& m_device;
    /// Upload (or both directions), download, on-device.
    std::array<Lane, 3> m_lanes;
    Nanoseconds m_now = 0;
};

} // namespace warpline::simulator
