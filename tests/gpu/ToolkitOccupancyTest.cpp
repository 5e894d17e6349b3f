// Needs the toolkit's header, but no GPU.

#include "engine/gpu/Calculator.h"

#include <cuda_occupancy.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace warpline::test {
namespace {

struct ToolkitQuestion {
    cudaOccDeviceProp device;
    cudaOccFuncAttributes kernel;
    cudaOccDeviceState state;
};

/// All of the block's shared memory is dynamic.
ToolkitQuestion forToolkit(const LaunchQuestion& question)
{
    const Architecture& sm = question.architecture();
    ToolkitQuestion asked;
    asked.device.computeMajor = sm.capability.major;
    asked.device.computeMinor = sm.capability.minor;
    asked.device.maxThreadsPerBlock = sm.threadsPerBlock();
    asked.device.maxThreadsPerMultiprocessor = sm.warpsPerSm * warpSize;
    asked.device.regsPerBlock = sm.registersPerBlock;
    asked.device.regsPerMultiprocessor = sm.registersPerSm;
    asked.device.warpSize = warpSize;
    asked.device.sharedMemPerBlock = sharedWithoutOptIn;
    asked.device.sharedMemPerMultiprocessor = sm.sharedPerSm;
    asked.device.numSms = question.sms;
    asked.device.sharedMemPerBlockOptin = sm.sharedPerBlock;
    asked.device.reservedSharedMemPerBlock = sm.reservedShared();
    asked.kernel.maxThreadsPerBlock = sm.threadsPerBlock();
    asked.kernel.numRegs = question.block.registersPerThread;
    asked.kernel.numBlockBarriers = question.block.barriers;
    asked.kernel.shmemLimitConfig = question.setup.optsIn ? FUNC_SHMEM_LIMIT_OPTIN : FUNC_SHMEM_LIMIT_DEFAULT;
    asked.kernel.maxDynamicSharedSizeBytes = sm.sharedPerBlock;
    return asked;
}

TEST(ToolkitOccupancy, AgreesOnAMillionSeededCases)
{
    std::vector<Architecture> known;
    std::ranges::copy_if(architectures(), std::back_inserter(known),
                         [](const Architecture& sm) { return sm.capability.major >= 3; });
    std::mt19937 generator(5); // NOLINT(cert-msc32-c, cert-msc51-cpp)
    const auto upTo = [&](std::int64_t most) { return static_cast<int>(generator() % (most + 1)); };
    int launchable = 0;
    for (int i = 0; i < 1'000'000; ++i) {
        const Architecture& sm = known.at(upTo(std::ssize(known) - 1));
        const BlockResources block{1 + upTo(1039), upTo(sm.registersPerThread) >> upTo(2),
                                   upTo(sm.sharedPerSm + kib) >> upTo(8), upTo(16) >> upTo(4)};
        LaunchQuestion question = questionAbout(sm.capability, block, 1, 10);
        question.setup.optsIn = upTo(3) > 0;
        ToolkitQuestion asked = forToolkit(question);
        if (sm.capability.major >= 7 && upTo(1) == 0) {
            asked.state.carveoutConfig = upTo(100);
            question.setup.carveOut = sm.sharedPerSm * asked.state.carveoutConfig / 100;
        }
        const auto describeCase = [&] {
            return fmt::format("{}: {} threads, {} registers, {} bytes, {} barriers, {}%, opt-in {}",
                               toString(sm.capability), block.threads, block.registersPerThread, block.shared,
                               block.barriers, asked.state.carveoutConfig, question.setup.optsIn);
        };

        cudaOccResult result{};
        const cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(
            &result, &asked.device, &asked.kernel, &asked.state, block.threads, block.shared);
        // It calls a block that no carve-out holds invalid.
        const int expected = status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : 0;
        ASSERT_EQ(answer(question).blocksPerSm, expected) << describeCase();
        launchable += expected > 0 ? 1 : 0;

        if (i % 10 == 0 && expected > 0) {
            int grid = 0;
            int size = 0;
            ASSERT_EQ(cudaOccMaxPotentialOccupancyBlockSize(&grid, &size, &asked.device, &asked.kernel,
                                                            &asked.state, block.shared),
                      CUDA_OCC_SUCCESS);
            const SuggestedLaunch suggested = suggestLaunch(question);
            ASSERT_EQ(suggested.block, size) << describeCase();
            ASSERT_EQ(suggested.grid, grid) << describeCase();
        }
    }
    EXPECT_GT(launchable, 700'000);
}

} // namespace
} // namespace warpline::test
