#include "tests/ptx/TestKernels.h"

#include <gmock/gmock.h>

#include <numeric>

namespace warpline::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using FaultKind = ptx::Fault::Kind;

TEST(PtxControl, EachThreadOfThreeSidedBlocksRunsOnce)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(24 * 105);
    gpu.run("indices", {2, 3, 4}, {7, 5, 3}, out);
    for (int i = 0; i < std::ssize(out); ++i)
        ASSERT_EQ(out[i], i);
    EXPECT_THROW(gpu.run("indices", 1, 1025, out), Error);
}

TEST(PtxControl, LanesMeetAgainAfterADivergentLoop)
{
    TestKernels gpu("control");
    const auto steps = gpu.allocate<int>(33);
    const auto together = gpu.allocate<std::uint32_t>(32);
    const ptx::LaunchResult result = gpu.run("collatz", 1, 32, steps, together);
    EXPECT_THAT(steps.first(7), ElementsAre(0, 1, 7, 2, 5, 8, 16));
    EXPECT_EQ(steps[26], 111);
    EXPECT_THAT(together, Each(0xFFFF'FFFF));
    EXPECT_EQ(countsAt(result, gpu.lineWith("steps[threadIdx.x] =")).counts.stores.requests, 1);
    // No lane runs ahead into the next turn.
    EXPECT_LE(result.total.atomics.requests, 111);
}

TEST(PtxControl, ADivergentBranchKeepsItsSides)
{
    TestKernels gpu("control");
    const ptx::LaunchResult result = gpu.run("oddLanes", 3, 64, gpu.allocate<int>(1));
    const LineCounts branch = countsAt(result, gpu.lineWith("if (threadIdx.x % 2 == 1)"));
    EXPECT_EQ(branch.counts.divergentBranches, 6);
    EXPECT_THAT(branch.branchSample, testing::UnorderedElementsAre(0x5555'5555, 0xAAAA'AAAA));
    const WarpCounts body = countsAt(result, gpu.lineWith("atomicAdd(out, 1)")).counts;
    EXPECT_EQ(body.threadInstructions, 16 * body.warpInstructions);
    EXPECT_EQ(result.work.atomicSectors, 6);
}

TEST(PtxControl, CallsMayBeIndirectAndRecursive)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(64);
    gpu.run("calls", 1, 32, out, 0);
    EXPECT_THAT(out.subspan(24, 8), ElementsAre(144, -12, 233, -13, 377, -14, 610, -15));
    EXPECT_THAT(out.last(32), Each(-1));
    EXPECT_EQ(gpu.run("calls", 1, 1, out, 1'000'000).fault.value().kind, FaultKind::StackOverflow);
    gpu.run("jumpTable", 1, 4, out);
    EXPECT_THAT(out.first(4), ElementsAre(10, 20, 30, 10));
}

TEST(PtxBarriers, ThreadsThatHaveEndedCountAsArrived)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(3);
    EXPECT_FALSE(gpu.run("votes", 1, 128, out, 40).fault);
    EXPECT_THAT(out, ElementsAre(14, 1, 0));
    gpu.run("votes", 1, 128, out, 128);
    EXPECT_THAT(out, ElementsAre(43, 0, 1));
}

TEST(PtxBarriers, ANamedBarrierIsMetOrIsADeadlock)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(32);
    EXPECT_FALSE(gpu.run("handOver", 1, 64, out, 64).fault);
    EXPECT_EQ(out[31], 63);
    const ptx::Fault fault = gpu.run("handOver", 1, 64, out, 96).fault.value();
    EXPECT_EQ(fault.kind, FaultKind::Deadlock);
    EXPECT_EQ(fault.location.line, gpu.lineWith("bar.sync 1"));
    EXPECT_THAT(fault.message, HasSubstr("for 3 warps, but only 2 can arrive"));
}

TEST(PtxBarriers, ShufflesMeetByTheirMasks)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(32);
    gpu.run("shuffleApart", 1, 32, out, 1);
    EXPECT_THAT(out.first(4), ElementsAre(201, 100, 203, 102));
    EXPECT_EQ(gpu.run("shuffleApart", 1, 32, out, 0).fault.value().kind, FaultKind::Deadlock);
    const auto sums = gpu.allocate<int>(6);
    gpu.run("tiles", 1, 48, sums);
    EXPECT_THAT(sums, ElementsAre(28, 0, 156, 0, 284, 0));
}

TEST(PtxBarriers, ATileMaySpanWarps)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(128);
    EXPECT_THAT(gpu.run("wideTiles", 1, 128, out).outOfBounds, testing::IsEmpty());
    EXPECT_THAT(out.first(64), Each(40));
    EXPECT_THAT(out.last(64), Each(104));
}

TEST(PtxBarriers, OnlyACooperativeLaunchCanSynchronizeItsGrid)
{
    TestKernels gpu("control");
    const auto values = gpu.allocate<int>(128 * 64);
    std::iota(values.begin(), values.end(), 0);
    EXPECT_EQ(gpu.run("rotateGrid", 128, 64, values, 5).fault.value().kind, FaultKind::Trap);
    gpu.settings.isCooperative = true;
    EXPECT_FALSE(gpu.run("rotateGrid", 128, 64, values, 5).fault);
    for (int i = 0; i < std::ssize(values); ++i)
        ASSERT_EQ(values[i], (i + 5 * 64) % std::ssize(values));
}

TEST(PtxWaits, ALockIsPassedBetweenLanesWarpsAndBlocks)
{
    TestKernels gpu("control");
    const auto count = gpu.allocate<int>(1);
    EXPECT_FALSE(gpu.run("spinLock", 10, 96, gpu.allocate<int>(1), count).fault);
    EXPECT_EQ(count[0], 960);
}

TEST(PtxWaits, ABlockMayWaitForAnEarlierOrALaterOne)
{
    TestKernels gpu("control");
    for (const int cores : {1, 3}) {
        gpu.settings.cores = cores;
        const auto forward = gpu.allocate<int>(500);
        gpu.run("chain", 500, 1, forward, 1);
        EXPECT_EQ(forward[499], 500);
        const auto backward = gpu.allocate<int>(40);
        gpu.run("chain", 40, 1, backward, -1);
        EXPECT_EQ(backward[0], 40);
        EXPECT_FALSE(gpu.run("countWhileWaiting", 4, 1, gpu.allocate<int>(1), gpu.allocate<int>(1)).fault);
    }
}

TEST(PtxWaits, WaitingForAValueThatNobodyWritesIsRefused)
{
    TestKernels gpu("control");
    const ptx::Fault fault = gpu.run("chain", 1, 1, gpu.allocate<int>(1), 0).fault.value();
    EXPECT_EQ(fault.kind, FaultKind::Unsupported);
    EXPECT_NEAR(fault.location.line, gpu.lineWith("while ((total"), 1);
}

TEST(PtxWaits, ATimedSpinTakesFewTurnsAndCountsItsCycles)
{
    TestKernels gpu("control");
    const auto elapsed = gpu.allocate<std::int64_t>(1);
    constexpr std::int64_t cycles = 2'000'000'000;
    const ptx::LaunchResult result = gpu.run("waitCycles", 2, 64, elapsed, cycles);
    EXPECT_GE(elapsed[0], cycles);
    EXPECT_LT(elapsed[0], cycles + cycles / 100);
    EXPECT_NEAR(static_cast<double>(result.work.waitCycles), 2.0 * cycles, 0.02 * cycles);
    EXPECT_LT(result.work.longestWarp, 20'000);
}

TEST(PtxWaits, ALoopThatOnlyMeasuresTimeDoesNotWait)
{
    TestKernels gpu("control");
    const auto longest = gpu.allocate<std::int64_t>(1);
    EXPECT_EQ(gpu.run("timeEachTurn", 1, 1, longest, 5000).work.waitCycles, 0);
    EXPECT_THAT(longest[0], testing::AllOf(testing::Gt(0), testing::Lt(100)));
}

TEST(PtxWaits, SleepingAdvancesTheTimer)
{
    TestKernels gpu("control");
    gpu.settings.clockMhz = 2000;
    gpu.settings.startTime = second;
    const auto times = gpu.allocate<std::int64_t>(2);
    EXPECT_EQ(gpu.run("nap", 1, 1, times).work.waitCycles, 10'000);
    EXPECT_EQ(times[0] / 100, second / 100);
    EXPECT_EQ((times[1] - times[0]) / 100, 50);
}

TEST(PtxOutput, PrintfComesInTheOrderOfTheBlocks)
{
    std::string expected;
    for (int thread = 0; thread < 1000; ++thread)
        expected += fmt::format("{}:{}  1.50 ab  |z 10000000000  -7% %n\n", thread / 2, thread % 2);
    EXPECT_EQ(TestKernels("control").run("greet", 500, 2).output, expected);
}

TEST(PtxFaults, EachNamesItsCauseAndItsLine)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<float>(1);
    const std::vector<std::tuple<FaultKind, std::string, std::string>> cases{
        {FaultKind::Assertion, "assert(how", "failed in thread (5, 0, 0) of block (0, 0, 0)"},
        {FaultKind::Trap, "__trap", "trap instruction"},
        {FaultKind::Unsupported, "tex1Dfetch", "uses textures (tex.1d"}};
    for (int how = 0; how < std::ssize(cases); ++how) {
        const auto& [kind, source, words] = cases[how];
        const ptx::Fault fault = gpu.run("fails", 100, 32, how, std::uint64_t{0}, out).fault.value();
        EXPECT_EQ(fault.kind, kind);
        EXPECT_EQ(fault.location.line, gpu.lineWith(source));
        EXPECT_THAT(fault.message, HasSubstr(words));
    }
    EXPECT_THAT(
        gpu.run("fails", 1, 32, 0, std::uint64_t{0}, out).output,
        HasSubstr("block: [0,0,0], thread: [5,0,0] Assertion `how != 0 || threadIdx.x != 5` failed.\n"));
    EXPECT_FALSE(gpu.run("fails", 1, 32, 4, std::uint64_t{0}, out).fault);
}

TEST(PtxSampling, ASampleIsSpreadAndItsCountsAreScaled)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(3200 * 32);
    gpu.settings.sampleAfter = std::chrono::steady_clock::now();
    const ptx::LaunchResult result = gpu.run("indices", 3200, 32, out);
    EXPECT_TRUE(result.isSampled);
    EXPECT_EQ(result.total.stores.sectors, 3200 * 4);
    for (int part = 0; part < 32; ++part) {
        const auto written =
            std::ranges::count_if(out.subspan(part * 3200 + 1, 3199), [](int value) { return value != 0; });
        EXPECT_THAT(written, testing::AnyOf(31, 32));
    }
    EXPECT_FALSE(gpu.run("indices", 32, 32, out).isSampled);

    const ptx::LaunchResult chained = gpu.run("chain", 1000, 1, gpu.allocate<int>(1000), 1);
    EXPECT_TRUE(chained.isSampled);
    EXPECT_FALSE(chained.fault);
}

TEST(PtxProgress, WhatItThrowsEndsTheLaunch)
{
    TestKernels gpu("control");
    const auto out = gpu.allocate<int>(64);
    gpu.settings.progress = [](double) { fail(ErrorKind::Cancelled, "Cancelled."); };
    EXPECT_THROW(gpu.run("calls", 8, 1, out, 100), Error);
    gpu.settings.progress = {};
    gpu.run("calls", 1, 1, out, 10);
    EXPECT_EQ(out[0], 55);
}

} // namespace
} // namespace warpline::test
