#include "engine/analysis/steps/Steps.h"
#include "engine/analysis/steps/Comparison.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "tests/engine/CommandLineTest.h"
#include "tests/traces/Samples.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Nanoseconds> stepMicroseconds(const Steps& steps)
{
    std::vector<Nanoseconds> lengths;
    for (const TraceStep& step : steps.list)
        lengths.push_back(step.length / microsecond);
    return lengths;
}

/// The host issues a step in 10 µs, far ahead of the GPU. A step runs "main" for its given time, and then
/// "update" for 10 µs.
MadeUpCapture trainingCapture(const std::vector<std::int64_t>& mainTimes, const std::string& rangeName)
{
    MadeUpCapture capture;
    std::int64_t host = 0;
    std::int64_t gpu = 2;
    for (const std::int64_t time : mainTimes) {
        if (!rangeName.empty())
            capture.range(rangeName + std::to_string(host / 10), host, 10);
        capture.add({"main", host + 1, gpu, time});
        capture.add({"update", host + 5, gpu + time, 10});
        host += 10;
        gpu += time + 10;
    }
    return capture;
}

TEST(Steps, AStepLastsAsLongAsItsWorkWhereTheHostRunsAhead)
{
    const ResultPtr result = trainingCapture({900, 90, 90, 300, 90, 90}, "ProfilerStep#").analyzed();
    const Steps& steps = *result->steps;
    EXPECT_EQ(std::tuple(steps.source, steps.name), std::tuple(StepSource::ProfilerStep, "ProfilerStep#N"));
    EXPECT_THAT(stepMicroseconds(steps), ElementsAre(912, 100, 100, 310, 100, 100));
    EXPECT_EQ(steps.median, 100 * microsecond);
    EXPECT_EQ(std::ranges::count(steps.list, true, &TraceStep::isOutlier), 2);
    EXPECT_EQ(describe(result->run->trace, steps.steady.value()),
              "the ranges “ProfilerStep#1” to “ProfilerStep#5”");
    const ResultPtr steady = focused(*result, *steps.steady);
    EXPECT_EQ(steady->analysis.summary.kernels, 10);
    EXPECT_EQ(steady->analysis.summary.span, 710 * microsecond);
}

TEST(Steps, TimeBetweenRangesIsNoStepsAndALayerIsNoStep)
{
    MadeUpCapture capture;
    for (std::int64_t start = 0; start < 1500; start += 500) {
        capture.range("work", start, 200);
        for (std::int64_t layer = 0; layer < 4; ++layer) {
            capture.range(fmt::format("layer {}", layer), start + 40 * layer, 30);
            capture.add({"gemm", start + 40 * layer + 1, start + 40 * layer + 5, 20});
        }
    }
    const ResultPtr result = capture.analyzed();
    EXPECT_EQ(std::tuple(result->steps->source, result->steps->name), std::tuple(StepSource::Range, "work"));
    EXPECT_THAT(stepMicroseconds(*result->steps), ElementsAre(200, 200, 200));
    EXPECT_FALSE(result->steps->steady) << "All of the work is steady.";
    EXPECT_EQ(labelOfStep(result->run->trace, *result->steps, 1), "step 2");
}

TEST(Steps, ASequenceIsTheWholeRepeatAndBeginsWhereTheRepeatDoes)
{
    MadeUpCapture capture;
    std::int64_t time = 0;
    const auto launch = [&](std::string_view names) {
        for (const std::string_view name : split(names, ' ')) {
            capture.add({std::string(name), time, time + 2, 5});
            time += 10;
        }
    };
    launch("init init random");
    time += 100'000;
    for (int step = 0; step < 6; ++step)
        launch(step == 3 ? "gemm relu gemm relu gemm relu loss update log"
                         : "gemm relu gemm relu gemm relu loss update");
    launch("check");
    const ResultPtr result = capture.analyzed();
    const Steps& steps = *result->steps;
    ASSERT_EQ(steps.source, StepSource::KernelSequence);
    EXPECT_EQ(steps.list.size(), 6);
    EXPECT_EQ(steps.median, 80 * microsecond);
    EXPECT_EQ(steps.steadyWork, (Interval{100'032 * microsecond, 100'517 * microsecond}));
    EXPECT_EQ(focused(*result, steps.steady.value())->analysis.summary.kernels, 49);
}

TEST(Steps, StepsWhoseKernelsVaryAreFoundByTheirNumberOfLaunches)
{
    MadeUpCapture capture;
    std::int64_t time = 0;
    for (int step = 0; step < 9; ++step) {
        for (int launch = 0; launch < 10 + step % 2; ++launch, time += 10)
            capture.add({launch == 0 ? "embed" : fmt::format("gemm_{}_{}", step, launch), time, time + 2, 5});
    }
    const ResultPtr result = capture.analyzed();
    EXPECT_EQ(result->steps->name, "embed");
    EXPECT_THAT(stepMicroseconds(*result->steps), ElementsAre(97, 110, 100, 110, 100, 110, 100, 110));
}

TEST(Steps, WithoutStepsTheSteadyWorkIsTheStretchWithTheKernelTime)
{
    MadeUpCapture capture;
    capture.add({"init", 0, 5, 10});
    capture.add({"solve", 500'000, 500'005, 900});
    capture.add({"norm", 500'010, 500'905, 50});
    capture.add({"check", 900'000, 900'005, 10});
    const ResultPtr result = capture.analyzed();
    EXPECT_TRUE(result->steps->list.empty());
    EXPECT_EQ(result->steps->steady.value().time, (Interval{500'000 * microsecond, 500'955 * microsecond}));
}

TEST(Steps, CapturesOfDifferentLengthsAreComparedStepForStep)
{
    for (const char* rangeName : {"ProfilerStep#", "iteration ", ""}) {
        const ResultPtr before = trainingCapture({500, 190, 190, 190, 190}, rangeName).analyzed();
        const ResultPtr after = trainingCapture(std::vector<std::int64_t>(20, 90), rangeName).analyzed();
        EXPECT_EQ(speedUpOf(*after, *before), 2.0) << rangeName;
        EXPECT_EQ(speedUpOf(*after, *focused(*before, before->steps->steady.value())), 2.0);
        const Comparison comparison = compareRuns(*after, *before);
        EXPECT_TRUE(comparison.isByStep);
        ASSERT_EQ(comparison.work.size(), 2);
        EXPECT_EQ(std::tuple(comparison.work[0].label, comparison.work[0].change(), comparison.work[0].count),
                  std::tuple("main", -100 * microsecond, 1.0));
        EXPECT_EQ(comparison.work[1].change(), 0);
    }
}

TEST(Steps, OneJobInMoreChunksIsNotFasterForItsShorterSteps)
{
    const auto inChunks = [](int chunks) {
        MadeUpCapture capture;
        for (int chunk = 0; chunk < chunks; ++chunk) {
            capture.range(fmt::format("chunk {}", chunk), chunk * 4, 4);
            capture.add({"add", chunk * 4 + 1, 2 + chunk * 800 / chunks, 800 / chunks, 800 / chunks});
        }
        return capture.analyzed();
    };
    EXPECT_EQ(inChunks(8)->steps->list.size(), 8);
    EXPECT_EQ(speedUpOf(*inChunks(8), *inChunks(4)), 1.0);
}

TEST_F(SharedTraces, TheGraphsStepIsFasterThanTheEagerOne)
{
    const ResultPtr graphs = analyzed("kineto/2026-rtx5080-graphs.json");
    const ResultPtr eager = analyzed("kineto/2026-rtx5080-eager.json.gz");
    EXPECT_EQ(graphs->steps->list.size(), 7);
    EXPECT_NEAR(graphs->steps->median, 902'000, 3'000);
    EXPECT_NEAR(speedUpOf(*graphs, *eager).value(), 2.6, 0.2);

    const Summary step =
        focused(*graphs, focusOnRange(graphs->run->trace, "ProfilerStep#5", 1))->analysis.summary;
    EXPECT_EQ(step.kernels, 36);
    EXPECT_NEAR(step.span, 900'000, 5'000);
}

TEST_F(SharedTraces, APairIsComparedByItsRanges)
{
    const ResultPtr before = analyzed("pairs/h100-graph-before.sqlite.gz");
    const ResultPtr after = analyzed("pairs/h100-graph-after.sqlite.gz");
    EXPECT_EQ(focused(*before, before->steps->list.at(1).focus)->analysis.summary.span, 6'099'494);
    EXPECT_EQ(focused(*after, after->steps->list.at(1).focus)->analysis.summary.span, 3'105'587);
    EXPECT_NEAR(speedUpOf(*after, *before).value(), 1.96, 0.1);
}

TEST_F(CommandLine, AReportTellsOfStepsAndKeepsItsFiguresForTheWholeFile)
{
    writeFile(folder.file("before.json"), trainingCapture({900, 190, 190, 190, 190}, "ProfilerStep#").text());
    writeFile(folder.file("after.json"), trainingCapture({900, 90, 90, 90, 90}, "ProfilerStep#").text());
    const nlohmann::json report = json("report after.json --baseline before.json");
    EXPECT_EQ(report["span_ns"], 1'310'000);
    EXPECT_EQ(report["steps"]["median_ns"], 100'000);
    EXPECT_EQ(report["steps"]["outliers"][0]["label"], "ProfilerStep#0");
    EXPECT_EQ(report["speed_up"], 2.0);
    EXPECT_EQ(report["comparison"]["kernels"][0]["change_ns"], -100'000);
    EXPECT_EQ(report["by_range_group"][0]["gpu_ns"], 1'310'000);
    EXPECT_EQ(json("report after.json --steady")["span_ns"], 400'000);
    EXPECT_EQ(json("report after.json --step 1")["span_ns"], 910'000);
    EXPECT_THAT(warpline("report after.json --step 6").errors, HasSubstr("has 5 steps"));
    EXPECT_THAT(warpline("report after.json --baseline before.json").output,
                testing::AllOf(HasSubstr("2.00× faster than baseline, step for step"),
                               HasSubstr("A steady step is ProfilerStep#1"), HasSubstr("-100 µs")));
}

} // namespace
} // namespace warpline::test
