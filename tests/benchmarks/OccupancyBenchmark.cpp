#include "engine/base/Files.h"
#include "engine/base/Statistics.h"
#include "engine/base/Text.h"
#include "engine/process/Spawn.h"
#include "tests/benchmarks/GpuBenchmark.h"

namespace warpline::test {
namespace {

/// The hardware counter behind Nsight Compute's achieved occupancy, in per cent, for the plain kernel's last
/// launch. It leaves the GPU's clocks and caches alone.
double countedOccupancy(const std::filesystem::path& ncu, std::string_view knobs)
{
    const TemporaryFolder folder;
    Command command{ncu,
                    {"--clock-control=none", "--cache-control=none", "--csv",
                     "--metrics=sm__warps_active.avg.pct_of_peak_sustained_active", "--log-file",
                     folder.file("log"), runningProgram().replace_filename("warpline"), "run",
                     "--timing=none", "--repeats=1"}};
    for (const std::string_view knob : split(knobs, ' '))
        command.arguments.push_back(fmt::format("--{}", knob));
    const Outcome outcome = runToEnd(command, {});
    const std::string log = readFile(folder.file("log"), mib);
    const std::string_view before = R"("%",")";
    const std::size_t at = log.rfind(before);
    if (outcome.status != 0 || at == std::string::npos)
        fail(ErrorKind::Cuda, "ncu gave no counter for {}: {} {}", knobs, log, outcome.output);
    return std::stod(log.substr(at + before.size()));
}

std::vector<std::string> occupancyCases()
{
    std::vector<std::string> cases{"workload=scale",
                                   "workload=scale blocks-per-sm=64",
                                   "workload=scale blocks-per-sm=64 block=64 shared=40KiB",
                                   "workload=stride",
                                   "workload=stride stride=16",
                                   "workload=banks",
                                   "workload=banks stride=32",
                                   "workload=diverge",
                                   "workload=heat steps=1 snapshots=1",
                                   "size=16MiB chunks=1 work=2000 kernel=tuned",
                                   "size=16MiB chunks=1 work=2000 registers=64",
                                   "size=16MiB chunks=1 memory=mapped",
                                   "size=256MiB chunks=1 work=2000",
                                   "size=1GiB chunks=1 work=2000 block=1024",
                                   "size=1MiB chunks=1 work=2000"};
    for (const int work : {0, 200, 2000}) {
        for (const int block : {32, 64, 128, 256, 1024})
            cases.push_back(fmt::format("size=16MiB chunks=1 work={} block={}", work, block));
    }
    return cases;
}

/// Achieved occupancy from the instrumented launch, against Nsight Compute's. ncu must be on the PATH.
void gpuAchievedOccupancy(benchmark::State& state)
{
    const std::optional<std::filesystem::path> ncu = findOnPath("ncu");
    if (!ncu) {
        state.SkipWithError("ncu is not on the PATH.");
        return;
    }
    onGpu(state, [&](Backend& backend) {
        std::vector<double> differences;
        for (const std::string& knobs : occupancyCases()) {
            const RunPtr run = verifiedRun(backend, experimentOf(knobs));
            const double own = 100 * run->blocks.value().achievedOccupancy(run->device.architecture());
            const double counted = countedOccupancy(*ncu, knobs);
            fmt::print(stderr, "{:5.1f}% against ncu's {:5.1f}%  {}\n", own, counted, knobs);
            differences.push_back(std::abs(own - counted));
        }
        state.counters["median_points"] = median(differences);
        state.counters["worst_points"] = std::ranges::max(differences);
    });
}
BENCHMARK(gpuAchievedOccupancy)->Apply(once);

} // namespace
} // namespace warpline::test
