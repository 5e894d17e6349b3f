#include "engine/analysis/Result.h"
#include "engine/base/Statistics.h"
#include "engine/base/System.h"
#include "tests/benchmarks/GpuBenchmark.h"
#include "tests/support/Compiling.h"

#include <future>

namespace warpline::test {
namespace {

/// What `buffered` saves over 20 snapshots, against 19 x min(steps, download + store) from the `sync` run.
void gpuHeatSaving(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        constexpr int snapshots = 20;
        for (const int steps : {50, 200, 400}) {
            const std::string knobs = fmt::format("workload=heat snapshots={} steps={}", snapshots, steps);
            const RunPtr sync = verifiedRun(backend, experimentOf(knobs));
            const RunPtr buffered = verifiedRun(backend, experimentOf(knobs + " variant=buffered"));
            const Summary summary = summarize(sync->trace);
            Nanoseconds stores = 0;
            for (const HostCall& call : sync->trace.hostCalls)
                stores += sync->trace.names[call.name].starts_with("store") ? call.duration() : 0;
            const double hidden = ratio(std::min(summary.kernelTime, summary.copyTime + stores), snapshots);
            const auto saved = static_cast<double>(sync->totalTime() - buffered->totalTime());
            state.counters[fmt::format("{} steps_ms", steps)] =
                ratio(summary.kernelTime, snapshots * millisecond);
            state.counters[fmt::format("{} download_and_store_ms", steps)] =
                ratio(summary.copyTime + stores, snapshots * millisecond);
            state.counters[fmt::format("{} saved_ms", steps)] = saved / millisecond;
            state.counters[fmt::format("{} share_of_bound", steps)] = saved / ((snapshots - 1) * hidden);
        }
    });
}
BENCHMARK(gpuHeatSaving)->Apply(once);

/// Those that mostly wait on the host vary far more from process to process.
int pairsFor(const std::string& knobs)
{
    if (contains(knobs, "nested"))
        return 41;
    return contains(knobs, "pageable") || contains(knobs, "malloc-host") ? 25 : 5;
}

/// Builds each exported program with nvcc, and runs it and Warpline in turn. WARPLINE_EXPORTS keeps only
/// those whose knobs hold its text.
void gpuExportedPrograms(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        const DeviceProfile device = profileOfGpu(backend, 0);
        std::vector<std::string> cases = everyKindOfExperiment();
        const std::string wanted = environmentVariable("WARPLINE_EXPORTS").value_or("");
        std::erase_if(cases, [&](const std::string& knobs) {
            return contains(knobs, "managed") || !contains(knobs, wanted);
        });
        const std::vector<TemporaryFolder> folders(cases.size());
        std::vector<std::future<Outcome>> builds;
        for (std::size_t i = 0; i < cases.size(); ++i)
            builds.push_back(std::async(std::launch::async, [&, i] {
                return compileExport(experimentOf(cases[i]), device, folders[i], true);
            }));
        for (std::future<Outcome>& build : builds) {
            if (const Outcome built = build.get(); built.status != 0)
                fail(ErrorKind::Internal, "nvcc failed: {}", built.output);
        }
        for (std::size_t i = 0; i < cases.size(); ++i) {
            const bool races = contains(cases[i], "racy");
            const char* repeats = contains(cases[i], "heat") ? "3" : "15";

            std::vector<double> differences;
            for (int pair = 0; pair < pairsFor(cases[i]); ++pair) {
                const Outcome outcome = runToEnd({folders[i].file("example"), {repeats}}, {});
                const RunPtr own = backend.run({experimentOf(cases[i] + " timing=none repeats=" + repeats)},
                                               {}, ignoreProgress);
                if (contains(outcome.output, "Verified") == races || own->failedVerification() != races)
                    fail(ErrorKind::Cuda, "{}: {}", cases[i], outcome.output);
                differences.push_back(100 * (std::stod(outcome.output.substr(outcome.output.find(' '))) /
                                                 ratio(own->totalTime(), millisecond) -
                                             1));
            }
            state.counters[cases[i] + " %"] = median(differences);
        }
    });
}
BENCHMARK(gpuExportedPrograms)->Apply(once);

} // namespace
} // namespace warpline::test
