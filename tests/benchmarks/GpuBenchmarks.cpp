#include "engine/analysis/Result.h"
#include "engine/base/Statistics.h"
#include "engine/base/System.h"
#include "engine/cuda/BarTimer.h"
#include "engine/cuda/EventTimer.h"
#include "engine/cuda/Executor.h"
#include "engine/process/ChildProcess.h"
#include "tests/benchmarks/GpuBenchmark.h"

namespace warpline::test {
namespace {

constexpr int pairs = 30;

/// Warpline's headline against the hand-written loop, in alternating pairs.
void gpuHeadline(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        const std::string chunks = std::to_string(state.range(0));
        ChildProcess loop(Command{runningProgram().replace_filename("warpline_plain_loop"), {}});
        std::vector<double> plain;
        std::vector<double> warpline;
        std::vector<double> ratios;
        for (int i = 0; i < pairs; ++i) {
            loop.writeLine(chunks);
            plain.push_back(std::stod(loop.readLine(std::chrono::minutes(1)).value()));
            warpline.push_back(
                static_cast<double>(verifiedRun(backend, experimentOf("chunks=" + chunks))->totalTime()));
            ratios.push_back(warpline.back() / plain.back());
        }
        state.counters["plain_ms"] = median(plain) / millisecond;
        state.counters["warpline_ms"] = median(warpline) / millisecond;
        state.counters["median_difference_%"] = 100 * (median(ratios) - 1);
    });
}
BENCHMARK(gpuHeadline)->Arg(8)->Arg(512)->Apply(once);

/// The add kernels, and scale at its best grid, against a device-to-device copy, counting bytes read and
/// written.
void gpuBandwidth(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        constexpr Bytes size = 256 * mib;
        const auto kernelRate = [&](const std::string& kernel) {
            std::vector<double> rates;
            for (int i = 0; i < 9; ++i) {
                const RunPtr run = verifiedRun(
                    backend, experimentOf("size=256MiB chunks=1 repeats=1 timing=cupti kernel=" + kernel));
                rates.push_back(
                    ratio(3 * size, run->trace.operations[findOperation(run->trace, "K0")].duration()));
            }
            return median(rates);
        };
        state.counters["plain_GBps"] = kernelRate("plain");
        state.counters["tuned_GBps"] = kernelRate("tuned");
        double scaleRate = 0;
        for (const int grid : {1024, 2048, 4096, 16'384, 65'536}) {
            const Experiment scale =
                experimentOf(fmt::format("workload=scale size=256MiB timing=cupti grid={}", grid));
            std::vector<double> rates(5);
            for (double& rate : rates)
                rate = analyzeRun(verifiedRun(backend, scale))->bandwidth.value().rate;
            scaleRate = std::max(scaleRate, median(rates));
        }
        state.counters["scale_GBps"] = scaleRate;

        // The copy is timed in the same way: by CUPTI, with no launch latency in it.
        Program program;
        program.streams.add({});
        program.labels.add("");
        const program::Range source{program.buffers.add({"source", MemoryKind::Device, size}), 0, size};
        const program::Range target{program.buffers.add({"target", MemoryKind::Device, size}), 0, size};
        for (int i = 0; i < pairs; ++i)
            program.calls.add({program::Copy{target, source}});
        program.calls.add({program::SyncDevice{}});
        cuda::Workspace workspace;
        cuda::Executor executor(program, BufferDataTable(2), workspace);
        const auto timer = cuda::makeCuptiTimer(program);
        executor.repeat("copies", std::array{timer.get()}, {});
        std::vector<double> rates;
        for (const cuda::Bar& bar : timer->collect())
            rates.push_back(ratio(2 * size, bar.time.end - bar.time.start));
        state.counters["copy_GBps"] = median(rates);
        state.counters["scale_of_copy_%"] = 100 * scaleRate / median(rates);
        state.counters["tuned_of_copy_%"] = 100 * state.counters["tuned_GBps"] / median(rates);
    });
}
BENCHMARK(gpuBandwidth)->Apply(once);

/// Event-timed bars against CUPTI's records of the same repeats, at the default knobs.
void gpuEventError(benchmark::State& state)
{
    onGpu(state, [&](Backend& backend) {
        const DeviceProfile device = profileOfGpu(backend, 0);
        const Program program = buildProgram(experimentOf(""), device);
        cuda::Workspace workspace;
        cuda::Executor executor(program, buildBufferData(experimentOf(""), device), workspace);
        cuda::EventTimer events(program, device, workspace.timingEvents());
        const auto cupti = cuda::makeCuptiTimer(program);
        std::map<OpKind, std::vector<double>> absolute;
        std::map<OpKind, std::vector<double>> relative;
        for (int repeat = 0; repeat < pairs; ++repeat) {
            executor.repeat("both", std::array<cuda::BarTimer*, 2>{&events, cupti.get()}, {});
            const std::vector<cuda::Bar> truth = cupti->collect();
            const std::vector<cuda::Bar> estimate = events.collect();
            for (std::size_t i = 0; i < estimate.size(); ++i) {
                const Nanoseconds length = truth.at(i).time.end - truth[i].time.start;
                const Nanoseconds error = std::abs(estimate[i].time.end - estimate[i].time.start - length);
                const OpKind kind = opKindOf(program, program.calls[truth[i].call]);
                absolute[kind].push_back(ratio(error, microsecond));
                relative[kind].push_back(100 * ratio(error, length));
            }
        }
        for (const auto& [kind, errors] : absolute) {
            state.counters[fmt::format("{}_us", nameOf(kind))] = median(errors);
            state.counters[fmt::format("{}_%", nameOf(kind))] = median(relative[kind]);
        }
    });
}
BENCHMARK(gpuEventError)->Apply(once);

} // namespace
} // namespace warpline::test
