#include "tests/ptx/TestKernels.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <ctime>

// The target compares the executor with loops at -O2, and a release build is at -O3.
#if defined(__GNUC__) && !defined(__clang__)
#define WARPLINE_PLAIN_LOOP [[gnu::noinline, gnu::optimize("O2")]]
#else
#define WARPLINE_PLAIN_LOOP [[gnu::noinline]]
#endif

namespace warpline::test {
namespace {

WARPLINE_PLAIN_LOOP void plainVectorAdd(const float* a, const float* b, float* c, int n)
{
    for (int i = 0; i < n; ++i)
        c[i] = a[i] + b[i];
}

WARPLINE_PLAIN_LOOP void plainMaths(const float* a, const float* b, float* c, int n)
{
    for (int i = 0; i < n; ++i)
        c[i] = sinf(a[i]) * expf(-b[i]) + sqrtf(a[i] + b[i]) / logf(2 + b[i]);
}

WARPLINE_PLAIN_LOOP void plainNaiveMatmul(const float* a, const float* b, float* c, int n)
{
    for (int row = 0; row < n; ++row) {
        for (int column = 0; column < n; ++column) {
            float sum = 0;
            for (int k = 0; k < n; ++k)
                sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
    }
}

constexpr int tileSide = 16;

WARPLINE_PLAIN_LOOP void plainTiledMatmul(const float* a, const float* b, float* c, int n)
{
    const int tiles = n / tileSide;
    for (int tile = 0; tile < tiles * tiles; ++tile) {
        const int top = tile / tiles * tileSide;
        const int left = tile % tiles * tileSide;
        for (int first = 0; first < n; first += tileSide) {
            for (int row = top; row < top + tileSide; ++row) {
                for (int column = left; column < left + tileSide; ++column) {
                    float sum = first == 0 ? 0 : c[row * n + column];
                    for (int k = first; k < first + tileSide; ++k)
                        sum += a[row * n + k] * b[k * n + column];
                    c[row * n + column] = sum;
                }
            }
        }
    }
}

struct SpeedCase {
    std::string kernel;
    void (*plainLoop)(const float*, const float*, float*, int);
    /// The length of the vectors, or the side of the matrices.
    int n;
    bool isMatrix;
};

struct Seconds {
    double wall = HUGE_VAL;
    double cpu = HUGE_VAL;
};

template <class Work>
void keepFastest(Seconds& best, Work work)
{
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpuStart = std::clock();
    work();
    best.cpu = std::min(best.cpu, static_cast<double>(std::clock() - cpuStart) / CLOCKS_PER_SEC);
    best.wall =
        std::min(best.wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

/// Returns one core's time over the plain loop's, and two cores' speed over one's.
std::pair<double, double> measureSpeed(benchmark::State& state, const SpeedCase& speedCase)
{
    constexpr int repeats = 5;
    const int n = speedCase.n;
    const int count = speedCase.isMatrix ? n * n : n;
    TestKernels gpu("speed");
    const auto a = gpu.allocate<float>(count);
    const auto b = gpu.allocate<float>(count);
    const auto c = gpu.allocate<float>(count);
    std::vector<float> expected(count);
    for (int i = 0; i < count; ++i) {
        a[i] = static_cast<float>(i % 1009) / 100;
        b[i] = static_cast<float>(i % 97) / 100;
    }
    const auto launch = [&](int cores) {
        gpu.settings.cores = cores;
        if (speedCase.isMatrix)
            gpu.run(speedCase.kernel, {n / tileSide, n / tileSide}, {tileSide, tileSide}, a, b, c, n);
        else
            gpu.run(speedCase.kernel, n / 256, 256, a, b, c, n);
    };
    Seconds plain;
    Seconds oneCore;
    Seconds twoCores;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        keepFastest(plain, [&] { speedCase.plainLoop(a.data(), b.data(), expected.data(), n); });
        keepFastest(oneCore, [&] { launch(1); });
        keepFastest(twoCores, [&] { launch(2); });
    }
    if (!std::ranges::equal(c, expected,
                            [](float x, float y) { return std::abs(x - y) <= 1e-4F * (1 + std::abs(y)); }))
        state.SkipWithError("The executor and the plain loop disagree.");
    state.counters[speedCase.kernel + "_ms"] = oneCore.cpu * 1000;
    state.counters[speedCase.kernel + "_ratio"] = oneCore.cpu / plain.cpu;
    return {oneCore.cpu / plain.cpu, oneCore.wall / twoCores.wall};
}

/// The executor, with all its counts, against the same work as plain C++. `ratio` and `two_cores` are
/// geometric means.
void ptxSpeed(benchmark::State& state)
{
    const std::vector<SpeedCase> cases{{"vectorAdd", plainVectorAdd, 1 << 24, false},
                                       {"maths", plainMaths, 1 << 21, false},
                                       {"naiveMatmul", plainNaiveMatmul, 400, true},
                                       {"tiledMatmul", plainTiledMatmul, 400, true}};
    while (state.KeepRunning()) {
        double ratios = 1;
        double gains = 1;
        for (const SpeedCase& speedCase : cases) {
            const auto [slowness, gain] = measureSpeed(state, speedCase);
            ratios *= slowness;
            gains *= gain;
        }
        state.counters["ratio"] = std::pow(ratios, 1.0 / static_cast<double>(cases.size()));
        state.counters["two_cores"] = std::pow(gains, 1.0 / static_cast<double>(cases.size()));
    }
}
BENCHMARK(ptxSpeed)->Iterations(1)->Unit(benchmark::kSecond);

/// What a launch costs besides its threads.
void ptxTinyLaunch(benchmark::State& state)
{
    TestKernels gpu("speed");
    gpu.settings.cores = 0;
    const auto values = gpu.allocate<float>(256);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(gpu.run("vectorAdd", 2, 128, values, values, values, 256));
}
BENCHMARK(ptxTinyLaunch)->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace warpline::test
