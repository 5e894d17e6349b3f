#include "engine/process/measured/GpuRun.h"

#include "engine/base/Text.h"
#include "engine/process/measured/MeasuredRun.h"
#include "engine/process/measured/Toolkit.h"
#include "engine/process/source/CpuRun.h"
#include "engine/workloads/CommonKnobs.h"

#include <unistd.h>

namespace warpline {
namespace {

/// The injection library stops at half of this.
constexpr Bytes maxLogBytes = 256 * mib;

/// The program is compiled for the GPU, so it does not matter whether Warpline's own kernels were.
const Gpu& gpuForSource(const DeviceList& devices, int ordinal)
{
    const auto found = std::ranges::find(devices.withoutCode, ordinal, &Gpu::ordinal);
    return found != devices.withoutCode.end() ? *found : devices.usable(ordinal);
}

/// The CUDA_VISIBLE_DEVICES that shows the program only these GPUs, of those that this process sees.
std::string visibleDevices(const GpuList& gpus)
{
    const std::string own = environmentVariable("CUDA_VISIBLE_DEVICES").value_or("");
    const std::vector<std::string_view> names = split(own, ',');
    std::vector<std::string> chosen;
    for (const int gpu : gpus) {
        if (!own.empty() && gpu < std::ssize(names))
            chosen.emplace_back(names[gpu]);
        else
            chosen.push_back(std::to_string(gpu));
    }
    return joined(chosen, ",");
}

/// A file on standard input is read by both runs. A terminal or a pipe can be read only once, which is left
/// to the real run.
recorder::Recording recordOnCpu(const Request& request, const DeviceProfile& device, Supervision terms,
                                const std::stop_token& stop, const ProgressCallback& progress)
{
    terms.sharesInput = terms.sharesInput && lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0;
    return runOnCpu(request, device, terms, stop, progress).recording;
}

measured::RealRun runForReal(const Request& request, const Nvcc& nvcc, const Build& build,
                             const Build& injection, Supervision terms, const std::stop_token& stop)
{
    const TemporaryFolder folder;
    const std::string log = folder.file("records");
    writeFile(log, "");
    const Experiment& knobValues = request.experiment;
    const Command command{
        build.product,
        request.source->arguments,
        {"CUDA_INJECTION64_PATH=" + injection.product.string(), "WARPLINE_RECORDS=" + log,
         "LD_LIBRARY_PATH=" + measured::libraryPathFor(nvcc),
         "CUDA_VISIBLE_DEVICES=" + visibleDevices(knobValues.gpus(knobs::gpus)),
         fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", knobValues.number(knobs::connections))}};
    terms.timeLimit = request.source->timeLimit;
    measured::RealRun real{build.execution};
    noteEnd(supervise(command, terms, stop), real.execution);
    real.log = measured::parseActivityLog(readFile(log, maxLogBytes));
    return real;
}

} // namespace

RunPtr runOnGpu(const Request& request, const DeviceList& devices, const Supervision& terms,
                const std::stop_token& stop, const ProgressCallback& progress)
{
    const SourceProgram& source = request.source.value();
    const GpuList& gpus = request.experiment.gpus(knobs::gpus);
    for (const int gpu : gpus)
        gpuForSource(devices, gpu);
    const DeviceProfile& device = gpuForSource(devices, gpus.front()).profile;

    const Nvcc nvcc(stop);
    const Build build = measured::buildForGpu(nvcc, source, device.capability, stop, progress);
    if (build.product.empty())
        return std::make_shared<const Run>(measured::joinRuns(source, {build.execution}, {}, device));
    progress({0, "Compiling the library that times the program"});
    const Build injection = measured::buildInjection(nvcc, stop);

    // The real run comes last, so that the files which the program writes are its own.
    recorder::Recording onCpu = recordOnCpu(request, device, terms, stop, progress);
    progress({0.9, "Running on the GPU"});
    measured::RealRun real = runForReal(request, nvcc, build, injection, terms, stop);
    return std::make_shared<const Run>(measured::joinRuns(source, std::move(real), std::move(onCpu), device));
}

} // namespace warpline
