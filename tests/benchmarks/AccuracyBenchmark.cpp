#include "engine/base/Statistics.h"
#include "engine/simulator/Simulator.h"
#include "engine/sweeps/Calibration.h"
#include "tests/benchmarks/GpuBenchmark.h"

#include <chrono>
#include <numeric>

namespace warpline::test {
namespace {

constexpr std::size_t experimentCount = 100;
constexpr int passCount = 3;

/// Calibrates, then predicts seeded random experiments that calibration did not run. The argument is the
/// seed.
void gpuPrediction(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        const auto start = std::chrono::steady_clock::now();
        const DeviceProfile profile = calibrate(backend, 0, {}, ignoreProgress);
        state.counters["calibration_s"] =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

        std::mt19937 generator(state.range(0));
        std::vector<Experiment> experiments;
        while (experiments.size() < experimentCount)
            experiments.push_back(randomAdd(generator).with(knobs::timing, "none"));
        std::vector<std::size_t> order(experimentCount);
        std::iota(order.begin(), order.end(), 0);
        std::vector<std::vector<double>> times(experimentCount);
        for (int pass = 0; pass < passCount; ++pass) {
            std::shuffle(order.begin(), order.end(), generator);
            for (const std::size_t i : order)
                times[i].push_back(static_cast<double>(verifiedRun(backend, experiments[i])->totalTime()));
        }

        std::map<std::string, std::vector<double>> errors;
        for (std::size_t i = 0; i < experimentCount; ++i) {
            const double truth = median(times[i]);
            const auto errorOf = [&](Nanoseconds time) {
                return 100 * std::abs(static_cast<double>(time) / truth - 1);
            };
            errors["simulator"].push_back(errorOf(predictTotal(experiments[i], profile)));
            errors["textbook"].push_back(
                errorOf(textbookBound(buildProgram(experiments[i], profile), profile)));
            for (int pass = 1; pass < passCount; ++pass)
                errors["pass_to_pass"].push_back(100 * std::abs(times[i][pass] - times[i][pass - 1]) / truth);
        }
        for (const auto& [name, values] : errors) {
            state.counters[name + "_median_%"] = median(values);
            state.counters[name + "_p90_%"] = quantile(values, 0.9);
        }
    });
}
BENCHMARK(gpuPrediction)->Arg(2026)->Apply(once);

} // namespace
} // namespace warpline::test
