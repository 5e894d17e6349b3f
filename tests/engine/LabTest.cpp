#include "engine/analysis/Result.h"
#include "engine/gpu/Scheduler.h"
#include "engine/workloads/Mechanism.h"
#include "tests/engine/Expect.h"
#include "tests/support/Experiments.h"

namespace warpline::test {
namespace {

template <class Subject>
Subject subjectOf(const std::string& knobs)
{
    return std::get<Subject>(mechanismOf(*simulated(knobs)).value().subject);
}

TEST(Lab, AWarpTouchesSectorsByStrideAndOffset)
{
    for (const auto& [knobs, sectors] : {std::pair{"stride=1", 4U},
                                         {"stride=1 offset=1", 5U},
                                         {"stride=1 offset=8", 4U},
                                         {"stride=2", 8U},
                                         {"stride=8", 32U},
                                         {"stride=32", 32U}}) {
        EXPECT_EQ(subjectOf<WarpAccess>(fmt::format("workload=stride {}", knobs)).touched(sectorBytes).size(),
                  sectors)
            << knobs;
    }
}

TEST(Lab, BankConflictsFollowStridePaddingAndWidth)
{
    for (const auto& [knobs, passes] : {std::pair{"stride=0", 1},
                                        {"stride=1", 1},
                                        {"stride=2", 2},
                                        {"stride=3", 1},
                                        {"stride=12", 4},
                                        {"stride=32", 32},
                                        {"stride=32 padding=1", 1},
                                        {"stride=1 width=8", 2},
                                        {"stride=1 width=16", 4}}) {
        EXPECT_EQ(subjectOf<BankAccess>(fmt::format("workload=banks {}", knobs)).passes, passes) << knobs;
    }
    EXPECT_TRUE(subjectOf<BankAccess>("workload=banks stride=0").lanes.at(5).isBroadcast);
    EXPECT_FALSE(subjectOf<BankAccess>("workload=banks stride=32").lanes.at(5).isBroadcast);
}

TEST(Lab, PathsSplitAWarpOrLeaveItWhole)
{
    for (const auto& [split, lanes] : {std::pair{"lanes", 8}, {"warps", 32}}) {
        const auto turns =
            subjectOf<std::vector<PathPass>>(fmt::format("workload=diverge paths=4 split={}", split));
        ASSERT_FALSE(turns.empty());
        for (const PathPass& turn : turns)
            EXPECT_EQ(std::ranges::count(turn.active, true), lanes) << split;
    }
}

TEST(Lab, GivesThePublishedFiguresOfOlderCards)
{
    const auto addMs = [](int block) {
        const RunPtr run = simulated(fmt::format("size=100MB chunks=1 work=0 block={}", block), "gtx780");
        return static_cast<double>(run->trace.operations[findOperation(run->trace, "K0")].duration()) / 1e6;
    };
    const auto scaleRate = [](const std::string& grid) {
        return analyzeRun(simulated("workload=scale block=256 " + grid, "gtx1080ti"))->bandwidth.value().rate;
    };
    EXPECT_NEAR(addMs(1), 90, 0.25 * 90);
    EXPECT_NEAR(addMs(1024), 1.43, 0.25 * 1.43);
    EXPECT_NEAR(scaleRate("grid=32"), 276, 0.25 * 276);
    EXPECT_NEAR(scaleRate("blocks-per-sm=8"), 328, 0.25 * 328);
    EXPECT_GT(scaleRate("blocks-per-sm=8"), 1.1 * scaleRate("grid=32"));
}

TEST(Scheduler, MoreWarpsHideTheLatency)
{
    const auto share = [](int warps) { return scheduler::play({.warps = warps}).issuedShare(40); };
    EXPECT_LT(share(1), 0.25);
    EXPECT_GT(share(16), 0.85);
}

TEST(Scheduler, EveryPolicyIssuesTheSameWorkOneInstructionACycle)
{
    using scheduler::State;
    std::vector<std::size_t> lengths;
    for (int policy = 0; policy < scheduler::policyCount; ++policy) {
        const auto playback =
            scheduler::play({.warps = 12, .policy = static_cast<scheduler::Policy>(policy)});
        std::int64_t issued = 0;
        for (const auto& cycle : playback.cycles) {
            const auto now =
                std::ranges::count(cycle, State::Loads) + std::ranges::count(cycle, State::Computes);
            EXPECT_LE(now, 1);
            issued += now;
        }
        // Thirteen warps' worth of four turns of four instructions.
        EXPECT_EQ(issued, 13 * 4 * 4);
        lengths.push_back(playback.cycles.size());
    }
    EXPECT_LT(lengths.back(), lengths.front());
}

} // namespace
} // namespace warpline::test
