#include "engine/gpu/Calculator.h"
#include "tests/engine/Expect.h"
#include "tests/support/Tables.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;

Occupancy on(std::string_view capability, BlockResources block)
{
    return computeOccupancy(architectureOf(parseComputeCapability(capability).value()), block);
}

/// Nsight Compute's calculator swaps the registers that a block may have on 5.2 and on 6.2.
bool turnsOnASwappedLimit(std::string_view capability, const BlockResources& block)
{
    const auto roundedUp = [](int value, int unit) { return (value + unit - 1) / unit * unit; };
    const int registers = roundedUp(block.threads, 4 * warpSize) * roundedUp(block.registersPerThread, 8);
    return (capability == "5.2" || capability == "6.2") && registers > 32'768 && registers <= 65'536;
}

TEST(Occupancy, MatchesNvidiasCalculators)
{
    const std::vector<TableRow> rows = readTable("occupancy.csv");
    ASSERT_EQ(rows.size(), 1910U);
    int skipped = 0;
    for (const TableRow& row : rows) {
        const BlockResources block{row.integer("block"), row.integer("registers"), row.integer("shared"), 1};
        if (turnsOnASwappedLimit(row.text("cc"), block)) {
            ++skipped;
            continue;
        }
        EXPECT_EQ(on(row.text("cc"), block).blocksPerSm, row.integer("blocks_per_sm"))
            << testing::PrintToString(row.cells);
    }
    EXPECT_EQ(skipped, 18);
}

TEST(Occupancy, TheLimitsAreThoseThatRealGpusReport)
{
    const std::vector<TableRow> rows = readTable("reported-limits.csv");
    ASSERT_GE(rows.size(), 10U);
    for (const TableRow& row : rows) {
        SCOPED_TRACE(row.text("gpu"));
        const Architecture& sm = architectureOf(parseComputeCapability(row.text("cc")).value());
        EXPECT_EQ(sm.registersPerBlock, row.integer("registers_per_block"));
        EXPECT_EQ(sm.warpsPerSm * warpSize, row.integer("threads_per_sm"));
    }
    EXPECT_EQ(on("5.2", {1024, 64}).blocksPerSm, 1);
    EXPECT_EQ(on("6.2", {1024, 64}).blocksPerSm, 0);
    EXPECT_EQ(on("6.2", {1024, 32}).blocksPerSm, 2);
}

TEST(Occupancy, RegistersComeInUnitsAndWarpsInFours)
{
    const Occupancy occupancy = on("8.0", {224, 92});
    EXPECT_EQ(occupancy.blocksPerSm, 2);
    EXPECT_THAT(occupancy.limiters, ElementsAre(Limiter::Registers));
}

TEST(Occupancy, TheDriverReservesSharedMemoryFromAmpereOn)
{
    const Occupancy occupancy = on("8.6", {128, 32, 16 * kib});
    EXPECT_EQ(occupancy.blocksPerSm, 5);
    EXPECT_THAT(occupancy.limiters, ElementsAre(Limiter::Shared));
}

TEST(Occupancy, NamesEveryLimiter)
{
    EXPECT_EQ(describe(on("9.0", {256, 12})), "8 blocks × 8 warps = 64 of 64, limited by warps");
    EXPECT_THAT(on("9.0", {64, 32}).limiters,
                ElementsAre(Limiter::Warps, Limiter::Registers, Limiter::Blocks));
    EXPECT_THAT(on("9.0", {32, 16, 0, 16}).limiters, ElementsAre(Limiter::Barriers));
    EXPECT_EQ(on("3.5", {1, 12}).share(), 0.25);
}

// The worked case under "Multiprocessor Level" in NVIDIA's CUDA C Programming Guide: two blocks of 512
// threads fill the register file exactly, and one more register leaves one block. Its editions give it
// for 1.2, whose SM is that of 1.3, and for 2.x.
TEST(Occupancy, MatchesTheProgrammingGuideForTeslaAndFermi)
{
    EXPECT_EQ(on("1.3", {512, 16}).blocksPerSm, 2);
    EXPECT_EQ(on("1.3", {512, 17}).blocksPerSm, 1);
    EXPECT_EQ(on("2.0", {512, 32}).blocksPerSm, 2);
    EXPECT_EQ(on("2.0", {512, 33}).blocksPerSm, 1);
}

TEST(Calculator, SaysWhatWouldGainAndWhereTheGridIsLost)
{
    LaunchQuestion question = questionAbout({8, 6}, {100, 72}, 1000, 68);
    question.setSides(parseBlockSides("10x10"));
    EXPECT_THAT(gainsOf(question), testing::Contains("8 fewer registers: 58% to 67%"));
    EXPECT_THAT(describeWarps(question.sides), testing::HasSubstr("4 threads and 28 idle lanes"));

    // Three waves of 68 × 7 places, on SMs of 48 warps.
    const GridUse use = gridUseOf(question).value();
    EXPECT_EQ(use.blocksInLastWave, 48);
    EXPECT_NEAR(use.working, 1000 * 100.0 / (3 * 68 * 48 * 32), 1e-9);
    EXPECT_NEAR(use.working + use.idleLanes + use.tail + use.emptySlots + use.unusedSms, 1, 1e-9);
    question.grid = 17;
    EXPECT_EQ(gridUseOf(question).value().unusedSms, 0.75);
    EXPECT_THAT([] { parseBlockSides("1,024"); }, failsWith("not \"1,024\""));
    question.setSides({1, 1, 65});
    EXPECT_THAT(answer(question).refusal, testing::HasSubstr("64"));
}

TEST(Occupancy, SaysWhyAKernelCannotLaunch)
{
    EXPECT_EQ(describe(on("8.6", {1024, 65})),
              "cannot launch: the block needs 73,728 registers after rounding, and can have 65,536");
    EXPECT_EQ(describe(on("7.5", {32, 32, 65 * kib})),
              "cannot launch: a block can have at most 64 KiB of shared memory");
    EXPECT_THAT([] { on("8.5", {32}); }, failsWith("Compute capability 8.5 is unknown"));
}

} // namespace
} // namespace warpline::test
