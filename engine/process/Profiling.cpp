#include "engine/process/Profiling.h"

#include "engine/analysis/Correlation.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/Nsys.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// nsys reads "%p" and the like in its output's name as patterns, so it writes under a name of Warpline's
/// own.
Command underNsys(const Command& program, const TemporaryFolder& folder, bool withCaptureRange)
{
    Command command{nsys::findCommand(),
                    {"profile", "--trace=cuda,nvtx", "--sample=none", "--cpuctxsw=none",
                     "--cuda-graph-trace=node", "--output", folder.file("capture")},
                    program.environment};
    std::vector<std::string>& arguments = command.arguments;
    if (withCaptureRange)
        arguments.insert(arguments.end(), {"--capture-range=cudaProfilerApi", "--capture-range-end=stop"});
    arguments.push_back(program.program.string());
    arguments.insert(arguments.end(), program.arguments.begin(), program.arguments.end());
    return command;
}

SessionRun keepAndImport(const TemporaryFolder& folder, const Outcome& outcome, const fs::path& report,
                         const std::stop_token& stop, const ProgressCallback& progress)
{
    // Releases before 2021.4 wrote .qdrep.
    for (const char* name : {"capture.nsys-rep", "capture.qdrep"}) {
        if (fs::exists(folder.file(name))) {
            Input::ofFile(folder.file(name), stop, ignoreProgress).saveAs(report);
            return openFile(report, stop, progress, nsys::exportReport).session.runs.front();
        }
    }
    fail(ErrorKind::Worker, "nsys wrote no report: {}", nsys::lastOutput(outcome));
}

/// Finds the profiled Warpline's error message in all that nsys printed.
std::string errorMessageIn(const Outcome& outcome)
{
    constexpr std::string_view mark = "warpline: ";
    const std::size_t start = outcome.output.rfind(mark);
    if (start == std::string::npos)
        return "The run under nsys failed: " + nsys::lastOutput(outcome);
    return printable(split(std::string_view(outcome.output).substr(start + mark.size()), '\n').front());
}

} // namespace

ProfileResult profileExperiment(const Experiment& experiment, const fs::path& warpline,
                                const fs::path& report, const std::stop_token& stop,
                                const ProgressCallback& progress)
{
    if (experiment.choice(knobs::timing) == "cupti")
        fail(ErrorKind::Usage, "nsys takes CUPTI for itself. Under it, the timing can be events or none.");
    requireWritable(report);
    const TemporaryFolder folder;
    const std::string session = folder.file("run.warpline");
    // With the connections set from the start, the run needs no worker process.
    Command run{warpline,
                {"run", "--backend", "cuda", "--json", "-o", session},
                {fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", experiment.number(knobs::connections))}};
    for (const auto& [name, value] : savedForm(experiment))
        run.arguments.push_back(fmt::format("--{}={}", name, value));

    progress({0, "Running under nsys"});
    const Outcome outcome = runToEnd(underNsys(run, folder, true), stop);
    if (!fs::exists(session))
        throw Error(ErrorKind::Worker, errorMessageIn(outcome));

    ProfileResult profiled{keepAndImport(folder, outcome, report, stop, progress),
                           openFile(session).session.runs.back().run.load()};
    if (profiled.run->timing == BarTiming::None)
        profiled.run = withBarsFromNsys(correlate(profiled.run, *profiled.capture.run.load()));
    return profiled;
}

ProfileResult profileProgram(Command program, const fs::path& report, const std::stop_token& stop,
                             const ProgressCallback& progress)
{
    const std::string name = program.program.string();
    const std::optional<fs::path> found =
        program.program.has_parent_path() ? std::optional(program.program) : findOnPath(name);
    if (!found || !isExecutable(*found)) {
        fail(ErrorKind::File, "There is no program {}{}.", name,
             isExecutable(name) ? " on the PATH. For the one in this folder, write ./" + name : "");
    }
    // An absolute path cannot be taken for one of nsys's options.
    program.program = absolutePath(*found);
    protectInput(program.program);
    requireWritable(report);

    const TemporaryFolder folder;
    const Outcome outcome = runToEnd(underNsys(program, folder, false), stop, true);
    return {keepAndImport(folder, outcome, report, stop, progress), nullptr, outcome.status};
}

} // namespace warpline
