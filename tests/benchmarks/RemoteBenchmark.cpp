#include "engine/base/Statistics.h"
#include "engine/base/System.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/RemoteBackend.h"
#include "tests/support/Experiments.h"
#include "tests/support/SshServer.h"

#include <benchmark/benchmark.h>

namespace warpline::test {
namespace {

/// The same request here and through a warm ssh, in turn. It runs on the GPU where there is one. With
/// WARPLINE_SSH set, that must lead to this machine; without, an sshd is started on loopback.
void remoteRun(benchmark::State& state)
{
    std::optional<SshServer> server;
    if (!environmentVariable("WARPLINE_SSH"))
        server.emplace();
    LocalBackend local;
    RemoteBackend remote({.host = "lab", .program = SshServer::program("warpline")});
    const bool hasGpu = !local.devices().gpus.empty();
    const Request request{makeExperiment({{"chunks", std::to_string(state.range(0))}}),
                          hasGpu ? std::nullopt : std::optional(builtInProfile("h200"))};
    const auto millisecondsOn = [&](Backend& backend) {
        const auto start = std::chrono::steady_clock::now();
        if (backend.run(request, {}, ignoreProgress)->failedVerification())
            fail(ErrorKind::Cuda, "A wrong result.");
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    };
    millisecondsOn(local);
    millisecondsOn(remote);
    std::vector<double> added;
    while (state.KeepRunning()) {
        const double here = millisecondsOn(local);
        added.push_back(millisecondsOn(remote) - here);
    }
    state.SetLabel(hasGpu ? "measured runs" : "simulated runs");
    state.counters["added_median_ms"] = median(added);
    state.counters["added_p90_ms"] = quantile(added, 0.9);
}
BENCHMARK(remoteRun)->Arg(8)->Arg(64)->Arg(512)->Iterations(50)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace warpline::test
