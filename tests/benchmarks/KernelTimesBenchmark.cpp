#include "engine/base/Statistics.h"
#include "tests/support/KernelTimes.h"

#include <benchmark/benchmark.h>

#include <set>

namespace warpline::test {
namespace {

/// Variants whose measured times are closer than this have no better one.
constexpr double clearSpeedup = 1.1;

void reportTimes(const std::vector<KernelComparison>& kernels, benchmark::State& state)
{
    std::vector<double> errors;
    std::int64_t withinTwo = 0;
    std::int64_t withOtherSectors = 0;
    for (const KernelComparison& kernel : kernels) {
        const double factor = kernel.estimatedNs / kernel.measuredNs;
        const bool sectorsMatch = kernel.loadSectors == kernel.measuredLoadSectors &&
                                  kernel.storeSectors == kernel.measuredStoreSectors;
        errors.push_back(100 * std::abs(factor - 1));
        if (factor >= 0.5 && factor <= 2)
            ++withinTwo;
        fmt::print("{:32} {:10.1f} µs measured {:10.1f} µs estimated {:+5.0f}%\n", kernel.kernel,
                   kernel.measuredNs / 1000, kernel.estimatedNs / 1000, 100 * (factor - 1));
        if (!sectorsMatch) {
            ++withOtherSectors;
            fmt::print("    It loads {} sectors and stores {}, but Nsight Compute counts {} and {}.\n",
                       kernel.loadSectors, kernel.storeSectors, kernel.measuredLoadSectors,
                       kernel.measuredStoreSectors);
        }
    }
    state.counters["kernels"] = static_cast<double>(kernels.size());
    state.counters["median_error_%"] = median(errors);
    state.counters["within_2x_%"] = 100 * ratio(withinTwo, std::ssize(kernels));
    state.counters["other_sectors"] = static_cast<double>(withOtherSectors);
}

void reportPairs(const std::vector<KernelComparison>& kernels, benchmark::State& state)
{
    double pairs = 0;
    double pairsInOrder = 0;
    double closePairs = 0;
    for (const KernelComparison& better : kernels) {
        for (const KernelComparison& worse : kernels) {
            if (better.pair.empty() || better.pair != worse.pair || better.measuredNs >= worse.measuredNs)
                continue;
            const bool isInOrder = better.estimatedNs < worse.estimatedNs;
            const double speedup = worse.measuredNs / better.measuredNs;
            if (!isInOrder)
                fmt::print("{} is {:.2f} times as fast as {}, but not in the estimate.\n", better.kernel,
                           speedup, worse.kernel);
            if (speedup < clearSpeedup) {
                ++closePairs;
                continue;
            }
            ++pairs;
            if (isInOrder)
                ++pairsInOrder;
        }
    }
    state.counters["pairs"] = pairs;
    state.counters["pairs_in_order"] = pairsInOrder;
    state.counters["pairs_too_close"] = closePairs;
}

/// Compares the estimated times of one program's kernels with those measured on a real GPU.
void kernelTimes(benchmark::State& state, const std::filesystem::path& table)
{
    try {
        while (state.KeepRunning()) {
            const auto kernels = compareKernels(std::filesystem::path(table).replace_extension(".cu"), table);
            reportTimes(kernels, state);
            reportPairs(kernels, state);
        }
    } catch (const Error& error) {
        state.SkipWithError(error.what());
    }
}

/// There is one benchmark for each NAME.csv with a NAME.cu beside it.
bool registerKernelTimes()
{
    std::error_code ignored;
    const std::filesystem::directory_iterator folder(WARPLINE_TEST_DATA "/kernels", ignored);
    for (const std::filesystem::path& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
        if (file.extension() != ".csv" || !exists(std::filesystem::path(file).replace_extension(".cu")))
            continue;
        const std::string name = "kernelTimes/" + file.stem().string();
        benchmark::RegisterBenchmark(name.c_str(), kernelTimes, file)
            ->Iterations(1)
            ->Unit(benchmark::kSecond)
            ->UseRealTime();
    }
    return true;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the library has the main function.
[[maybe_unused]] const bool kernelTimesAreRegistered = registerKernelTimes();

} // namespace
} // namespace warpline::test
