#include "engine/simulator/CopyEngines.h"

#include <algorithm>

namespace warpline::simulator {

CopyEngines::CopyEngines(const Program& program, const Tasks& tasks, const DeviceProfile& device,
                         GpuOrdinal gpu)
    : m_program(program), m_tasks(tasks), m_device(device)
{
    if (!device.copiesInIssueOrder)
        return;
    for (const CallId call : tasks.byCall.ids()) {
        const Task& task = tasks.byCall[call];
        if (task.role == CallRole::Work && task.gpu == gpu && task.engine != Engine::Compute)
            laneOf(task.engine).issueOrder.push(call);
    }
}

void CopyEngines::enqueue(CallId call, Nanoseconds now)
{
    laneOf(m_tasks.byCall[call].engine).ready.emplace(call, now);
}

void CopyEngines::advance(Nanoseconds now, EngineEvents& events)
{
    const auto elapsed = static_cast<double>(now - m_now);
    m_now = now;
    for (Lane& lane : m_lanes) {
        if (!isSet(lane.running))
            continue;
        const double setup = std::min(elapsed, lane.setupLeft);
        lane.setupLeft -= setup;
        lane.moveLeft -= (elapsed - setup) / lane.slowdown;
        if (lane.due <= now) {
            events.finished.push_back(lane.running);
            lane.previous = std::exchange(lane.running, none<CallId>);
            lane.previousEnd = now;
        }
    }
}

void CopyEngines::start(Nanoseconds now, EngineEvents& events)
{
    for (Lane& lane : m_lanes) {
        if (!isSet(lane.running))
            tryStart(lane, now, events);
    }
    shareLink(now);
}

void CopyEngines::tryStart(Lane& lane, Nanoseconds now, EngineEvents& events)
{
    lane.due = never;
    if (lane.ready.empty())
        return;
    const auto [call, readyAt] = lane.ready.top();
    const bool inOrder = !lane.issueOrder.empty();
    if (inOrder && lane.issueOrder.front() != call)
        return;
    if (isSet(lane.previous)) {
        const bool switches = m_program.calls[lane.previous].stream != m_program.calls[call].stream;
        const Nanoseconds freeAt =
            lane.previousEnd + fromMicroseconds(m_device.copyGap + (switches ? m_device.copySwitch : 0));
        if (now < freeAt) {
            lane.due = freeAt;
            return;
        }
    }

    std::optional<Cause> heldBy;
    if (readyAt >= lane.previousEnd) {
        lane.afterIdle = readyAt > lane.previousEnd ? call : none<CallId>;
        lane.idleUntil = now;
    } else if (inOrder && readyAt < lane.idleUntil && lane.afterIdle == lane.previous) {
        // The engine stood idle while this copy was ready: the one ahead of it blocked the queue.
        heldBy = Cause{CauseKind::QueueHead, lane.previous};
    } else {
        heldBy = Cause{CauseKind::Engine, lane.previous};
    }
    events.started.push_back({call, heldBy});

    lane.ready.pop();
    if (inOrder)
        lane.issueOrder.pop();
    lane.running = call;
    lane.setupLeft = m_tasks.byCall[call].setupTime;
    lane.moveLeft = m_tasks.byCall[call].moveTime;
}

void CopyEngines::shareLink(Nanoseconds now)
{
    Lane& up = laneOf(Engine::Upload);
    Lane& down = laneOf(Engine::Download);
    const auto loadsLink = [this](const Lane& lane) {
        return isSet(lane.running) && !m_tasks.byCall[lane.running].staged;
    };
    const bool both = loadsLink(up) && loadsLink(down);
    up.slowdown = both ? m_device.uploadSlowdown : 1;
    down.slowdown = both ? m_device.downloadSlowdown : 1;
    for (Lane& lane : m_lanes) {
        if (isSet(lane.running))
            lane.due = now + std::max(1LL, std::llround(lane.setupLeft + lane.moveLeft * lane.slowdown));
    }
}

Nanoseconds CopyEngines::nextEvent() const
{
    return std::ranges::min_element(m_lanes, {}, &Lane::due)->due;
}

} // namespace warpline::simulator
