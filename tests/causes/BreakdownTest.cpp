#include "engine/analysis/StreamWaits.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "tests/causes/MadeUpCapture.h"
#include "tests/support/Experiments.h"
#include "tests/support/Patterns.h"

#include <nlohmann/json.hpp>

// Where the time goes: the breakdown, the idle time, the critical path and the probable causes.
namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::array<Nanoseconds, activityCount> inMicroseconds(const Breakdown& breakdown)
{
    std::array<Nanoseconds, activityCount> times = breakdown.times;
    for (Nanoseconds& time : times)
        time /= microsecond;
    return times;
}

std::string explanationOf(const ResultPtr& result, std::string_view label)
{
    const Trace& trace = result->run->trace;
    const OpId id = findOperation(trace, label);
    return explain(trace, id, result->analysis.waits[id]);
}

TEST(Breakdown, GivesEachInstantToTheFirstActivityThatIsUnderWay)
{
    const ResultPtr result = MadeUpCapture()
                                 .work(MadeUpCapture::upload, 0, 500, 1)
                                 .work("ncclDevKernel_AllReduce", 100, 300, 2)
                                 .work("gemm", 200, 50, 3)
                                 .work("gemm", 220, 80, 4)
                                 .work("gemm", 700, 100, 3)
                                 .result();
    EXPECT_THAT(inMicroseconds(result->analysis.breakdown), ElementsAre(200, 200, 200, 200));
    EXPECT_EQ(describe(result->analysis.breakdown),
              "25% compute, 25% exposed communication, 25% exposed copies and 25% idle");
}

TEST(Breakdown, SumsToTheSpanOfEveryKindOfRun)
{
    for (const std::string& knobs : everyKindOfExperiment()) {
        const Analysis analysis = analyze(*simulated(knobs));
        Nanoseconds idle = 0;
        for (const IdleTotal& total : analysis.idle.byCause)
            idle += total.time;
        EXPECT_EQ(analysis.breakdown.total(), analysis.summary.span) << knobs;
        EXPECT_EQ(analysis.criticalPath.work.total(), analysis.summary.span) << knobs;
        EXPECT_EQ(idle, analysis.breakdown[Activity::Idle]) << knobs;
    }
}

TEST(Breakdown, AHostFunctionLeavesTheGpuIdle)
{
    const Analysis analysis = analyze(*simulate(
        makeExperiment(
            {{"script", "stream s; K<<<1, 32, 0, s>>>() time 1ms; cudaLaunchHostFunc(s) time 3ms"}}),
        builtInProfile("h100")));
    EXPECT_NEAR(analysis.breakdown.shareOf(Activity::Idle), 0.75, 0.02);
    EXPECT_EQ(analysis.idle.byCause.at(0).cause, IdleCause::HostFunction);
    EXPECT_THAT(describe(analysis.criticalPath), HasSubstr("% host functions"));
}

MadeUpCapture captureWithPauses()
{
    MadeUpCapture capture;
    capture.range("all", 0, 9000).launch("first", 0, 6, 994);
    capture.range("read 1", 1000, 2000).call("cudaMalloc", 3000, 500).launch("second", 3994, 4000, 1000);
    capture.range("late", 4990, 4000).range("read 2", 5000, 2900).launch("third", 7994, 8000, 1000);
    return capture;
}

TEST(IdleTime, IsSharedOutByWhatTheIssuingThreadDid)
{
    const IdleTotals idle = captureWithPauses().call("cudaFree", 1000, 2000, 1).result()->analysis.idle;
    EXPECT_EQ(idle.timeOf(IdleCause::HostCode), 5488 * microsecond);
    EXPECT_EQ(idle.timeOf(IdleCause::Allocating), 500 * microsecond) << "Another thread's call is no cause.";
    EXPECT_EQ(idle.timeOf(IdleCause::Launching), 12 * microsecond);
    EXPECT_EQ(idle.byCause.at(0).longest.time, (Interval{5 * millisecond, 8 * millisecond}));
    EXPECT_EQ(idle.byCause.at(1).longest.time, (Interval{millisecond, 4 * millisecond}));
}

TEST(IdleTime, CountsForTheInnermostRangeAndGroupsNumberedOnes)
{
    const std::vector<IdleTotal> totals = captureWithPauses().result()->analysis.idle.byRange;
    ASSERT_EQ(totals.size(), 3U);
    EXPECT_EQ(std::tie(totals[0].name, totals[0].count, totals[0].time),
              std::tuple("read N", 2, 4900 * microsecond));
    EXPECT_EQ(std::tie(totals[1].name, totals[1].time), std::tuple("all", 998 * microsecond));
}

TEST(IdleTime, OfAPartPointsIntoTheWholeTrace)
{
    const ResultPtr whole = captureWithPauses().result();
    const ResultPtr part = focused(*whole, {{3900 * microsecond, 9 * millisecond}});
    const Pause pause = part->analysis.idle.byCause.at(0).longest;
    EXPECT_EQ(pause.time, (Interval{5 * millisecond, 8 * millisecond}));
    EXPECT_EQ(pause.next, findOperation(whole->run->trace, "third"));
    EXPECT_EQ(findingIn(part, "idle-gpu").value().pause, pause.time);
}

TEST(IdleTime, IsInTheReports)
{
    const ResultPtr result = captureWithPauses().result();
    const auto object = nlohmann::json::parse(json::runReport(*result, nullptr));
    EXPECT_EQ(
        object["breakdown_ns"],
        (nlohmann::json{{"compute", 2'994'000}, {"communication", 0}, {"copy", 0}, {"idle", 6'000'000}}));
    EXPECT_EQ(object["critical_path_work_ns"]["compute"], 1'000'000);
    EXPECT_EQ(object["idle_by_cause"][0]["cause"], "host-code");
    EXPECT_EQ(object["idle_by_range"][0]["longest"]["start_ns"], 5'000'000);
    EXPECT_THAT(text::runReport(*result, nullptr), HasSubstr("is 33% compute and 67% idle."));
    EXPECT_THAT(text::totalsReport(*result, nullptr),
                containsPattern("read N +2 +4.90 ms +3.00 ms from 5.00 ms"));
}

TEST(CriticalPathWork, OfThePipelineIsMostlyUploads)
{
    const CriticalPath path = analyze(*simulated("")).criticalPath;
    EXPECT_GT(path.work.shareOf(Activity::Copy), 0.9);
    EXPECT_THAT(describe(path), containsPattern("^[89][0-9]% uploads"));
}

TEST(CriticalPathWork, IsKernelsHoweverTheHostWaitsForThem)
{
    using Waiting = std::function<void(MadeUpCapture&, int)>;
    const std::map<std::string, Waiting> ways{
        {"a sync",
         [](MadeUpCapture& capture, int time) { capture.call("cudaDeviceSynchronize", time, 965); }},
        {"another thread",
         [](MadeUpCapture& capture, int time) { capture.call("cudaDeviceSynchronize", time, 965, 1); }},
        {"polling",
         [](MadeUpCapture& capture, int time) {
             capture.call("cudaStreamQuery", time).call("cudaStreamQuery", time + 965);
         }},
        {"a blocking copy", [](MadeUpCapture& capture, int time) {
             capture.call("cudaMemcpy", time, 990).work(MadeUpCapture::pageableDownload, time + 980, 2);
         }}};
    for (const auto& [name, wait] : ways) {
        MadeUpCapture capture;
        for (int time = 0; time < 20'000; time += 1000) {
            capture.launch("gemm", time, time + 6, 920);
            wait(capture, time + 6);
        }
        EXPECT_GT(capture.result()->analysis.criticalPath.work.shareOf(Activity::Compute), 0.9) << name;
    }
}

TEST(CriticalPathWork, IsTheHostsWhereTheGpuKeepsUpWithIt)
{
    MadeUpCapture capture;
    for (int time = 0; time < 20'000; time += 1000)
        capture.launch("gemm", time, time + 6, 500);
    EXPECT_EQ(describe(capture.result()->analysis.criticalPath), "97% time on the host and 3% kernels");
}

/// An upload and a kernel in two streams, joined by an event of which the file gives only the calls.
ResultPtr joinedByEvent(int kernelIssued, int kernelStart)
{
    return MadeUpCapture()
        .launch(MadeUpCapture::upload, 0, 6, 1000, 1)
        .call("cudaEventRecord", 10)
        .call("cudaStreamWaitEvent", 20)
        .launch("gemm", kernelIssued, kernelStart, 500, 2)
        .result();
}

TEST(ProbableCauses, AnUnlinkedWaitIsInferredMarkedAndExplainedOnce)
{
    const ResultPtr result = joinedByEvent(30, 1010);
    EXPECT_THAT(explanationOf(result, "gemm"),
                HasSubstr("gemm probably waited for upload HtoD in another stream."));
    EXPECT_EQ(result->analysis.criticalPath.operations.size(), 2U);
    EXPECT_THAT(result->analysis.caveats, testing::Contains(HasSubstr("enable_cuda_sync_events")).Times(1));
}

TEST(ProbableCauses, AWaitThatDelayedNothingIsStillListedForTheWhatIf)
{
    const ResultPtr result = joinedByEvent(3000, 3006);
    const Trace& trace = result->run->trace;
    EXPECT_THAT(probableStreamWaits(trace),
                ElementsAre(StreamWait{findOperation(trace, "gemm"), findOperation(trace, "HtoD")}));
    EXPECT_EQ(explanationOf(result, "gemm"), "gemm waited for the host, which had not issued it yet.");
}

TEST(ProbableCauses, NoWaitIsInferredThatTheTimesContradict)
{
    EXPECT_THAT(probableStreamWaits(joinedByEvent(30, 36)->run->trace), testing::IsEmpty());
}

TEST(ProbableCauses, WithoutHostCallsTheTimesDecide)
{
    const ResultPtr result = MadeUpCapture()
                                 .work("first", 0, 1000, 1)
                                 .work("second", 1003, 100, 2)
                                 .work("third", 5000, 100, 2)
                                 .result();
    EXPECT_THAT(explanationOf(result, "second"), HasSubstr("probably waited for kernel first"));
    EXPECT_THAT(explanationOf(result, "third"), HasSubstr("probably waited for the host"));
    EXPECT_EQ(result->analysis.idle.byCause.at(0).cause, IdleCause::ProbablyHost);
}

} // namespace
} // namespace warpline::test
