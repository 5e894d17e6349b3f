#include "engine/simulator/Simulator.h"

#include "engine/run/RunRecorder.h"
#include "engine/simulator/Simulation.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

using namespace simulator;

constexpr GpuOrdinal simulatedGpus = 8;

void checkFits(const Program& program, const DeviceProfile& device)
{
    for (const GpuOrdinal gpu : program.gpus()) {
        if (gpu >= simulatedGpus)
            fail(ErrorKind::Usage, "A simulated machine has GPUs 0 to {}, and --gpus names {}.",
                 simulatedGpus - 1, gpu);
        const Bytes needed = device.integrated ? program.allBytes() : program.deviceBytes(gpu);
        if (needed > device.memoryBytes()) {
            fail(ErrorKind::OutOfMemory,
                 "This needs {} of device memory, and {} has {}. Make the buffers smaller.",
                 formatBytes(needed), device.name, formatBytes(device.memoryBytes()));
        }
    }
}

std::vector<SetupStep> coldSteps(const Program& program, const DeviceProfile& device)
{
    if (!program.options.cold)
        return {};
    std::vector<SetupStep> steps(program.gpus().size(),
                                 {"create context", fromMicroseconds(device.contextCreation)});
    const Table<BufferId, Lifetime> lifetimes = lifetimesOf(program);
    for (const BufferId id : program.buffers.ids()) {
        if (lifetimes[id] == Lifetime::Kept)
            steps.push_back(
                {allocationLabel(program.buffers[id]), allocationTime(program.buffers[id], device)});
    }
    return steps;
}

Nanoseconds totalOf(const CallTimes& times, const std::vector<SetupStep>& setup, const DeviceProfile& device)
{
    Nanoseconds total = times.end + fromMicroseconds(device.timerOverhead);
    for (const SetupStep& step : setup)
        total += step.duration;
    return total;
}

/// When the GPU passed the last call before `asking` that `matches`. Returns nothing if the GPU has not
/// passed it by the time that the host asks.
template <class Test>
std::optional<Nanoseconds> passedAt(const Program& program, const CallTimes& times, CallId asking,
                                    Test matches)
{
    for (std::size_t i = indexOf(asking); i-- > 0;) {
        const Call& call = program.calls[idAt<CallId>(i)];
        if (!isQueued(roleOf(call)) || !matches(call))
            continue;
        const Nanoseconds time = times.gpu[idAt<CallId>(i)].end;
        return time <= times.host[asking].end ? std::optional(time) : std::nullopt;
    }
    return 0;
}

/// The legacy default stream is busy while any blocking stream of its GPU is.
bool isStreamIdle(const Program& program, const CallTimes& times, CallId query)
{
    const StreamId asked = program.calls[query].stream;
    const bool isLegacy = program.streams[asked].kind == StreamKind::LegacyDefault;
    for (std::size_t i = indexOf(query); i-- > 0;) {
        const Call& call = program.calls[idAt<CallId>(i)];
        const Stream& stream = program.streams[call.stream];
        const bool isAwaited =
            isLegacy && stream.kind != StreamKind::NonBlocking && stream.gpu == program.streams[asked].gpu;
        if ((call.stream != asked && !isAwaited) || !isQueued(roleOf(call)))
            continue;
        if (times.gpu[idAt<CallId>(i)].end > times.host[query].end)
            return false;
        // The stream's own last call has waited for all that came before it.
        if (call.stream == asked)
            break;
    }
    return true;
}

std::optional<Nanoseconds> readingOf(CallId id, const Program& program, const CallTimes& times)
{
    const Call& asking = program.calls[id];
    if (std::holds_alternative<program::Timer>(asking.action))
        return times.host[id].start;
    const auto recordOf = [&](EventId event) {
        return passedAt(program, times, id, [&](const Call& call) {
            return roleOf(call) == CallRole::Record && eventOf(call) == event;
        });
    };
    if (const auto* elapsed = std::get_if<program::Elapsed>(&asking.action)) {
        const std::optional<Nanoseconds> from = recordOf(elapsed->from);
        const std::optional<Nanoseconds> to = recordOf(elapsed->to);
        return from && to ? std::optional(*to - *from) : std::nullopt;
    }
    const auto* query = std::get_if<program::QueryEvent>(&asking.action);
    const bool isReady =
        query != nullptr ? recordOf(query->event).has_value() : isStreamIdle(program, times, id);
    return isReady ? std::optional<Nanoseconds>(0) : std::nullopt;
}

} // namespace

Simulated simulate(const Program& program, const DeviceProfile& device, const std::stop_token& stop)
{
    const Tasks tasks = planTasks(program, device);
    const CallTimes times = runEvents(program, tasks, device, stop);
    const std::vector<SetupStep> setup = coldSteps(program, device);

    RunRecorder recorder(program, Source::Simulated, traceDevices(program, device), nominalResources, setup);
    recorder.addHostCalls(times.host);
    for (const auto& [call, time] : times.staging)
        recorder.addStaging(call, time);
    for (const CallId call : program.calls.ids()) {
        const Task& task = tasks.byCall[call];
        const Bytes faulted = tasks.delaysOf(call).faulted;
        if (task.role == CallRole::Work)
            recorder.addOperation(call, times.gpu[call]);
        if (faulted > 0 && task.role == CallRole::Work)
            recorder.addMigration(call, OpKind::MigrationUp, times.gpu[call], faulted);
        else if (faulted > 0)
            recorder.addMigration(call, OpKind::MigrationDown, times.host[call], faulted);
    }
    for (const CallId call : program.calls.ids()) {
        if (tasks.byCall[call].role == CallRole::Work)
            recorder.setCause(call, times.causes[call].kind, times.causes[call].blocker);
    }
    return {std::move(recorder).finish(), totalOf(times, setup, device),
            readingsOf(program, [&](CallId id) { return readingOf(id, program, times); })};
}

RunPtr simulate(const Experiment& experiment, const DeviceProfile& device, const std::stop_token& stop)
{
    return simulate(Request{experiment, device}, stop);
}

RunPtr simulate(const Request& request, const std::stop_token& stop)
{
    const DeviceProfile& device = request.simulated.value();
    Run run{.id = newRunId(),
            .origin = request.experiment,
            .program = programOf(request, device),
            .device = device};
    checkFits(run.program, device);
    Simulated result = simulate(run.program, device, stop);
    run.repeatTimes = {result.total};
    run.trace = std::move(result.trace);
    run.readings = std::move(result.readings);
    return std::make_shared<const Run>(std::move(run));
}

Nanoseconds predictTotal(const Experiment& experiment, const DeviceProfile& device,
                         const std::stop_token& stop)
{
    return predictTotal(buildProgram(experiment, device), device, stop);
}

Nanoseconds predictTotal(const Program& program, const DeviceProfile& device, const std::stop_token& stop)
{
    checkFits(program, device);
    return totalOf(runEvents(program, planTasks(program, device), device, stop), coldSteps(program, device),
                   device);
}

} // namespace warpline
