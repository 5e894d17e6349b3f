#include "engine/gpu/Arithmetic.h"
#include "tests/engine/CommandLineTest.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

LaunchQuestion byHandOn(const MadeUpSm& sm, const BlockResources& block)
{
    LaunchQuestion question = questionAbout({9, 0}, block);
    question.madeUp = sm;
    question.rounds = false;
    return question;
}

TEST(MadeUpSm, WithoutRoundingEachLimitIsADivision)
{
    const MadeUpSm sm{.threads = 1536, .blocks = 8, .registers = 16'384, .shared = 16 * kib};
    EXPECT_EQ(describe(answer(byHandOn(sm, {512, 10}))),
              "3 blocks × 512 threads = 1,536 of 1,536, limited by threads and registers");
    EXPECT_EQ(explain(answer(byHandOn(sm, {512, 11}))),
              "Occupancy is 67%, limited by registers: 2 blocks fill 1,024 of an SM's 1,536 thread slots.");
    EXPECT_EQ(answer(byHandOn(sm, {64, 1})).limiters, std::vector{Limiter::Blocks});
    EXPECT_EQ(answer(byHandOn(sm, {64, 1, 5 * kib})).blocksPerSm, 3);
    EXPECT_THAT(answer(byHandOn(sm, {512, 33})).refusal, HasSubstr("needs 16,896 registers"));
}

TEST(MadeUpSm, ALimitThatIsLeftOutLimitsNothing)
{
    for (const bool rounds : {false, true}) {
        LaunchQuestion question = byHandOn({.threads = 4096}, {2048, 900, 64 * mib});
        question.rounds = rounds;
        EXPECT_EQ(answer(question).blocksPerSm, 2);
        EXPECT_EQ(stepsOf(question).size(), 1);
        question.madeUp->threadsPerBlock = 512;
        EXPECT_THAT(answer(question).refusal, HasSubstr("at most 512 threads"));
    }
}

TEST(MadeUpSm, WithARealSmsLimitsItGivesThatSmsAnswers)
{
    for (const Architecture& sm : architectures()) {
        LaunchQuestion question = questionAbout(sm.capability, {200, 37, 5000});
        const OccupancyAnswer real = answer(question);
        question.madeUp = limitsOf(sm);
        EXPECT_EQ(answer(question).allowed, real.allowed) << toString(sm.capability);
    }
}

TEST(Rounding, SaysWhereTheHardwareDiffersFromPlainDivision)
{
    // 65,536 ÷ (33 × 256) = 7, but a warp takes 1,280 registers and not 1,056.
    const LaunchQuestion registers = questionAbout({8, 0}, {256, 33});
    EXPECT_THAT(
        describeRoundingEffect(registers),
        HasSubstr("Plain division gives 7 blocks (88%), and real hardware gives 6 blocks (75%). Registers"));
    EXPECT_THAT(stepsOf(registers).at(1).otherwise, HasSubstr("65,536 ÷ 8,448 = 7 blocks"));
    EXPECT_THAT(describeRoundingEffect(questionAbout({8, 0}, {256, 32, 41 * kib})),
                HasSubstr("reserves 1 KiB"));
    EXPECT_THAT(describeRoundingEffect(questionAbout({8, 0}, {100, 16})), HasSubstr("whole warps"));
    EXPECT_EQ(describeRoundingEffect(questionAbout({8, 0}, {256, 32})), "");
}

TEST_F(CommandLine, OccupancyTakesAMadeUpSm)
{
    const nlohmann::json result = json("occupancy --sm-threads 1536 --block 10x10 --no-rounding");
    EXPECT_EQ(result["blocks_per_sm"], 15);
    EXPECT_EQ(result["occupancy"], 1500.0 / 1536);
    EXPECT_EQ(result["with_rounding"]["blocks_per_sm"], 12);
    EXPECT_EQ(json("occupancy --cc 8.0 --sm-blocks 3")["occupancy"], 24.0 / 64);
    EXPECT_THAT(warpline("occupancy --sm-blocks 3").errors, HasSubstr("needs --sm-threads"));
}

} // namespace
} // namespace warpline::test
