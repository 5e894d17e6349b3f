#include "engine/analysis/Result.h"
#include "engine/run/BlockTrace.h"
#include "tests/engine/Expect.h"
#include "tests/support/Experiments.h"

#include <set>

namespace warpline::test {
namespace {

TEST(Blocks, TheSimulatorFillsAnSmToItsLimit)
{
    for (const auto& [knobs, most] :
         {std::pair{"block=256", 8}, {"registers=128", 2}, {"shared=40KiB", 5}, {"block=32", 32}}) {
        const RunPtr run = simulated(fmt::format("workload=scale blocks-per-sm=64 {}", knobs));
        EXPECT_EQ(blocksOf(*run).value().maxResident, most) << knobs;
    }
}

TEST(Blocks, AHugeGridIsSampled)
{
    const BlockTrace blocks = blocksOf(*simulated("size=4GiB chunks=1 block=1")).value();
    EXPECT_EQ(blocks.blocks, gib);
    EXPECT_GT(blocks.every, 1);
    EXPECT_LE(std::ssize(blocks.records), maxBlockRecords);
}

TEST(Blocks, ASampleReachesEverySm)
{
    const BlockTrace blocks = blocksOf(*simulated("workload=stride size=32MiB")).value();
    std::set<int> sms;
    for (const BlockRecord& block : blocks.records)
        sms.insert(block.sm);
    EXPECT_GT(blocks.every, 1);
    EXPECT_EQ(sms.size(), 132U);
}

TEST(Blocks, ChildrenStartAfterTheirParents)
{
    const BlockTrace blocks = blocksOf(*simulated("workload=nested parents=4")).value();
    EXPECT_EQ(std::ranges::count(blocks.records, 0, &BlockRecord::parent), 4);
    ASSERT_GT(blocks.records.size(), 4U);
    EXPECT_LT(blocks.activeShare(), 0.9);
    for (const BlockRecord& block : blocks.records)
        EXPECT_TRUE(block.parent == 0 || block.start > 0);
}

/// Blocks of 1,024 threads on two SMs with two places each. They end `turn` apart on each SM, and all but the
/// first in each place note their start `wait` after the end before them.
BlockTrace blocksTakingTurns(Nanoseconds turn, Nanoseconds wait, std::int64_t every = 1)
{
    constexpr int perSm = 300;
    BlockTrace trace{.resources = {.threads = 1024},
                     .blocks = std::int64_t{2} * perSm,
                     .every = every,
                     .sms = 2,
                     .length = perSm * turn,
                     .activeSmTime = turn * 2 * perSm,
                     .maxResident = 2};
    for (std::int64_t block = 0; block < trace.blocks; ++block) {
        const std::int64_t onSm = block / 2;
        const BlockRecord record{onSm < 2 ? 0 : (onSm - 1) * turn + wait, (onSm + 1) * turn,
                                 static_cast<std::uint16_t>(block % 2)};
        trace.blockTime += record.end - record.start;
        if (block % every == 0)
            trace.records.push_back(record);
    }
    return trace;
}

BlockTrace withWaits(BlockTrace trace)
{
    correctBlockStarts(trace, builtInProfile("h200"));
    return trace;
}

double achievedOnH200(const BlockTrace& trace)
{
    return trace.achievedOccupancy(builtInProfile("h200").architecture());
}

TEST(Blocks, AWaitBehindOlderWarpsCountsAsResident)
{
    const BlockTrace noted = blocksTakingTurns(10 * microsecond, 9 * microsecond);
    EXPECT_NEAR(achievedOnH200(noted), 0.55, 0.01);
    EXPECT_EQ(withWaits(noted), blocksTakingTurns(10 * microsecond, blockSlotHandover));
}

TEST(Blocks, ASampleCountsTheWaitsOfAllBlocks)
{
    const double truth = achievedOnH200(blocksTakingTurns(10 * microsecond, blockSlotHandover));
    // The last is a sample of fewer than one block for all four places.
    for (const std::int64_t every : {3, 7}) {
        const BlockTrace noted = blocksTakingTurns(10 * microsecond, 15 * microsecond, every);
        EXPECT_LT(achievedOnH200(noted), 0.3);
        EXPECT_NEAR(achievedOnH200(withWaits(noted)), truth, 0.03) << every;
    }
}

TEST(Blocks, PlacesThatStandEmptyAreNotCounted)
{
    const BlockTrace handedOver = blocksTakingTurns(microsecond, blockSlotHandover);
    EXPECT_EQ(withWaits(handedOver), handedOver);

    // An H200 starts a block on an SM every 80 ns at best.
    BlockTrace paced{.blocks = 100, .sms = 1, .length = 8420, .activeSmTime = 8420, .maxResident = 32};
    for (Nanoseconds start = 0; start < 8000; start += 80)
        paced.records.push_back({start, start + 500});
    paced.blockTime = paced.blocks * 500;
    EXPECT_EQ(withWaits(paced), paced);
}

} // namespace
} // namespace warpline::test
