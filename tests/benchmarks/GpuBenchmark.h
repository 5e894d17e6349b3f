#pragma once

#include "engine/base/System.h"
#include "engine/cuda/CudaBackend.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/WorkerBackend.h"
#include "tests/support/Experiments.h"

#include <benchmark/benchmark.h>

namespace warpline::test {

/// Runs `measure` once on this machine's GPU, and reports the counters that it sets.
template <class Measure>
void onGpu(benchmark::State& state, Measure measure)
{
    LocalBackend backend(makeCudaBackend(),
                         std::make_unique<WorkerBackend>(runningProgram().replace_filename("warpline")));
    const DeviceList devices = backend.devices();
    if (devices.gpus.empty()) {
        state.SkipWithError(devices.whyNoGpu.c_str());
        return;
    }
    state.SetLabel(devices.gpus.front().profile.name);
    while (state.KeepRunning())
        measure(backend);
}

inline RunPtr verifiedRun(Backend& backend, const Experiment& experiment)
{
    RunPtr run = backend.run({experiment}, {}, ignoreProgress);
    if (run->failedVerification())
        fail(ErrorKind::Cuda, "Wrong result with {}.", describeKnobs(experiment));
    return run;
}

inline void once(benchmark::internal::Benchmark* benchmark)
{
    benchmark->Iterations(1)->Unit(benchmark::kSecond);
}

} // namespace warpline::test
