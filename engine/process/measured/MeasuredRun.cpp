#include "engine/process/measured/MeasuredRun.h"

#include "engine/analysis/Summary.h"
#include "engine/process/measured/HostTime.h"
#include "engine/process/measured/Matching.h"
#include "engine/run/Validity.h"

#include <algorithm>
#include <set>

namespace warpline::measured {
namespace {

/// The two builds may have read other headers, as where one is included only for some architectures. This
/// takes the CPU's files, which its locations refer to, and moves the real build's diagnostics to them.
void adoptFiles(Execution& real, std::vector<SourceFile> files)
{
    std::vector<int> indices;
    for (SourceFile& file : real.files) {
        const auto found = std::ranges::find(files, file.path, &SourceFile::path);
        indices.push_back(static_cast<int>(found - files.begin()));
        if (found == files.end())
            files.push_back(std::move(file));
    }
    for (Diagnostic& diagnostic : real.diagnostics) {
        if (diagnostic.location.line > 0)
            diagnostic.location.file = indices.at(diagnostic.location.file);
    }
    real.files = std::move(files);
}

/// The first sentence of the CPU's ending. The later ones send the reader to a real GPU.
std::string causeOfEnding(const Execution& onCpu)
{
    const std::size_t end = onCpu.endingMessage.find(". ");
    return onCpu.endingMessage.substr(0, end == std::string::npos ? end : end + 1);
}

/// Returns an empty text where the CPU's run can stand beside the real one.
std::string whyBarsStandAlone(const RealRun& real, const Execution& onCpu, const Match& match)
{
    const bool crashedInBoth = real.execution.ending == Ending::Crashed && onCpu.ending == Ending::Crashed;
    if (onCpu.ending != Ending::Exited && !crashedInBoth)
        return "the CPU could not follow the program. " + causeOfEnding(onCpu);
    if (match.difference.empty())
        return {};
    if (!real.log.isComplete())
        return "the record of the run on the GPU is incomplete.";
    if (onCpu.isSampled)
        return "the program did other work on the CPU, where only a sample of its blocks ran. " +
               match.difference;
    return "the program did other work on the CPU. " + match.difference;
}

void noteHostTime(Nanoseconds hostTime, Run& run)
{
    if (run.trace.operations.empty())
        return;
    run.notes.emplace_back(
        "The start of CUDA is left out, and so is the host's own computing before the first "
        "operation and after the last.");
    const Nanoseconds span = summarize(run.trace).span;
    // Less than this may be the runtime's own work between two calls.
    constexpr Nanoseconds minNotedTime = 500 * microsecond;
    if (hostTime > std::max(span / 10, minNotedTime) && hostTime < span) {
        run.notes.push_back(
            fmt::format("In between, the GPU waited {} for the host's own computing. Without that, "
                        "the span would be {}.",
                        formatDuration(hostTime), formatDuration(span - hostTime)));
    }
}

void noteKernelLoading(Run& run)
{
    // A launch that loads nothing is far shorter than this.
    constexpr Nanoseconds minLoadingTime = 50 * microsecond;
    const Trace& trace = run.trace;
    std::set<NameId> loaded;
    Nanoseconds loading = 0;
    for (const Operation& each : trace.operations) {
        // Loading before the first operation delays nothing in the picture.
        const bool isFirstLaunch = isSet(each.shape) && loaded.insert(trace.shapes[each.shape].kernel).second;
        if (!isFirstLaunch || !isSet(each.hostCall) || each.hostCall == trace.operations[OpId{}].hostCall)
            continue;
        if (const Nanoseconds length = trace.hostCalls[each.hostCall].duration(); length >= minLoadingTime)
            loading += length;
    }
    if (loading > summarize(trace).span / 10) {
        run.notes.push_back(fmt::format(
            "Launching each kernel for the first time held the host for {}, since CUDA loads it then. "
            "CUDA_MODULE_LOADING=EAGER, or a launch to warm up, loads it earlier.",
            formatDuration(loading)));
    }
}

void noteUndrawnWork(Run& run)
{
    const auto calls = [&](std::string_view function) {
        return std::ranges::find(run.trace.names, function) != run.trace.names.end();
    };
    if (calls("cudaMallocManaged"))
        run.notes.emplace_back(
            "Migrations of managed memory have no bars. A kernel's bar holds its page faults.");
    if (calls("cudaLaunchHostFunc") || calls("cudaStreamAddCallback"))
        run.notes.emplace_back("Host functions have no bars, because CUPTI does not time them.");
}

} // namespace

Run joinRuns(const SourceProgram& source, RealRun real, recorder::Recording onCpu,
             const DeviceProfile& device)
{
    if (source.isKernelInPipeline())
        keepProfiledRange(real.log);
    Run run{.id = newRunId(), .origin = source, .device = device, .timing = BarTiming::Cupti};
    run.notes = notesOn(real.log);
    if (real.log.processes == 0 && !onCpu.program.calls.empty())
        run.notes.emplace_back("CUDA did not start in the program. The driver may be older than nvcc needs.");
    Execution& execution = real.execution;

    const Match match = matchCalls(onCpu.program, real.log);
    const std::string whyAlone = whyBarsStandAlone(real, onCpu.execution, match);
    if (!onCpu.execution.files.empty())
        adoptFiles(execution, std::move(onCpu.execution.files));
    // An access outside its buffer often explains why the real run went another way. In a sampled run, it may
    // come only from results that were never computed.
    if (!onCpu.execution.isSampled)
        execution.outOfBounds = std::move(onCpu.execution.outOfBounds);
    if (execution.ending == Ending::Crashed && onCpu.execution.ending == Ending::Crashed &&
        execution.exitStatus == onCpu.execution.exitStatus)
        execution.endingLocation = onCpu.execution.endingLocation;

    if (whyAlone.empty() && !onCpu.program.calls.empty()) {
        run.trace = traceOf(onCpu.program, match, device);
        run.program = std::move(onCpu.program);
        execution.kernels = std::move(onCpu.execution.kernels);
        execution.kernelFailure = std::move(onCpu.execution.kernelFailure);
        execution.isSampled = onCpu.execution.isSampled;
        run.notes.insert(run.notes.end(), onCpu.notes.begin(), onCpu.notes.end());
    } else {
        run.trace = traceOf(real.log, device);
        for (OutOfBounds& access : execution.outOfBounds)
            access.launch = none<CallId>;
    }
    if (!whyAlone.empty())
        run.notes.push_back("There are no races, counts, source lines or prediction, because " + whyAlone);

    const Nanoseconds hostTime = leaveOutHostTime(run.trace);
    requireValid(run.trace);
    run.repeatTimes = {run.trace.end()};
    noteHostTime(hostTime, run);
    noteKernelLoading(run);
    noteUndrawnWork(run);
    run.execution = std::make_shared<const Execution>(std::move(execution));
    return run;
}

} // namespace warpline::measured
