#include "engine/analysis/whatif/Reading.h"

#include <algorithm>

namespace warpline::whatif {
namespace {

using Blocking = simulator::HostWait;

/// A thread that sleeps in a wait is woken within this time. The rest of a longer one is not copied.
constexpr Nanoseconds maxWakingTime = 500 * microsecond;
/// A stream's queue holds about 1,022 calls, and fewer if they have many parameters. A launch waited for room
/// if it was slow with nearly that much work ahead of it, or very slow with less.
constexpr std::ptrdiff_t workInFullQueue = 900;
constexpr std::ptrdiff_t minWorkInFullQueue = 128;
constexpr int usualCallsInVerySlowOne = 8;
/// Work that starts within this time of its usual latency was waiting for the work before it.
constexpr Nanoseconds latencyJitter = 2 * microsecond;
/// The driver copies a pageable upload of up to this size into its queue of commands, and never waits.
constexpr Bytes maxUploadInCommand = 64 * kib;

class HostTimeReader {
public:
    HostTimeReader(Model& model, const Readinesses& readiness, const std::vector<Nanoseconds>& otherEnds)
        : m_model(model), m_steps(model.plan.steps), m_readiness(readiness), m_otherEnds(otherEnds),
          m_issueLatency(fromMicroseconds(model.costs.device.issueLatency)),
          m_usualCall(fromMicroseconds(model.costs.device.launchCall)),
          m_streamWork(model.trace.streams.size())
    {
    }

    void run()
    {
        std::vector<Nanoseconds> clocks;
        for (Step& step : m_steps) {
            clocks.resize(std::max<std::size_t>(clocks.size(), step.thread + 1));
            Nanoseconds& clock = clocks[step.thread];
            step.times.hostWork = std::max<Nanoseconds>(step.recorded.start - clock, 0);
            // A call within another, or a later operation of one call, has only what is left of that call.
            step.recorded.start = std::max(step.recorded.start, clock);
            step.recorded.end = std::max(step.recorded.end, clock);
            if (step.kind == StepKind::Work)
                readWork(step);
            else if (step.blocksHost())
                readSync(step);
            else
                step.times.untilIssue = step.recorded.length();
            clock = step.recorded.end;
        }
        for (const auto& [gpu, time] : m_unexplainedOn)
            m_model.unexplained = std::max(m_model.unexplained, time);
        m_model.unexplained += m_unexplainedOnHost;
    }

private:
    const Operation& workOf(const Step& step) const { return m_model.trace.operations[step.operation]; }

    bool isLastOfCall(const Step& step) const
    {
        const std::size_t next = indexOf(step.id) + 1;
        return next == m_steps.size() || !m_steps[next].continuesCall ||
               !isSet(workOf(m_steps[next]).hostCall);
    }

    void readSync(Step& step)
    {
        const Nanoseconds awaitedEnd = m_readiness[step.id].awaitedEnd;
        Nanoseconds own = step.recorded.end - std::clamp(awaitedEnd, step.recorded.start, step.recorded.end);
        if (step.purpose == Purpose::Wait && awaitedEnd > step.recorded.start && own > maxWakingTime) {
            m_unexplainedOnHost += own - maxWakingTime;
            own = maxWakingTime;
        }
        step.times.untilReturn = own;
    }

    Blocking blockingOf(const Step& step) const
    {
        const Operation& work = workOf(step);
        if (step.isInGraph || !isSet(work.hostCall) || !isLastOfCall(step))
            return Blocking::Nothing;
        const bool outlastsWork =
            step.recorded.end + clockError >= work.end && step.recorded.end > work.start;
        if (step.is(OpKind::Upload) && step.memory == MemoryKind::Pageable) {
            // cudaMemcpyAsync waits for its stream only if the driver's buffer cannot hold the data.
            const auto buffer = static_cast<Bytes>(m_model.costs.device.stagingBufferKib * kib);
            const bool mustWait = step.bytes > (step.isAsync ? buffer : maxUploadInCommand);
            return mustWait && step.recorded.end > work.start ? Blocking::Start : Blocking::Nothing;
        }
        if (step.crossesLink())
            return outlastsWork && !(step.isAsync && isPageLocked(step.memory)) ? Blocking::End
                                                                                : Blocking::Nothing;
        // CUDA_LAUNCH_BLOCKING makes each launch wait.
        return outlastsWork && work.duration() > maxLatency ? Blocking::End : Blocking::Nothing;
    }

    /// Finds the work for which the driver held the thread before it went on with the call.
    CallId holderOf(const Step& step) const
    {
        const Readiness& ready = m_readiness[step.id];
        if (step.is(OpKind::Upload) && step.memory == MemoryKind::Pageable) {
            // cudaMemcpy waits for its stream before it stages anything.
            const bool waitsFirst = !step.isAsync && step.bytes > maxUploadInCommand;
            const bool didWait = ready.awaitedEnd > step.recorded.start + maxLatency;
            return (waitsFirst || didWait) && ready.awaitedEnd <= step.recorded.end ? ready.awaited
                                                                                    : none<CallId>;
        }
        if (step.times.hostWait != Blocking::Nothing || step.recorded.length() <= m_usualCall)
            return none<CallId>;
        const std::vector<const Step*>& earlier = m_streamWork[step.stream];
        const auto waiting = std::ranges::upper_bound(earlier, step.recorded.end, {},
                                                      [&](const Step* each) { return workOf(*each).end; });
        const bool isVerySlow = step.recorded.length() >= usualCallsInVerySlowOne * m_usualCall;
        if (waiting == earlier.begin() ||
            earlier.end() - waiting < (isVerySlow ? minWorkInFullQueue : workInFullQueue) ||
            workOf(*waiting[-1]).end <= step.recorded.start)
            return none<CallId>;
        return waiting[-1]->id;
    }

    /// Whether other work kept this from starting during its call, rather than the call being slow.
    bool waitedForGpu(const Step& step, Nanoseconds callStart) const
    {
        const Readiness& ready = m_readiness[step.id];
        const Nanoseconds readyAt = std::max(ready.awaitedEnd, ready.engineFree);
        const Nanoseconds delay = workOf(step).start - readyAt;
        if (readyAt > callStart + maxLatency)
            return delay < maxLatency;
        if (readyAt <= callStart || !isSet(ready.awaited))
            return false;
        const Step& before = m_steps[indexOf(ready.awaited)];
        return delay <= m_model.costs.handOvers[handOverBetween(before, step)] + latencyJitter;
    }

    void readWork(Step& step)
    {
        const Operation& work = workOf(step);
        const Readiness& ready = m_readiness[step.id];
        simulator::RecordedCall& times = step.times;
        times.hostWait = blockingOf(step);
        times.heldUntil = holderOf(step);
        Interval own = step.recorded;
        if (isSet(times.heldUntil))
            own.start = std::clamp(workOf(m_steps[indexOf(times.heldUntil)]).end, own.start, own.end);

        // Work that starts during its call was handed over by then, and at once if it had to wait.
        const Nanoseconds readyAt = std::max(ready.awaitedEnd, ready.engineFree);
        Nanoseconds issued = own.end;
        if (work.start < own.end) {
            issued = std::max(work.start - m_issueLatency, own.start);
            if (times.hostWait != Blocking::Nothing && waitedForGpu(step, own.start))
                issued = std::min(issued, own.start + m_usualCall);
        }
        times.untilIssue = issued - own.start;

        if (!isLastOfCall(step))
            step.recorded.end = issued;
        else if (times.hostWait == Blocking::Nothing)
            times.untilReturn = own.end - issued;
        else
            times.untilReturn =
                std::max<Nanoseconds>(own.end - (times.hostWait == Blocking::End ? work.end : work.start), 0);
        accountForDelay(step, std::max(issued, readyAt));
        m_streamWork[step.stream].push_back(&step);
    }

    /// The first work of a stream may stand behind work that the part leaves out. No other delay is kept.
    void accountForDelay(Step& step, Nanoseconds explainedUntil)
    {
        const Operation& work = workOf(step);
        const Readiness& ready = m_readiness[step.id];
        if (work.start - explainedUntil <= maxLatency || step.is(OpKind::HostFunction))
            return;
        const auto other = std::ranges::lower_bound(m_otherEnds, work.start - maxLatency);
        const bool followsOtherWork = other != m_otherEnds.end() && *other <= work.start + clockError;
        if (m_streamWork[step.stream].empty() && (followsOtherWork || work.start == firstStart())) {
            step.times.notBefore = work.start;
            return;
        }
        const Nanoseconds idle = work.start - std::max({explainedUntil, ready.gpuIdleFrom, firstStart()});
        if (idle > maxLatency)
            m_unexplainedOn[work.gpu] += idle;
    }

    Nanoseconds firstStart()
    {
        if (!m_firstStart)
            m_firstStart = std::ranges::min(m_model.trace.operations, {}, &Operation::start).start;
        return *m_firstStart;
    }

    Model& m_model;
    std::vector<Step>& m_steps;
    const Readinesses& m_readiness;
    const std::vector<Nanoseconds>& m_otherEnds;
    Nanoseconds m_issueLatency;
    Nanoseconds m_usualCall;
    Table<StreamId, std::vector<const Step*>> m_streamWork;
    std::optional<Nanoseconds> m_firstStart;
    std::map<GpuOrdinal, Nanoseconds> m_unexplainedOn;
    Nanoseconds m_unexplainedOnHost = 0;
};

} // namespace

void readHostTimes(Model& model, const Readinesses& readiness, const std::vector<Nanoseconds>& otherEnds)
{
    HostTimeReader(model, readiness, otherEnds).run();
}

} // namespace warpline::whatif
