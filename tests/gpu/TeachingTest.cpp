#include "engine/lessons/Teaching.h"
#include "tests/gpu/GpuTest.h"

namespace warpline::test {
namespace {

class Teaching : public GpuTest {
protected:
    RunPtr measuredScript(const std::string& text)
    {
        return backend.run({makeExperiment({{"script", text}})}, {}, ignoreProgress);
    }
};

TEST_F(Teaching, EveryLessonsClaimsHoldOnThisGpu)
{
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        const lessons::LessonResult outcome = runLesson(*lesson, backend, 0, {}, ignoreProgress);
        EXPECT_THAT(describeSurprises(outcome), testing::IsEmpty()) << lesson->id;
        for (const lessons::QuestionResult& question : outcome.questions)
            EXPECT_LE(std::ranges::count(question.choices, true, &lessons::Verdict::holds), 1) << lesson->id;
    }
}

TEST_F(Teaching, AScriptRunsWithItsTimersAndChecksItself)
{
    const RunPtr run = measuredScript(richScript);
    EXPECT_TRUE(run->verification.value().passed());
    EXPECT_GT(run->verification.value().checked, 8 * mib);
    ASSERT_EQ(run->readings.size(), 3);
    EXPECT_FALSE(run->readings[0].isReady);
    EXPECT_GT(run->readings[1].time, 2 * millisecond);
    EXPECT_GT(run->readings[2].time, 2 * millisecond);
}

TEST_F(Teaching, ARaceThatStrikesFailsAScriptsCheck)
{
    const RunPtr run = measuredScript("pinned a = 64MiB, b = 1MiB; device d = 64MiB; stream s, t\n"
                                      "cudaMemcpyAsync(d, a, s); cudaMemcpyAsync(b, d[63MiB, 1MiB], t)");
    EXPECT_TRUE(run->failedVerification());
}

TEST_F(Teaching, AScriptThatOverwritesAnInputDoesNotSpoilTheNextRun)
{
    // The second time, the script finds A already filled with what it wants.
    for (int round = 0; round < 2; ++round) {
        measuredScript("pinned A = 1MiB; device d = 1MiB; cudaMemset(d); cudaMemcpy(A, d)");
        EXPECT_TRUE(measured("size=1MiB")->verification.value().passed()) << round;
    }
}

TEST_F(Teaching, HeatVerifiesUnlessItRaces)
{
    for (const char* knobs : {"variant=sync", "variant=store-overlap steps=33", "variant=buffered",
                              "variant=buffered memory=pageable",
                              "variant=buffered columns=192 rows=64 block=100 steps=7 snapshots=1"}) {
        const RunPtr run = measured(fmt::format("workload=heat repeats=1 {}", knobs));
        EXPECT_TRUE(run->verification.value().passed()) << knobs << run->verification.value().firstMismatch;
        EXPECT_EQ(run->snapshots.at(0).wrongCells(), 0) << knobs;
    }
    const RunPtr racy = measured("workload=heat variant=racy repeats=1");
    EXPECT_TRUE(racy->failedVerification());
    EXPECT_GT(racy->snapshots.front().wrongCells(), 0);
    EXPECT_EQ(racy->snapshots.back().wrongCells(), 0);
}

} // namespace
} // namespace warpline::test
