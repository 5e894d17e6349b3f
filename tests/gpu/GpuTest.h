#pragma once

#include "engine/base/System.h"
#include "engine/cuda/CudaBackend.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/WorkerBackend.h"
#include "tests/support/Experiments.h"

#include <gmock/gmock.h>

namespace warpline::test {

/// Skips where there is no GPU. No test here allocates managed memory.
class GpuTest : public testing::Test {
protected:
    void SetUp() override
    {
        if (const DeviceList devices = backend.devices(); devices.gpus.empty())
            GTEST_SKIP() << devices.whyNoGpu;
    }

    static std::unique_ptr<Backend> worker()
    {
        return std::make_unique<WorkerBackend>(runningProgram().replace_filename("warpline"));
    }

    RunPtr measured(std::string_view knobs) { return backend.run({experimentOf(knobs)}, {}, ignoreProgress); }

    /// One for each test, so that buffers are no larger than the test asks for and memcheck sees overruns.
    LocalBackend backend{makeCudaBackend(), worker()};
};

} // namespace warpline::test
