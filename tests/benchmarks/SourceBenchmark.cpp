#include "engine/analysis/Result.h"
#include "engine/base/Files.h"
#include "engine/base/Resources.h"
#include "engine/base/Statistics.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/process/source/CpuRun.h"
#include "engine/process/source/Nvcc.h"

#include <benchmark/benchmark.h>

namespace warpline::test {
namespace {

/// Saves a change to the example pipeline, which has four streams and four buffers of the given MiB, and
/// goes on to its analysed Run. Only nvcc's compiling and linking are taken off the time.
void savedSource(benchmark::State& state)
{
    if (!findNvcc())
        return state.SkipWithError("There is no nvcc.");
    const TemporaryFolder folder;
    const SourceProgram source{.files = {folder.file("pipeline.cu")},
                               .defines = {fmt::format("MIB={}", state.range(0))}};
    const std::string_view example = embeddedFile("resources/examples/pipeline.cu").value();
    const DeviceProfile& device = builtInProfile("h200");
    std::vector<double> ownSeconds;
    std::vector<double> nvccSeconds;
    Bytes peakMemory = 0;
    const Bytes allocated = 4 * state.range(0) * mib;
    while (state.KeepRunning()) {
        writeFile(source.files.front(), fmt::format("{}// Save {}\n", example, ownSeconds.size()));
        const auto start = std::chrono::steady_clock::now();
        CpuRun onCpu = runOnCpu({.source = source}, device, {}, {}, ignoreProgress);
        const ResultPtr result = analyzeRun(
            std::make_shared<const Run>(simulateRecording(source, std::move(onCpu.recording), device, {})));
        const Nanoseconds time = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
        if (result->run->execution->exitStatus != 0 || result->run->execution->isSampled)
            return state.SkipWithError("The example did not pass its own check.");
        ownSeconds.push_back(ratio(time - onCpu.nvccTime, second));
        nvccSeconds.push_back(ratio(onCpu.nvccTime, second));
        peakMemory = std::max(peakMemory, onCpu.peakMemory);
    }
    state.counters["beyond_nvcc_median_s"] = median(ownSeconds);
    state.counters["beyond_nvcc_max_s"] = quantile(ownSeconds, 1);
    state.counters["nvcc_median_s"] = median(nvccSeconds);
    state.counters["peak_mib"] = ratio(peakMemory, mib);
    state.counters["allowed_mib"] = ratio(2 * allocated + 200 * mib, mib);
}
BENCHMARK(savedSource)->Arg(16)->Iterations(5)->Unit(benchmark::kSecond)->UseRealTime();
BENCHMARK(savedSource)->Arg(256)->Iterations(1)->Unit(benchmark::kSecond)->UseRealTime();

} // namespace
} // namespace warpline::test
