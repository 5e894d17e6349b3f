// Builds an Experiment's Schedule and Program, with the checks that every workload shares.

#include "engine/base/Text.h"
#include "engine/program/Schedule.h"
#include "engine/program/script/Script.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

void requireLaunchable(const Program& program, const DeviceProfile& device)
{
    const Architecture& architecture = device.architecture();
    KernelId checked = none<KernelId>;
    for (const Call& call : program.calls) {
        const auto* launch = std::get_if<program::Launch>(&call.action);
        if (launch == nullptr)
            continue;
        if (launch->block.count() > architecture.threadsPerBlock()) {
            fail(ErrorKind::Limit, "{} allows {} threads a block, and --block is {}.", device.name,
                 architecture.threadsPerBlock(), launch->block.count());
        }
        if ((launch->shared > 0 || launch->registers > 0) && launch->kernel != checked) {
            checked = launch->kernel;
            const Occupancy occupancy = computeOccupancy(architecture, nominalResources(program, *launch));
            if (occupancy.blocksPerSm == 0)
                fail(ErrorKind::Limit, "{} cannot launch {}: {}.", device.name, program.kernels[checked].name,
                     occupancy.refusal);
        }
        if (launch->grid.x > architecture.blocksPerGrid()) {
            fail(ErrorKind::Limit,
                 "{} allows {} a launch, and this needs {}. Use larger blocks or more chunks.", device.name,
                 counted(architecture.blocksPerGrid(), "block"), withCommas(launch->grid.x));
        }
    }
}

/// Stream capture takes only asynchronous calls in created streams.
void requireCapturable(const Experiment& experiment, const Program& program)
{
    if (usesHazard(experiment))
        fail(ErrorKind::Usage, "A graph cannot hold the --hazard call. Turn one of them off.");
    if (program.gpus().size() > 1 || (!hasSourceText(experiment) && experiment.gpus(knobs::gpus).size() > 1))
        fail(ErrorKind::Usage, "--graph runs on one GPU, and this uses several.");
    for (const Buffer& buffer : program.buffers) {
        if (buffer.memory == MemoryKind::Pageable || buffer.memory == MemoryKind::Managed)
            fail(ErrorKind::Usage, "--graph needs pinned or mapped memory.");
    }
    const std::vector<GraphSpan> spans = program.graphSpans();
    const std::size_t length = spans.empty() ? 0 : spans.front().count;
    for (const CallId id : program.calls.ids()) {
        const Call& call = program.calls[id];
        const SourceLocation location = program.locations[call.statement];
        if (program::holdsOneOf<program::GraphLaunch, program::PeerCopy>(call.action))
            failAt(location, "--graph cannot capture {}. Turn --graph off.", program.functionOf(call));
        const bool isInGraph = indexOf(id) < length;
        const bool isLastWait = std::holds_alternative<program::SyncDevice>(call.action) &&
                                (location.line == 0 || call.loopIndices.front() < 0);
        const bool isAllowed = isInGraph ? roleOf(call) != CallRole::HostOnly : isLastWait;
        if (!isAllowed)
            failAt(location,
                   "--graph needs asynchronous calls in streams, and last cudaDeviceSynchronize, "
                   "outside any loop. It cannot take {} here.",
                   program.functionOf(call));
        if (isInGraph && call.thread != 0)
            failAt(location, "--graph needs one host thread to issue all of the graph's calls.");
        if (isInGraph && isDefault(program.streams[call.stream].kind))
            failAt(location, "A graph cannot capture the default stream. {}",
                   hasSourceText(experiment) ? "Give this call a stream." : "Choose another --layout.");
    }
}

/// Fills an empty Schedule.
Schedule fillSchedule(Schedule schedule, const Experiment& experiment, const DeviceProfile& device)
{
    using namespace schedule;
    const Workload& workload = workloadOf(experiment);
    const GpuList& gpus = experiment.gpus(knobs::gpus);

    schedule.gpus.assign(gpus.begin(), gpus.end());
    if (experiment.choice(knobs::defaultStream) == "per-thread")
        schedule.streams.front().item.kind = StreamKind::PerThreadDefault;
    schedule.options = {static_cast<int>(experiment.number(knobs::connections)),
                        experiment.flag(knobs::graph), experiment.flag(knobs::cold),
                        workload.lab && workload.lab->launchesAreFamily};
    if (workload.parse != nullptr) {
        workload.parse(experiment, device, schedule);
        return schedule;
    }
    schedule.constant("gpus", std::ssize(gpus));
    Block work = workload.build(experiment, device, schedule);
    Block finish{{Issue{SyncDevice{}}}};
    if (workload.finish != nullptr)
        append(finish, workload.finish(experiment, device, schedule));
    const Expr gpu = Expr::named("gpu");
    const bool ownThreads = experiment.choice(knobs::hostThreads) == "per-gpu";
    schedule.body = {{ForEachGpu{gpu, ownThreads, std::move(work)}},
                     {ForEachGpu{gpu, ownThreads, std::move(finish)}}};
    return schedule;
}

} // namespace

Schedule buildSchedule(const Experiment& experiment, const DeviceProfile& device)
{
    return fillSchedule({}, experiment, device);
}

Schedule buildScheduleForScript(const Experiment& experiment, const DeviceProfile& device)
{
    return fillSchedule({.isForScript = true}, experiment, device);
}

schedule::Launch withResourceKnobs(schedule::Launch launch, const Experiment& experiment)
{
    launch.shared = launch.shared + experiment.number(knobs::shared);
    launch.registers = std::stoi(experiment.choice(knobs::registers));
    return launch;
}

void requireManagedMemory(const DeviceProfile& device)
{
    if (device.capability.major < 3)
        fail(ErrorKind::Limit, "{} has no managed memory, which needs compute capability 3.0.", device.name);
}

Program buildProgram(const Experiment& experiment, const DeviceProfile& device)
{
    Program program = unroll(buildSchedule(experiment, device));
    const KernelDefinitions definitions = definitionsOf(program);
    if (program.options.graph)
        requireCapturable(experiment, program);
    if (hasSourceText(experiment))
        script::requireRunnable(program, definitions, device);
    else
        requireLaunchable(program, device);
    addCosts(program, definitions);
    return program;
}

BufferDataTable buildBufferData(const Experiment& experiment, const DeviceProfile& device)
{
    return bufferDataOf(buildSchedule(experiment, device));
}

CudaSource cudaSourceOf(const Experiment& experiment, const DeviceProfile& device)
{
    const Program program = buildProgram(experiment, device);
    return writeCudaSource(buildSchedule(experiment, device), program, titleOf(experiment), builtInKernels());
}

DeviceProfile deviceToRunOn(Backend& backend, const Experiment& experiment)
{
    const GpuList& wanted = experiment.gpus(knobs::gpus);
    DeviceProfile profile = profileOfGpu(backend, wanted.front());
    for (const int gpu : wanted) {
        const std::string name = profileOfGpu(backend, gpu).name;
        if (!contains(profile.name, name))
            profile.name += " and " + name;
    }
    return profile;
}

Request withProgram(Request request, Backend& backend)
{
    if (!request.program) {
        const DeviceProfile device =
            request.simulated ? *request.simulated : deviceToRunOn(backend, request.experiment);
        request.program = buildProgram(request.experiment, device);
    }
    return request;
}

Program programOf(const Request& request, const DeviceProfile& device)
{
    return request.program ? *request.program : buildProgram(request.experiment, device);
}

} // namespace warpline
