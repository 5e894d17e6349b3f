#include "engine/analysis/whatif/Playback.h"

namespace warpline::whatif {
namespace {

/// A capture names no buffers, so one placeholder stands for each kind of memory.
constexpr std::array placeholderKinds{MemoryKind::Device, MemoryKind::Pageable, MemoryKind::Pinned,
                                      MemoryKind::Managed};

program::Range rangeIn(MemoryKind memory, Bytes bytes)
{
    return {idAt<BufferId>(std::ranges::find(placeholderKinds, memory) - placeholderKinds.begin()), 0, bytes};
}

program::Action workOf(const Step& step)
{
    const program::Range device = rangeIn(MemoryKind::Device, step.bytes);
    const program::Range host =
        rangeIn(step.memory == MemoryKind::Pageable ? MemoryKind::Pageable : MemoryKind::Pinned, step.bytes);
    switch (step.work) {
    case OpKind::Upload: return program::Copy{device, host, step.isAsync};
    case OpKind::Download: return program::Copy{host, device, step.isAsync};
    case OpKind::DeviceCopy:
    case OpKind::OtherCopy: return program::Copy{device, device};
    case OpKind::Memset: return program::Memset{device};
    case OpKind::MigrationUp:
    case OpKind::MigrationDown:
        return program::Prefetch{rangeIn(MemoryKind::Managed, step.bytes), step.work == OpKind::MigrationUp};
    case OpKind::MigrationAcross:
    case OpKind::PeerCopy: return program::PeerCopy{device, device};
    case OpKind::HostFunction: return program::HostFunction{step.times.length};
    case OpKind::Kernel:
    case OpKind::Graph: break;
    }
    return program::Launch{.statedTime = step.times.length};
}

/// The Recording lists what each call waits for, so no event needs a name.
program::Action actionOf(const Step& step)
{
    switch (step.kind) {
    case StepKind::Work: return workOf(step);
    case StepKind::SyncDevice: return program::SyncDevice{};
    case StepKind::SyncStream: return program::SyncStream{};
    case StepKind::SyncWork: return program::SyncEvent{none<EventId>};
    case StepKind::Marker: return program::Wait{none<EventId>};
    case StepKind::HostOnly:
    case StepKind::Removed: break;
    }
    return program::HostWork{step.times.untilIssue};
}

} // namespace

simulator::CallTimes play(const Plan& plan, const Costs& costs, const std::stop_token& stop)
{
    Program program{.streams = plan.streams};
    program.options.connections = costs.device.hardwareQueues;
    program.kernels.add({});
    program.labels.add({});
    for (const MemoryKind memory : placeholderKinds)
        program.buffers.add({.memory = memory, .isPlaceholder = true});
    simulator::Recording recording{.handOvers = costs.handOvers};
    program.calls.reserve(plan.steps.size());
    recording.calls.reserve(plan.steps.size());

    // A Step that comes later is not in this table yet, so nothing can wait for it.
    Table<CallId, CallId> callOf(plan.idCount, none<CallId>);
    const auto resolve = [&](CallId step) { return isSet(step) ? callOf[step] : step; };
    for (const Step& step : plan.steps) {
        const CallId call =
            program.calls.add({.action = actionOf(step), .stream = step.stream, .thread = step.thread});
        simulator::RecordedCall times = step.times;
        times.follows = resolve(times.follows);
        times.heldUntil = resolve(times.heldUntil);
        recording.calls.add(times);
        for (const CallId awaited : step.awaits) {
            if (isSet(callOf[awaited]))
                recording.waits.push_back({call, callOf[awaited]});
        }
        callOf[step.id] = call;
    }
    return runEvents(program, planTasks(program, recording, costs.device), costs.device, stop);
}

} // namespace warpline::whatif
