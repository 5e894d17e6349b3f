#include "engine/recorder/Clock.h"

#include "engine/recorder/clock/Tail.h"

#include <algorithm>

namespace warpline::recorder {

/// It simulates only the calls since the GPUs were last idle. Past its allowance, it also forgets old calls
/// amid the work, and estimates the host's time between two simulations.
class Clock::State {
public:
    State(const Program& program, const DeviceProfile& device, std::size_t allowance)
        : m_program(program), m_device(device), m_allowance(allowance)
    {
    }

    const timing::Times& times()
    {
        if (m_known < m_program.calls.size() && !advanceWithoutSimulating())
            simulate();
        return m_times;
    }

    Nanoseconds hostTime(HostThread thread)
    {
        Nanoseconds& told = m_toldTimes[thread];
        told = std::max(told, timing::timeOf(times().threads, thread));
        return told;
    }

    Nanoseconds streamEnd(StreamId id)
    {
        Nanoseconds end = timing::timeOf(times().streams, id);
        const Stream& asked = m_program.streams[id];
        if (asked.kind != StreamKind::LegacyDefault)
            return end;
        for (const auto& [other, time] : m_times.streams) {
            const Stream& stream = m_program.streams[other];
            if (stream.gpu == asked.gpu && stream.kind != StreamKind::NonBlocking)
                end = std::max(end, time);
        }
        return end;
    }

private:
    static constexpr std::size_t effortPerCall = 8;
    /// A tail that is cut amid work keeps this many finished calls, to bring the engines up to speed.
    static constexpr std::size_t warmUpCalls = 24;
    /// Past the allowance, a tail with more unfinished calls than this is simulated again only once it has
    /// grown by a share.
    static constexpr std::size_t longBacklog = 32;
    static constexpr std::size_t growthDivisor = 16;

    const Call& callAt(std::size_t index) const { return m_program.calls[idAt<CallId>(index)]; }
    bool isPastAllowance() const { return m_effort > m_allowance + effortPerCall * m_program.calls.size(); }

    /// Returns the host's time for a call that neither waits for the GPU nor changes what it does.
    std::optional<Nanoseconds> fixedTimeOf(const Call& call) const
    {
        using namespace program;
        if (holdsOneOf<Query, QueryEvent, Elapsed>(call.action))
            return fromMicroseconds(m_device.eventCall);
        if (holdsOneOf<Timer, Annotate>(call.action))
            return 0;
        if (const auto* work = std::get_if<HostWork>(&call.action); work != nullptr && work->touches.empty())
            return work->time;
        return std::nullopt;
    }

    bool mayEstimate(const Call& call) const
    {
        const auto* copy = std::get_if<program::Copy>(&call.action);
        const std::size_t grown = m_program.calls.size() - m_past.calls - m_tailLength;
        return isPastAllowance() && m_unfinished > longBacklog && grown < m_tailLength / growthDivisor &&
               isQueued(roleOf(call)) && (copy == nullptr || copy->async);
    }

    /// Says whether that could be done for all the new calls.
    bool advanceWithoutSimulating()
    {
        for (; m_known < m_program.calls.size(); ++m_known) {
            const Call& call = callAt(m_known);
            const std::optional<Nanoseconds> fixed = fixedTimeOf(call);
            if (!fixed && !mayEstimate(call))
                return false;
            const Nanoseconds hostEnd = timing::timeOf(m_times.threads, call.thread) + fixed.value_or(m_pace);
            m_times.take(call, hostEnd, hostEnd + m_backlog);
        }
        return true;
    }

    std::vector<timing::CallTime> simulateTail()
    {
        std::vector<timing::CallTime> tail = timing::simulateTail(m_program, m_past, m_device);
        m_effort += tail.size();
        for (timing::CallTime& time : tail)
            time = {{time.host.start + m_shift, time.host.end + m_shift}, time.gpuEnd + m_shift};
        return tail;
    }

    void simulate()
    {
        const std::vector<timing::CallTime> tail = simulateTail();
        for (std::size_t i = 0; i < tail.size(); ++i)
            m_times.take(callAt(m_past.calls + i), tail[i].host.end, tail[i].gpuEnd);
        m_known = m_program.calls.size();
        measureBacklog(tail);
        if (const std::size_t idle = lastIdlePoint(tail); idle > 0) {
            forget(std::span(tail).first(idle));
        } else if (const std::size_t old = isPastAllowance() ? oldCalls(tail) : 0; old > tail.size() / 3) {
            forget(std::span(tail).first(old));
            // The forgotten work no longer competes with the next, which therefore ends too early.
            m_shift = tail.back().host.end - simulateTail().back().host.end;
        }
        m_tailLength = m_known - m_past.calls;
    }

    void measureBacklog(const std::vector<timing::CallTime>& tail)
    {
        const Nanoseconds now = tail.back().host.end;
        m_unfinished = 0;
        m_backlog = 0;
        std::int64_t recentCalls = 0;
        Nanoseconds recentTime = 0;
        for (std::size_t i = 0; i < tail.size(); ++i) {
            if (!isQueued(roleOf(callAt(m_past.calls + i))))
                continue;
            m_unfinished += tail[i].gpuEnd > now ? 1 : 0;
            m_backlog = std::max(m_backlog, tail[i].gpuEnd - now);
            if (i + tail.size() / 4 >= tail.size()) {
                ++recentCalls;
                recentTime += tail[i].host.length();
            }
        }
        m_pace = recentTime / std::max<std::int64_t>(recentCalls, 1);
    }

    /// Returns the largest number of the tail's calls whose work had ended before any later call began.
    std::size_t lastIdlePoint(const std::vector<timing::CallTime>& tail) const
    {
        std::vector<Nanoseconds> nextStart(tail.size() + 1, std::numeric_limits<Nanoseconds>::max());
        for (std::size_t i = 0; i < tail.size(); ++i)
            nextStart.back() =
                std::min(nextStart.back(), m_times.threads.at(callAt(m_past.calls + i).thread));
        for (std::size_t i = tail.size(); i-- > 0;)
            nextStart[i] = std::min(nextStart[i + 1], tail[i].host.start);
        std::size_t point = 0;
        Nanoseconds busyUntil = 0;
        for (std::size_t i = 0; i < tail.size(); ++i) {
            if (isQueued(roleOf(callAt(m_past.calls + i))))
                busyUntil = std::max(busyUntil, tail[i].gpuEnd);
            if (busyUntil <= nextStart[i + 1])
                point = i + 1;
        }
        return point;
    }

    /// Returns how many of the tail's calls lie so far back that they hardly change the time of the last.
    std::size_t oldCalls(const std::vector<timing::CallTime>& tail) const
    {
        std::size_t count = tail.size();
        for (std::size_t kept = 0; count > 0 && kept < 2 * m_unfinished + warmUpCalls; --count)
            kept += isQueued(roleOf(callAt(m_past.calls + count - 1))) ? 1 : 0;
        for (std::size_t i = count; i-- > 0;) {
            if (const auto* graph = std::get_if<program::GraphLaunch>(&callAt(m_past.calls + i).action))
                return i + graph->length >= count ? i : count;
        }
        return count;
    }

    void forget(std::span<const timing::CallTime> calls)
    {
        for (const timing::CallTime& time : calls)
            m_past.takeNext(m_program, m_device, time.host.end, time.gpuEnd);
        m_shift = 0;
    }

    const Program& m_program;
    const DeviceProfile& m_device;
    std::size_t m_allowance;
    timing::Past m_past;
    /// These are the times after the first `m_known` calls.
    timing::Times m_times;
    std::size_t m_known = 0;
    std::map<HostThread, Nanoseconds> m_toldTimes;
    std::size_t m_effort = 0;
    /// It is added to the tail's times.
    Nanoseconds m_shift = 0;

    /// The rest describes the last simulation.
    std::size_t m_tailLength = 0;
    /// Counts the calls that the GPU had not passed when the host made the last, and how long they would
    /// take.
    std::size_t m_unfinished = 0;
    Nanoseconds m_backlog = 0;
    /// The host's recent time for a call that goes into a stream.
    Nanoseconds m_pace = 0;
};

Clock::Clock(const Program& program, const DeviceProfile& device, std::size_t allowance)
    : m_state(std::make_unique<State>(program, device, allowance))
{
}

Clock::~Clock() = default;

Nanoseconds Clock::hostTime(HostThread thread)
{
    return m_state->hostTime(thread);
}

Nanoseconds Clock::latestHostTime()
{
    Nanoseconds latest = 0;
    for (const auto& [thread, time] : m_state->times().threads)
        latest = std::max(latest, m_state->hostTime(thread));
    return latest;
}

Nanoseconds Clock::eventTime(EventId event)
{
    return timing::timeOf(m_state->times().events, event);
}

Nanoseconds Clock::streamEnd(StreamId stream)
{
    return m_state->streamEnd(stream);
}

} // namespace warpline::recorder
