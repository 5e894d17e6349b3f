#include "engine/process/source/CpuRun.h"

#include "engine/base/Text.h"
#include "engine/files/session/ExecutionChecks.h"
#include "engine/process/source/Compiler.h"
#include "engine/recorder/LayerBuild.h"
#include "engine/recorder/child/Protocol.h"
#include "engine/run/RunRecorder.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/CommonKnobs.h"

#include <set>

namespace warpline {
namespace {

namespace child = recorder::child;

constexpr std::size_t maxSimulatedGpus = 8;

SupportCode recorderLayer()
{
    return {embeddedFilesIn(recorder::layerFolder), recorder::layerFlags(), recorder::layerSource};
}

BuildRecipe recorderRecipe(int architecture, const std::string& layerObject)
{
    // The PTX is what runs. The machine code is compiled only so that ptxas counts its registers.
    const int ptx = std::min(architecture, recorder::newestPtxArchitecture);
    BuildRecipe recipe{.compileFlags = recorder::programFlags(),
                       .linkFlags = {"-shared", "-cudart", "none", "-cudadevrt", "none", "--no-device-link"},
                       .isForRecorder = true};
    if (layerObject.empty())
        recipe.support = recorderLayer();
    else
        recipe.objects = {layerObject};
    recipe.compileFlags.insert(recipe.compileFlags.end(),
                               {"-gencode", fmt::format("arch=compute_{0},code=compute_{0}", ptx), "-gencode",
                                fmt::format("arch=compute_{},code=sm_{}", ptx, architecture), "--no-compress",
                                "-lineinfo", "-Xptxas", "-v", "-Wno-deprecated-gpu-targets"});
    for (const std::string& flag : recorder::linkerFlags())
        recipe.linkFlags.insert(recipe.linkFlags.end(), {"-Xlinker", flag});
    recipe.linkFlags.insert(recipe.linkFlags.end(), {"-Xlinker", "--require-defined=main"});
    return recipe;
}

int countGpus(const Experiment& experiment)
{
    if (!experiment.has(knobs::gpus))
        return 1;
    const GpuList& list = experiment.gpus(knobs::gpus);
    const std::size_t count = std::set(list.begin(), list.end()).size();
    if (count > maxSimulatedGpus)
        fail(ErrorKind::Usage, "A simulated machine has up to {} GPUs, and --gpus names {}.",
             maxSimulatedGpus, count);
    return static_cast<int>(count);
}

Command childCommand(const std::filesystem::path& mailbox, const Experiment& experiment)
{
    Command command{runningProgram(), {std::string(child::commandName), mailbox}};
    // Tests and benchmarks, which are named warpline_*, have the program beside them.
    if (command.program.filename().string().starts_with("warpline_"))
        command.program.replace_filename("warpline");
    if (experiment.has(knobs::connections))
        command.environment = {
            fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", experiment.number(knobs::connections))};
    return command;
}

Progress progressOf(const recorder::Activity& activity)
{
    if (!activity.kernel.empty())
        return {activity.share, fmt::format("Running {} on the CPU", activity.kernel)};
    return {0, fmt::format("Running the program: {} so far", counted(activity.calls, "CUDA call"))};
}

/// Joins what the child saw to what the parent knows. Throws an Error where the child's part is impossible.
recorder::Recording completedRecording(recorder::Recording recording, const Build& build,
                                       const ProgramEnd& end)
{
    Execution& execution = recording.execution;
    execution.files = build.execution.files;
    execution.diagnostics = build.execution.diagnostics;
    // Once the child has reported, its own exit says nothing about the program.
    ProgramEnd actual = end;
    actual.status = execution.exitStatus & 0xFF;
    actual.signal = 0;
    // The program may have come to its own end just as it was asked to stop.
    if (execution.exitStatus != 128 + child::stopSignal || execution.ending == Ending::Exited)
        actual.limit.reset();
    noteEnd(actual, execution);
    if (execution.ending != Ending::Exited && execution.exitStatus == 0)
        execution.exitStatus = 1;
    if (recording.program.calls.empty())
        recording.program = {};
    else
        requireValid(recording.program);
    requireValid(execution, recording.program);
    return recording;
}

recorder::Recording recordingWithoutCalls(const Build& build, const ProgramEnd& end, std::string note)
{
    recorder::Recording recording{.execution = build.execution, .notes = {std::move(note)}};
    noteEnd(end, recording.execution);
    return recording;
}

void takeReport(const child::Mailbox& mailbox, const Build& build, const ProgramEnd& end, CpuRun& run)
try {
    run.peakMemory = end.peakMemory;
    if (std::optional<child::Report> report = mailbox.readReport()) {
        run.peakMemory = std::max(run.peakMemory, report->peakMemory);
        run.recording = completedRecording(std::move(report->recording), build, end);
    } else {
        run.recording = recordingWithoutCalls(
            build, end, "The program ended before its CUDA calls could be saved, so the timeline is empty.");
    }
} catch (const Error& error) {
    const std::string message =
        fmt::format("The record of the program's CUDA calls cannot be used. The program may have written "
                    "outside one of its arrays. {}",
                    error.what());
    run.recording = recordingWithoutCalls(build, end, message);
    if (Execution& execution = run.recording.execution; execution.ending == Ending::Exited) {
        execution.ending = Ending::Crashed;
        execution.endingMessage = message;
        execution.exitStatus = std::max(execution.exitStatus, 1);
    }
}

} // namespace

std::string compileRecorderLayer(const Nvcc& nvcc, const std::stop_token& stop)
{
    Build build;
    return Compiler(nvcc, build, stop).compile(recorderLayer()).front().object;
}

CpuRun runOnCpu(const Request& request, const DeviceProfile& device, const Supervision& terms,
                const std::stop_token& stop, const ProgressCallback& progress, const GradingOptions& grading)
{
    const SourceProgram& source = request.source.value();
    const int gpuCount = countGpus(request.experiment);
    const Nvcc nvcc(stop);
    const int architecture = nvcc.nearestArchitecture(device.capability);
    const Build build =
        buildSource(nvcc, source, recorderRecipe(architecture, grading.layerObject), stop, progress);
    CpuRun run{{.execution = build.execution}, build.nvccTime, build.compiledFiles};
    if (build.product.empty())
        return run;

    const child::Mailbox mailbox(build.folder->path());
    mailbox.writeSetup({.library = build.product,
                        .arguments = source.arguments,
                        .sourcePaths = build.compiledPaths,
                        .kernels = build.kernels,
                        .device = device,
                        .gpuCount = gpuCount,
                        .timeBudget = source.timeBudget,
                        .recordsOnlyProfiledRange = source.isKernelInPipeline(),
                        .recordsTraffic = grading.recordsTraffic});
    Supervision supervision = terms;
    supervision.timeLimit = source.timeLimit;
    supervision.stopSignal = child::stopSignal;
    supervision.onTick = [&] {
        if (const std::optional<recorder::Activity> activity = mailbox.readActivity())
            progress(progressOf(*activity));
    };
    grading.onCompiled();
    progress({0, "Running the program"});
    const ProgramEnd end =
        supervise(childCommand(build.folder->path(), request.experiment), supervision, stop);
    takeReport(mailbox, build, end, run);

    if (architecture != device.capability.major * 10 + device.capability.minor && !build.kernels.empty())
        run.recording.notes.push_back(
            fmt::format("This nvcc does not compile for compute capability {}, so the kernels' registers are "
                        "those for sm_{}.",
                        toString(device.capability), architecture));
    return run;
}

Run simulateRecording(const SourceProgram& source, recorder::Recording recording, const DeviceProfile& device,
                      const std::stop_token& stop)
{
    Run run{.id = newRunId(),
            .origin = source,
            .program = std::move(recording.program),
            .device = device,
            .notes = std::move(recording.notes),
            .execution = std::make_shared<const Execution>(std::move(recording.execution))};
    if (!run.hasProgram()) {
        Program idle;
        idle.streams.add({});
        run.repeatTimes = {0};
        run.trace = {.source = Source::Simulated, .devices = traceDevices(idle, device)};
        return run;
    }
    Simulated result = simulate(run.program, device, stop);
    run.repeatTimes = {result.total};
    run.trace = std::move(result.trace);
    run.readings = std::move(result.readings);
    return run;
}

} // namespace warpline
