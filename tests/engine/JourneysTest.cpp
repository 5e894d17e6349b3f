#include "engine/analysis/Journeys.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

TEST(Journeys, AnOperationWaitsInItsStreamAndThenForItsEngine)
{
    const RunPtr run = simulated("workload=script", "textbook");
    const Journeys journeys = journeysOf(*run);
    // K1's upload ends at 1 ms, and K0 holds the SMs until 1.25 ms.
    const Journey& journey = journeys.byOperation[findOperation(run->trace, "K1")];
    EXPECT_EQ(journey.stationAt(journeys.moments.front()), Station::Host);
    EXPECT_EQ(journey.stationAt(900 * microsecond), Station::StreamQueue);
    EXPECT_EQ(journey.stationAt(1100 * microsecond), Station::EngineQueue);
    EXPECT_EQ(journey.stationAt(1300 * microsecond), Station::Running);
    EXPECT_EQ(journey.stationAt(journeys.moments.back()), Station::Done);
}

} // namespace
} // namespace warpline::test
