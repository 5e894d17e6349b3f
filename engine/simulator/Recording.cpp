#include "engine/simulator/Recording.h"

namespace warpline::simulator {
namespace {

/// A kernel that fills the GPU runs as this many waves, so that a small one beside it delays it only a
/// little.
constexpr int wavesOfFullKernel = 64;

/// A capture does not say what limits a kernel. So all of them compete for one resource, by their shares.
KernelDemand recordedDemand(const RecordedCall& call, const DeviceProfile& device, int blocksPerSm)
{
    const bool isFull = call.share >= 1;
    const std::int64_t capacity = std::int64_t{blocksPerSm} * device.sms;
    const std::int64_t resident = isFull ? capacity : 1;
    const int waves = isFull ? wavesOfFullKernel : 1;
    KernelDemand demand{.blocks = resident * waves,
                        .block = {.blocksPerSm = blocksPerSm, .warps = 1},
                        .capacity = capacity,
                        .sms = device.sms,
                        .blockTime = ratio(std::max<Nanoseconds>(call.length - call.tail, 1), waves),
                        .drain = static_cast<double>(call.tail)};
    demand.useOf(Resource::Memory) = call.share * demand.blockTime / static_cast<double>(resident);
    return demand;
}

Delays recordedDelays(const RecordedCall& call, CallRole role)
{
    const bool waits = isSync(role) || call.hostWait != HostWait::Nothing;
    return {.afterIssue = waits ? 0 : call.untilReturn,
            .afterWait = waits ? call.untilReturn : 0,
            .hostWork = call.hostWork,
            .handOver = call.handOver,
            .notBefore = call.notBefore,
            .follows = call.follows};
}

bool isStaged(const Program& program, const Call& call)
{
    const auto* copy = std::get_if<program::Copy>(&call.action);
    return copy != nullptr && (program.buffers[copy->source.buffer].memory == MemoryKind::Pageable ||
                               program.buffers[copy->target.buffer].memory == MemoryKind::Pageable);
}

} // namespace

Tasks planTasks(const Program& program, const Recording& recording, const DeviceProfile& device)
{
    const int blocksPerSm = device.architecture().blocksPerSm;
    Tasks tasks{.waits = recording.waits, .handOvers = recording.handOvers};
    tasks.byCall.reserve(program.calls.size());
    tasks.delays.reserve(program.calls.size() + 1);
    tasks.kernels.reserve(program.calls.size());
    for (const CallId id : program.calls.ids()) {
        const RecordedCall& recorded = recording.calls[id];
        Task task = taskOfRole(program, program.calls[id], device);
        task.callTime = recorded.untilIssue;
        task.hostWait = recorded.hostWait;
        task.queueRoomOf = recorded.heldUntil;
        task.delays = tasks.delays.add(recordedDelays(recorded, task.role));
        task.moveTime = static_cast<double>(recorded.length);
        task.staged = isStaged(program, program.calls[id]);
        if (recorded.passesEngine) {
            task.unit = Unit::OnDevice;
            task.route = {};
        } else if (task.role == CallRole::Work && (task.unit == Unit::Sms || task.unit == Unit::OnDevice)) {
            task.unit = Unit::Sms;
            task.kernel = static_cast<std::uint32_t>(tasks.kernels.size());
            tasks.kernels.push_back(recordedDemand(recorded, device, blocksPerSm));
        }
        tasks.byCall.add(task);
    }
    return tasks;
}

} // namespace warpline::simulator
