#include "engine/simulator/SmArray.h"

#include <algorithm>

namespace warpline::simulator {
namespace {

/// Absorbs rounding where a fraction should be a whole number of blocks.
constexpr double epsilon = 1e-6;

std::int64_t wholeBlocks(double blocks)
{
    return std::max<std::int64_t>(1, static_cast<std::int64_t>(std::ceil(blocks - epsilon)));
}

} // namespace

std::int64_t SmArray::Grid::unplaced() const
{
    return std::max<std::int64_t>(0, wholeBlocks(remaining) - resident);
}

bool SmArray::Grid::operator>(const Grid& other) const
{
    return std::tie(priority, readyAt, call) > std::tie(other.priority, other.readyAt, other.call);
}

void SmArray::enqueue(CallId call, const KernelDemand& demand, int priority, Nanoseconds now)
{
    m_waiting.push({call, &demand, priority, now, static_cast<double>(demand.blocks)});
    m_changed = true;
}

void SmArray::advance(Nanoseconds now, EngineEvents& events)
{
    // Between its own events nothing here changes pace, so other engines' instants cost nothing.
    if (now < nextEvent())
        return;
    m_changed = true;
    for (Grid& grid : m_running) {
        if (grid.due > now)
            continue;
        grid.remaining = grid.stepEnd;
        grid.blocksPerNs = 0;
        grid.resident = grid.yields ? 0 : wholeBlocks(grid.remaining);
        grid.yields = false;
        grid.waveTime = 0;
        m_release = {CauseKind::SmResources, grid.call};
        if (grid.remaining <= 0)
            m_draining.emplace(now + std::llround(grid.demand->drain), grid.call);
    }
    std::erase_if(m_running, [](const Grid& grid) { return grid.remaining <= 0; });
    for (; !m_draining.empty() && m_draining.top().first <= now; m_draining.pop()) {
        if (isAtKernelLimit())
            m_release = {CauseKind::Engine, m_draining.top().second};
        events.finished.push_back(m_draining.top().second);
    }
}

void SmArray::start(Nanoseconds now, EngineEvents& events)
{
    if (!m_changed)
        return;
    m_changed = false;
    const auto elapsed = static_cast<double>(now - m_now);
    m_now = now;
    for (Grid& grid : m_running)
        grid.remaining = std::max(grid.remaining - grid.blocksPerNs * elapsed, grid.stepEnd + epsilon);

    while (true) {
        Grid* head = headOfQueue();
        if (!m_waiting.empty() && (head == nullptr || head->priority > m_waiting.top().priority)) {
            if (admit(now, events))
                continue;
            makeWayFor(m_waiting.top().priority);
            if (std::ssize(m_running) < m_device.concurrentKernels)
                break;
        }
        if (head == nullptr || !place(*head))
            break;
    }
    shareResources(now);
}

/// The running kernel that is next to get blocks placed, if any still has some.
SmArray::Grid* SmArray::headOfQueue()
{
    Grid* head = nullptr;
    for (Grid& grid : m_running) {
        if (grid.unplaced() > 0 && (head == nullptr || *head > grid))
            head = &grid;
    }
    return head;
}

/// Returns whether any block found room.
bool SmArray::place(Grid& grid)
{
    double free = 1;
    for (const Grid& other : m_running)
        free -= ratio(other.resident, other.demand->capacity);
    const auto room = static_cast<std::int64_t>(free * static_cast<double>(grid.demand->capacity) + epsilon);
    const std::int64_t granted = std::min(room, grid.unplaced());
    if (granted <= 0)
        return false;
    grid.resident += granted;
    grid.waveTime = 0;
    return true;
}

bool SmArray::admit(Nanoseconds now, EngineEvents& events)
{
    Grid grid = m_waiting.top();
    if (isAtKernelLimit() || !place(grid))
        return false;
    m_waiting.pop();
    m_running.push_back(grid);
    events.started.push_back({grid.call, grid.readyAt < now ? std::optional(m_release) : std::nullopt});
    return true;
}

/// Running blocks are never interrupted: kernels of lower priority give way when their wave ends.
void SmArray::makeWayFor(int priority)
{
    if (std::ssize(m_running) >= m_device.concurrentKernels)
        return;
    for (Grid& grid : m_running) {
        if (grid.priority <= priority || grid.unplaced() == 0 || grid.waveTime == 0 || grid.yields)
            continue;
        const auto wave = static_cast<double>(grid.resident);
        grid.stepEnd += wave * std::max(0.0, std::ceil((grid.remaining - grid.stepEnd) / wave - epsilon) - 1);
        grid.yields = true;
    }
}

/// Sets each kernel's pace. The most overloaded of the resources that it uses slows it down.
void SmArray::shareResources(Nanoseconds now)
{
    std::array<double, resourceCount> load{};
    for (Grid& grid : m_running) {
        if (grid.resident == 0)
            continue;
        const auto resident = static_cast<double>(grid.resident);
        if (grid.waveTime == 0) {
            // A new step: every full wave, up to the point where only the last is left.
            grid.waveTime = std::max(grid.demand->waveTime(grid.resident), epsilon);
            const double waves = std::ceil(grid.remaining / resident - epsilon);
            grid.stepEnd = grid.unplaced() == 0 || waves < 2 ? 0 : grid.remaining - resident * (waves - 1);
            grid.yields = false;
        }
        for (std::size_t i = 0; i < resourceCount; ++i)
            load.at(i) += resident * grid.demand->use.at(i) / grid.waveTime;
    }

    m_nextDue = never;
    for (Grid& grid : m_running) {
        grid.due = never;
        if (grid.resident == 0)
            continue;
        double slowdown = 1;
        for (std::size_t i = 0; i < resourceCount; ++i) {
            if (grid.demand->use.at(i) > 0)
                slowdown = std::max(slowdown, load.at(i));
        }
        grid.blocksPerNs = static_cast<double>(grid.resident) / (grid.waveTime * slowdown);
        grid.due = now + std::max(1LL, std::llround((grid.remaining - grid.stepEnd) / grid.blocksPerNs));
        m_nextDue = std::min(m_nextDue, grid.due);
    }
}

Nanoseconds SmArray::nextEvent() const
{
    return m_draining.empty() ? m_nextDue : std::min(m_nextDue, m_draining.top().first);
}

} // namespace warpline::simulator
