#include "tests/estimate/Estimates.h"

#include <gtest/gtest.h>

namespace warpline::test {
namespace {

constexpr Bytes copiedBytes = 8 * mib;

CountedLaunch countCopy(TestKernels& gpu)
{
    return countLaunch(gpu, "copy", copiedBytes / 16 / 256, 256, gpu.allocate<char>(copiedBytes),
                       gpu.allocate<char>(copiedBytes));
}

TEST(KernelTime, EachLimitIsNamed)
{
    TestKernels gpu("timing");
    gpu.settings.dynamicShared = 4 * kib;
    const auto out = gpu.allocate<double>(256);
    const auto limitOf = [](const CountedLaunch& launch, std::string_view device = "v100") {
        return launch.costOn(builtInProfile(device)).limit;
    };
    EXPECT_EQ(limitOf(countLaunch(gpu, "nothing", 1, 32)), KernelLimit::Launch);
    EXPECT_EQ(limitOf(countLaunch(gpu, "floats", 1, 32, out, 10'000)), KernelLimit::Latency);
    EXPECT_EQ(limitOf(countLaunch(gpu, "floats", 640, 256, out, 256)), KernelLimit::Instructions);
    EXPECT_EQ(limitOf(countLaunch(gpu, "doubles", 640, 256, out, 256)), KernelLimit::DoublePrecision);
    EXPECT_EQ(limitOf(countLaunch(gpu, "sines", 640, 256, out, 64)), KernelLimit::SpecialFunctions);
    EXPECT_EQ(limitOf(countLaunch(gpu, "oneBank", 640, 256, out, 16)), KernelLimit::SharedMemory);
    EXPECT_EQ(limitOf(countLaunch(gpu, "count", 640, 256, out, 2)), KernelLimit::Atomics);
    const CountedLaunch copy = countCopy(gpu);
    EXPECT_EQ(limitOf(copy), KernelLimit::DeviceMemory);
    EXPECT_EQ(limitOf(copy, "h100"), KernelLimit::Cache);
}

TEST(KernelTime, EveryProfileNearlyReachesItsMemoryRateAndItsArithmeticRate)
{
    TestKernels gpu("timing");
    const CountedLaunch copy = countCopy(gpu);
    const CountedLaunch floats = countLaunch(gpu, "floats", 2048, 256, gpu.allocate<float>(256), 512);
    for (const std::string_view name : builtInProfileNames()) {
        SCOPED_TRACE(name);
        DeviceProfile device = builtInProfile(name);
        device.l2CacheMib = 0;
        device.kernelSetup = 0;
        const double leastCopyTime = 2 * copiedBytes / device.memoryRate;
        EXPECT_GE(copy.timeOn(device), 0.99 * leastCopyTime);
        EXPECT_LE(copy.timeOn(device), 2 * leastCopyTime);
        const double leastFloatTime =
            2048.0 * 256 * 512 /
            (device.sms * device.architecture().arithmeticLanes * device.clockMhz / 1000);
        EXPECT_GE(floats.timeOn(device), leastFloatTime);
        EXPECT_LE(floats.timeOn(device), 2.5 * leastFloatTime);
    }
}

TEST(KernelTime, DoublePrecisionIsSlowOnAGeForce)
{
    TestKernels gpu("timing");
    const auto out = gpu.allocate<double>(256);
    const CountedLaunch floats = countLaunch(gpu, "floats", 1024, 256, out, 512);
    const CountedLaunch doubles = countLaunch(gpu, "doubles", 1024, 256, out, 512);
    const auto slowdownOn = [&](std::string_view name) {
        return doubles.timeOn(builtInProfile(name)) / floats.timeOn(builtInProfile(name));
    };
    EXPECT_GT(slowdownOn("h100"), 1.1);
    EXPECT_LT(slowdownOn("h100"), 2);
    EXPECT_GT(slowdownOn("rtx3060"), 30);
    EXPECT_LT(slowdownOn("rtx3060"), 64);
}

TEST(KernelTime, ConcurrentKernelsShareTheMemoryButNotTheirLatency)
{
    TestKernels gpu("timing");
    const DeviceProfile& device = builtInProfile("t4");
    const CountedLaunch copy = countCopy(gpu);
    EXPECT_NEAR(copy.timeOn(device, 4) / copy.timeOn(device), 4, 0.3);
    const CountedLaunch oneWarp = countLaunch(gpu, "floats", 1, 32, gpu.allocate<float>(32), 100'000);
    EXPECT_NEAR(oneWarp.timeOn(device, 4) / oneWarp.timeOn(device), 1, 0.1);
}

TEST(KernelTime, MemoryOfTheHostCostsTheLink)
{
    TestKernels gpu("timing");
    const DeviceProfile& device = builtInProfile("t4");
    const CountedLaunch copy = countCopy(gpu);
    for (const MemoryKind memory : {MemoryKind::Mapped, MemoryKind::Pinned}) {
        EXPECT_EQ(copy.costOn(device, memory).limit, KernelLimit::Link);
        EXPECT_GT(copy.timeOn(device, 1, memory), copiedBytes / device.mappedRate);
        EXPECT_LT(copy.timeOn(device, 1, memory), 3 * copiedBytes / device.mappedRate);
    }
    EXPECT_GT(copy.timeOn(device, 1, MemoryKind::Managed), copiedBytes / device.faultRate);
}

TEST(KernelTime, ALaunchWhoseTouchesWereDroppedStillCostsDeviceMemory)
{
    TestKernels gpu("timing");
    const CountedLaunch copy = countCopy(gpu);
    CountedLaunch withoutTouches = copy;
    withoutTouches.result.touches.clear();
    EXPECT_EQ(withoutTouches.timeOn(builtInProfile("t4")), copy.timeOn(builtInProfile("t4")));
}

TEST(KernelTime, AnImpossibleCostIsRefused)
{
    TestKernels gpu("timing");
    const Program valid = countLaunch(gpu, "nothing", 1000, 32).programFor(builtInProfile("t4"));
    for (const double figure : {-1.0, std::nan(""), 1e17}) {
        Program program = valid;
        program.kernels[KernelId{}].cost.block->latencyCycles = figure;
        EXPECT_THROW(requireValid(program), Error) << figure;
    }
}

} // namespace
} // namespace warpline::test
