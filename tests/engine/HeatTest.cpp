// The heat stencil and its snapshots.

#include "engine/analysis/Result.h"
#include "engine/simulator/Simulator.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

TEST(Heat, OnlyTheRacyVariantsReplayIsTorn)
{
    for (const std::string variant : {"sync", "store-overlap", "racy", "buffered"}) {
        const std::vector<Snapshot> snapshots =
            replaySnapshots(*simulated("workload=heat snapshots=3 steps=101 variant=" + variant));
        ASSERT_EQ(snapshots.size(), 3);
        EXPECT_EQ(snapshots[0].wrongCells() > 0, variant == "racy") << variant;
        EXPECT_EQ(snapshots[2].wrongCells(), 0) << variant;
        EXPECT_NE(snapshots[1], snapshots[2]);
    }
}

TEST(Heat, BufferingHidesTheShorterOfStepsAndDelivery)
{
    for (const int steps : {20, 200}) {
        const std::string knobs = fmt::format("workload=heat snapshots=20 steps={}", steps);
        const RunPtr sync = simulated(knobs, "textbook");
        const Summary summary = summarize(sync->trace);
        const double hidden =
            19 * std::min(inMilliseconds(summary.kernelTime) / 20, inMilliseconds(summary.copyTime) / 20 + 5);
        EXPECT_NEAR(inMilliseconds(sync->totalTime() -
                                   simulated(knobs + " variant=buffered", "textbook")->totalTime()),
                    hidden, 0.06 * hidden);
    }
}

} // namespace
} // namespace warpline::test
