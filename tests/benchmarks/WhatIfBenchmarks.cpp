#include "engine/base/Statistics.h"
#include "tests/benchmarks/LargeTrace.h"
#include "tests/support/Pairs.h"

#include <benchmark/benchmark.h>

namespace warpline::test {
namespace {

void whatIfOnPairs(benchmark::State& state)
{
    std::vector<Pair> pairs;
    while (state.KeepRunning())
        pairs = predictPairs();
    std::vector<double> errors;
    for (const Pair& pair : pairs) {
        errors.push_back(100 * std::abs(pair.error()));
        fmt::print("{:20} {:>9} before {:>9} after {:>9} predicted {:+5.1f}%{}\n", pair.name,
                   formatDuration(pair.prediction.recorded), formatDuration(pair.measured),
                   formatDuration(pair.prediction.predicted), 100 * pair.error(),
                   pair.isInRange() ? "" : ", outside its range");
    }
    state.counters["pairs"] = static_cast<double>(pairs.size());
    state.counters["median_error_%"] = median(errors);
    state.counters["max_error_%"] = std::ranges::max(errors);
}
BENCHMARK(whatIfOnPairs)->Iterations(1)->Unit(benchmark::kMillisecond);

/// From an open capture to the predicted run: reading it, the unchanged replay, and the changed one.
void whatIfOnLargeTrace(benchmark::State& state, const char* change)
{
    const TemporaryFolder folder;
    writeLargeTrace(folder.file("large.sqlite"), 100'000);
    const RunPtr run = opened(folder.file("large.sqlite"));
    while (state.KeepRunning())
        benchmark::DoNotOptimize(whatIf(*run, std::nullopt, {parseChange(change)}).prediction.predicted);
}
BENCHMARK_CAPTURE(whatIfOnLargeTrace, graph, "graph")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(whatIfOnLargeTrace, chunks, "chunks=8")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(whatIfOnLargeTrace, link, "link=25")->Unit(benchmark::kMillisecond);

} // namespace
} // namespace warpline::test
