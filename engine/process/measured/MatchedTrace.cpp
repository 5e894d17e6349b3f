// The Trace of a Program whose calls have been matched to a real run's.

#include "engine/process/measured/Matching.h"
#include "engine/run/RunRecorder.h"

#include <algorithm>

namespace warpline::measured {
namespace {

/// Gives each launch the grid, block, registers and shared memory that it had on the GPU.
Program withMeasuredLaunches(Program program, const Match& match)
{
    const auto dim3Of = [](const Dimensions& sides) {
        return Dim3(sides[0], static_cast<int>(sides[1]), static_cast<int>(sides[2]));
    };
    for (Kernel& kernel : program.kernels) {
        kernel.registers = 0;
        kernel.staticShared = 0;
    }
    for (const CallId id : program.calls.ids()) {
        if (auto* launch = std::get_if<program::Launch>(&program.calls[id].action)) {
            const LoggedOperation& real = match.counterparts[id].operations.front();
            launch->grid = dim3Of(real.grid);
            launch->block = dim3Of(real.block);
            launch->registers = real.registers;
            launch->shared = real.shared;
        }
    }
    return program;
}

/// From the first start to the last end. It is empty unless all of them finished.
std::optional<Interval> timeOf(std::span<const LoggedOperation> operations)
{
    if (operations.empty() || !std::ranges::all_of(operations, &LoggedOperation::hasFinished))
        return std::nullopt;
    Interval time = operations.front().record.time;
    for (const LoggedOperation& each : operations)
        time = {std::min(time.start, each.record.time.start), std::max(time.end, each.record.time.end)};
    return time;
}

Nanoseconds firstTimeIn(const Match& match)
{
    Nanoseconds first = import::maxFileTime;
    for (const Counterpart& real : match.counterparts) {
        if (real.call != nullptr)
            first = std::min(first, real.call->time.start);
        if (const std::optional<Interval> time = timeOf(real.operations))
            first = std::min(first, time->start);
    }
    return first;
}

/// A call with no counterpart takes no time, and follows the one before it in its thread. A sleep takes the
/// time that passed until the next call.
Table<CallId, Interval> hostTimesOf(const Program& program, const Match& match, Nanoseconds origin)
{
    struct ThreadState {
        Nanoseconds now = 0;
        /// These calls come after a sleep whose end is not yet known. The first is the sleep.
        std::vector<CallId> waiting;
    };
    std::vector<ThreadState> threads(program.threadCount());
    Table<CallId, Interval> times(program.calls.size());
    for (const CallId id : program.calls.ids()) {
        ThreadState& thread = threads[program.calls[id].thread];
        const LoggedCall* real = match.counterparts[id].call;
        if (real == nullptr) {
            times[id] = {thread.now, thread.now};
            const auto* work = std::get_if<program::HostWork>(&program.calls[id].action);
            if (!thread.waiting.empty() || (work != nullptr && work->time > 0))
                thread.waiting.push_back(id);
            continue;
        }
        times[id] = {real->time.start - origin, real->time.end - origin};
        const Nanoseconds woke = std::max(times[id].start, thread.now);
        for (const CallId each : thread.waiting)
            times[each] = {each == thread.waiting.front() ? thread.now : woke, woke};
        thread = {times[id].end, {}};
    }
    return times;
}

} // namespace

Trace traceOf(const Program& program, const Match& match, const DeviceProfile& device)
{
    const Program measured = withMeasuredLaunches(program, match);
    const Nanoseconds origin = firstTimeIn(match);
    RunRecorder recorder(measured, Source::Measured, traceDevices(measured, device), nominalResources, {});
    recorder.addHostCalls(hostTimesOf(measured, match, origin));
    for (const CallId id : measured.calls.ids()) {
        if (const std::optional<Interval> time = timeOf(match.counterparts[id].operations))
            recorder.addOperation(id, {time->start - origin, time->end - origin});
    }
    return std::move(recorder).finish();
}

} // namespace warpline::measured
