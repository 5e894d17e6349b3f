#include "engine/base/Statistics.h"
#include "engine/sweeps/Calibration.h"
#include "engine/sweeps/Sweep.h"
#include "tests/benchmarks/GpuBenchmark.h"

namespace warpline::test {
namespace {

/// Calibrates, then compares the total of each point in each lab's own sweep with its prediction.
void gpuLabPrediction(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        const DeviceProfile profile = calibrate(backend, 0, {}, ignoreProgress);
        for (const char* name : {"scale", "scale access=contiguous", "stride", "banks", "banks width=16",
                                 "diverge", "diverge split=warps", "nested", "nested launch-from=host"}) {
            const Experiment base = experimentOf(fmt::format("workload={}", name));
            const LabInfo& lab = *labOf(base);
            std::vector<double> errors;
            for (const KnobValue& value : parseAxis(*lab.sweptKnob, lab.sweptValues).values) {
                const Experiment point = withKnob(base, *lab.sweptKnob, value);
                const Nanoseconds truth = verifiedRun(backend, point)->totalTime();
                errors.push_back(100 * std::abs(ratio(predictTotal(point, profile), truth) - 1));
            }
            state.counters[fmt::format("{} median_%", name)] = median(errors);
            state.counters[fmt::format("{} worst_%", name)] = std::ranges::max(errors);
        }
    });
}
BENCHMARK(gpuLabPrediction)->Apply(once);

} // namespace
} // namespace warpline::test
