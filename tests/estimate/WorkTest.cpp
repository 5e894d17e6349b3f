#include "tests/ptx/TestKernels.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

TEST(KernelWork, LoadsThatCanBeInFlightTogetherAreOneWait)
{
    TestKernels gpu("timing");
    const auto from = gpu.allocate<int>(128);
    const auto to = gpu.allocate<int>(2);
    EXPECT_EQ(gpu.run("together", 1, 1, from, to).work.loadWaits, 1);
    EXPECT_EQ(gpu.run("afterStores", 1, 1, from, to).work.loadWaits, 2);
    EXPECT_EQ(gpu.run("chained", 1, 1, from, to).work.loadWaits, 3);
}

TEST(KernelWork, AdjacentSharedLoadsAreJoinedOnlyWhereAligned)
{
    TestKernels gpu("timing");
    gpu.settings.dynamicShared = kib;
    const auto to = gpu.allocate<float>(32);
    const ptx::LaunchResult aligned = gpu.run("adjacentWords", 1, 32, to, 0);
    EXPECT_EQ(aligned.total.sharedPasses, 4);
    EXPECT_EQ(aligned.work.sharedPasses, 2);
    EXPECT_EQ(gpu.run("adjacentWords", 1, 32, to, 1).work.sharedPasses, 4);
}

TEST(KernelWork, TheL1CacheHasBanksAndLooksUpFourLinesAtOnce)
{
    TestKernels gpu("timing");
    const auto from = gpu.allocate<float>(2048);
    const auto to = gpu.allocate<float>(2048);
    EXPECT_EQ(gpu.run("strided", 1, 32, from, to, 1).work.cachePasses, 2 * 1);
    EXPECT_EQ(gpu.run("strided", 1, 32, from, to, 32).work.cachePasses, 2 * 32);
    EXPECT_EQ(gpu.run("strided", 1, 32, from, to, 33).work.cachePasses, 2 * 8);
}

TEST(KernelWork, TheFootprintCountsWholeFetchesAndLines)
{
    using testing::FieldsAre;
    TestKernels gpu("timing");
    const auto from = gpu.allocate<float>(2048);
    const auto to = gpu.allocate<float>(2048);
    EXPECT_THAT(gpu.run("strided", 1, 32, from, to, 1).work.footprint, FieldsAre(128, 128, 0, 256));
    EXPECT_THAT(gpu.run("strided", 1, 32, from, from, 1).work.footprint, FieldsAre(128, 128, 0, 128));
    EXPECT_THAT(gpu.run("strided", 1, 32, from, to, 64).work.footprint,
                FieldsAre(32 * 64, 32 * 64, 32 * 64, 64 * 128));
}

TEST(KernelWork, ASampleOfTheBlocksGivesTheWholeFootprint)
{
    TestKernels gpu("timing");
    gpu.settings.sampleAfter = std::chrono::steady_clock::now();
    const ptx::LaunchResult result =
        gpu.run("copy", 256, 256, gpu.allocate<char>(mib), gpu.allocate<char>(mib));
    EXPECT_TRUE(result.isSampled);
    EXPECT_THAT(result.work.footprint, testing::FieldsAre(mib, mib, 0, 2 * mib));
}

TEST(KernelWork, AtomicsRepeatASectorForEachLaneOnOneWord)
{
    TestKernels gpu("timing");
    const auto bins = gpu.allocate<int>(32);
    EXPECT_EQ(gpu.run("count", 1, 32, bins, 32).work.atomicSectors, 4);
    EXPECT_EQ(gpu.run("count", 1, 32, bins, 2).work.atomicSectors, 16);
    EXPECT_EQ(gpu.run("count", 1, 32, bins, 1).work.atomicSectors, 1);
}

} // namespace
} // namespace warpline::test
