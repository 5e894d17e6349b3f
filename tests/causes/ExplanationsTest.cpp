#include "engine/analysis/Lanes.h"
#include "engine/analysis/Result.h"
#include "engine/base/Files.h"
#include "engine/reports/TextReport.h"
#include "engine/reports/TraceExport.h"
#include "tests/causes/MadeUpCapture.h"
#include "tests/engine/Expect.h"
#include "tests/support/Patterns.h"
#include "tests/support/TraceFiles.h"

// What the analysis says of scripts: their findings, the causes of their waits, and their lanes.
namespace warpline::test {
namespace {

using testing::HasSubstr;

ResultPtr analyzedOnH100(const std::string& script, KnobTexts knobs = {})
{
    knobs.insert(knobs.end(), {"script", script});
    return analyzeRun(simulate(makeExperiment(knobs), builtInProfile("h100")));
}

/// Explains an operation's wait as the simulator recorded it, and expects the same from the times alone.
std::string causeInBothWays(const ResultPtr& result, std::string_view label)
{
    const Trace& trace = result->run->trace;
    const OpId id = findOperation(trace, label);
    Run measured = *result->run;
    measured.trace.source = Source::Measured;
    for (Operation& operation : measured.trace.operations) {
        operation.cause = CauseKind::Unknown;
        operation.blocker = none<OpId>;
    }
    std::string recorded = explain(trace, id, result->analysis.waits[id]);
    EXPECT_EQ(explain(measured.trace, id, analyze(measured).waits[id]), recorded);
    return recorded;
}

std::vector<std::string> engineLanesOf(const Trace& trace)
{
    std::vector<std::string> names;
    for (const Lane& lane : lanesOf(trace, summarize(trace), LaneMode::Engines))
        names.push_back(lane.name);
    return names;
}

constexpr const char* exchangeScript = R"(devices 2; pinned h = 8MiB; device d = 64MiB, c = 8MiB; stream s, t
nvtxRangePush("step")
K<<<full, 256, 0, s>>>() time 1ms writes d
cudaMemcpyPeerAsync(d@1, d, s) as "send"
cudaMemcpyAsync(h, c, t)
cudaLaunchHostFunc(t) time 5ms reads h as "save"
nvtxRangePop()
cudaSetDevice(1)
L<<<full, 256, 0, s>>>() time 2ms writes c)";

TEST(Explanations, KernelsThatEachFillTheGpuGainNothingFromStreams)
{
    const auto withGrid = [](const char* grid) {
        return analyzedOnH100(
            fmt::format("stream s[10]\nfor i in 0..10 {{ K<<<{}, 256, 0, s[i]>>>() time 200us }}", grid));
    };
    const ResultPtr full = withGrid("4096");
    EXPECT_THAT(findingIn(full, "full-kernels").value().text, HasSubstr("10 kernels in 10 streams"));
    EXPECT_FALSE(std::ranges::any_of(full->analysis.findings, &Finding::isWarning));
    EXPECT_FALSE(findingIn(withGrid("64"), "full-kernels"));
}

TEST(Explanations, AnUrgentKernelDoesNotWaitForAnothersTail)
{
    const ResultPtr result = analyzedOnH100(R"(stream lo, hi priority -5
A<<<20 * full, 256, 0, lo>>>() time 10ms
B<<<full, 256, 0, hi>>>() time 1ms)");
    EXPECT_THAT(
        findingIn(result, "full-kernels").value().text,
        testing::AllOf(HasSubstr("A higher priority takes the room"), testing::Not(HasSubstr("tail"))));
}

TEST(Explanations, PinningInEveryRoundIsNamed)
{
    const auto pinningIn = [](const std::string& calls) {
        return findingIn(analyzedOnH100("pageable p = 64MiB; device d = 64MiB; stream s\n" + calls),
                         "pinning");
    };
    const Finding rounds = pinningIn("for i in 0..10 { cudaHostRegister(p); cudaMemcpyAsync(d, p, s); "
                                     "cudaStreamSynchronize(s); cudaHostUnregister(p) }")
                               .value();
    EXPECT_TRUE(rounds.isWarning);
    EXPECT_THAT(rounds.text, HasSubstr("in 20 calls, mostly of cudaHostRegister"));
    // Here cudaHostUnregister is long only because it waits for the copies.
    EXPECT_FALSE(pinningIn(
        "cudaHostRegister(p); for i in 0..200 { cudaMemcpyAsync(d, p, s) }; cudaHostUnregister(p)"));
}

TEST(Explanations, TinyKernelsInAGraphAreNotBlamedOnTheirCalls)
{
    const std::string launches = "for i in 0..100 { K<<<1, 32, 0, s>>>() time 5us }";
    EXPECT_TRUE(findingIn(analyzedOnH100("stream s; " + launches), "tiny-chunks").value().isWarning);
    const Finding nodes =
        findingIn(analyzedOnH100("stream s; graph g; cudaStreamBeginCapture(s); " + launches +
                                 "; cudaStreamEndCapture(s, g); cudaGraphLaunch(g, s)"),
                  "tiny-chunks")
            .value();
    EXPECT_FALSE(nodes.isWarning);
    EXPECT_THAT(nodes.text, HasSubstr("A graph already saves"));
}

TEST(Explanations, StreamsOfOneNameAreToldApartByTheirGpus)
{
    const ResultPtr result = analyzedOnH100(R"(devices 2; device d[2] = 1MiB; stream s[2]
cudaMemcpyPeerAsync(d[1]@1, d[0], s[0])
cudaSetDevice(1)
L<<<full, 256, 0, s[0]>>>() time 1ms reads d[1])");
    EXPECT_THAT(findingIn(result, "data-race").value().text,
                testing::AllOf(HasSubstr("writes d[1] of GPU 1"),
                               HasSubstr("record an event in stream s[0] of GPU 0 after the first, and make "
                                         "stream s[0] of GPU 1 wait for it")));
    const Trace& trace = result->run->trace;
    EXPECT_THAT(streamLabel(trace, operationOf(trace, "L").stream), testing::StartsWith("GPU 1 s"));
}

TEST(Explanations, AFirstLaunchWaitsForLazyLoading)
{
    const std::string script = "stream a nonblocking, b nonblocking\nOld<<<1, 32, 0, a>>>() time 300ms\n"
                               "New<<<1, 32, 0, b>>>() time 1ms";
    const ResultPtr cold = analyzedOnH100(script, {{"cold", "on"}});
    EXPECT_THAT(findingIn(cold, "lazy-loading").value().text,
                testing::AllOf(HasSubstr("first launch of New took 300 ms"), HasSubstr("kernel Old")));
    EXPECT_EQ(causeInBothWays(cold, "New"),
              "New waited for lazy loading: a kernel's first launch held the host until kernel Old ended.");
    EXPECT_FALSE(findingIn(cold, "host-sync"));
    EXPECT_FALSE(findingIn(analyzedOnH100(script), "lazy-loading"));
}

TEST(Explanations, AFreeThatHoldsTheHostIsNamed)
{
    const std::string script =
        "device d = 1MiB; stream a nonblocking\nLong<<<1, 32, 0, a>>>() time 400ms\ncudaFree(d)\n";
    EXPECT_THAT(findingIn(analyzedOnH100(script + "hostWork(100ms)"), "implicit-sync").value().text,
                HasSubstr("cudaFree held the host for 400 ms of the run's 500 ms, until kernel Long ended"));
    EXPECT_FALSE(findingIn(analyzedOnH100(script), "implicit-sync"));
}

TEST(Explanations, UnregisteringHoldsTheHost)
{
    const ResultPtr result = analyzedOnH100(R"(pageable p = 4MiB; stream a, b
cudaHostRegister(p)
K<<<1, 32, 0, a>>>() time 10ms
cudaHostUnregister(p)
L<<<1, 32, 0, b>>>() time 10ms)");
    EXPECT_EQ(causeInBothWays(result, "L"),
              "L waited for the host, which cudaHostUnregister held until kernel K ended.");
    EXPECT_THAT(findingIn(result, "host-sync").value().text, HasSubstr("cudaHostUnregister"));
    EXPECT_EQ(result->analysis.criticalPath.operations.size(), 2);
}

TEST(Explanations, ASmallCopyWaitsBehindALargeOne)
{
    const std::string declared =
        "pinned big = 256MiB, small = 64KiB; device D = 256MiB, d = 64KiB; stream a, b priority -1\n";
    const std::string large = "cudaMemcpyAsync(D, big, a)\n";
    const std::string urgent = "cudaMemcpyAsync(d, small, b); K<<<full, 256, 0, b>>>() time 10ms reads d\n";
    const Finding finding =
        findingIn(analyzedOnH100(declared + large + urgent), "small-behind-large").value();
    EXPECT_TRUE(finding.isWarning);
    EXPECT_THAT(finding.text, containsPattern("Upload small .64 KiB. waited [4-7]\\.[0-9]+ ms behind another "
                                              "stream's upload big .256 MiB."));
    EXPECT_FALSE(findingIn(analyzedOnH100(declared + urgent + large), "small-behind-large"));
}

TEST(Explanations, AFullLaunchQueueHoldsTheHost)
{
    const auto withLaunches = [](int count) {
        return analyzedOnH100(fmt::format("stream a, b\nfor i in 0..{} {{ K<<<1, 32, 0, a>>>() time 1ms }}\n"
                                          "Other<<<1, 32, 0, b>>>() time 1ms",
                                          count));
    };
    const ResultPtr result = withLaunches(2000);
    EXPECT_THAT(findingIn(result, "launch-queue").value().text,
                containsPattern("97[0-9] calls held the host"));
    EXPECT_THAT(causeInBothWays(result, "Other"),
                HasSubstr("which a full launch queue held until kernel K97"));
    EXPECT_FALSE(findingIn(result, "host-sync"));
    EXPECT_FALSE(findingIn(withLaunches(900), "launch-queue"));
}

TEST(Explanations, HostFunctionsTakeTurnsAndHoldTheirStreams)
{
    const ResultPtr result = analyzedOnH100(R"(devices 2; stream s
cudaLaunchHostFunc(s) time 2ms as "first"
cudaSetDevice(1)
cudaLaunchHostFunc(s) time 2ms as "second"
K<<<1, 32, 0, s>>>() time 1ms)");
    EXPECT_EQ(causeInBothWays(result, "second"),
              "second waited for host function first: a process runs one host function at a time.");
    EXPECT_EQ(causeInBothWays(result, "K"), "K waited for host function second in its own stream.");
    EXPECT_TRUE(findingIn(result, "host-functions").value().isWarning);
    EXPECT_FALSE(findingIn(analyzedOnH100(exchangeScript), "host-functions").value().isWarning);
}

TEST(Explanations, AWaitPassesThroughAStreamOrderedAllocation)
{
    const ResultPtr result = analyzedOnH100(R"(device d = 1MiB; stream s
K<<<1, 32, 0, s>>>() time 2ms
cudaMallocAsync(d, s)
L<<<1, 32, 0, s>>>() time 1ms writes d
cudaFreeAsync(d, s))");
    EXPECT_EQ(causeInBothWays(result, "L"), "L waited for kernel K in its own stream.");
}

TEST(Explanations, WorkInAndAfterAGraphHasItsCause)
{
    const ResultPtr result = analyzedOnH100(R"(stream s, t, u; event e; graph g
cudaStreamBeginCapture(s)
Root<<<1, 32, 0, s>>>() time 1ms
cudaEventRecord(e, s); cudaStreamWaitEvent(t, e)
Slow<<<1, 32, 0, t>>>() time 3ms
Quick<<<1, 32, 0, s>>>() time 1ms
cudaEventRecord(e, t); cudaStreamWaitEvent(s, e)
cudaStreamEndCapture(s, g)
Before<<<1, 32, 0, u>>>() time 1ms
cudaGraphLaunch(g, u)
After<<<1, 32, 0, u>>>() time 1ms)");
    EXPECT_EQ(causeInBothWays(result, "Root"), "Root is in a graph, whose launch waited for kernel Before.");
    EXPECT_EQ(causeInBothWays(result, "Slow"),
              "Slow waited for kernel Root, on which it depends in its graph.");
    EXPECT_EQ(causeInBothWays(result, "After"),
              "After waited for a graph in its own stream, which ended with kernel Slow.");
    EXPECT_EQ(result->analysis.criticalPath.operations.size(), 4);
}

TEST(Explanations, AKernelStandsInAQueueOnlyWhenOtherStreamsHoldThemAll)
{
    const auto withStreams = [](int streams) {
        return analyzedOnH100(fmt::format(R"(stream s[{0}], last
for i in 0..{0} {{ A<<<1, 32, 0, s[i]>>>() time 2ms; B<<<1, 32, 0, s[i]>>>() time 2ms }}
Late<<<1, 32, 0, last>>>() time 2ms)",
                                          streams));
    };
    EXPECT_THAT(causeInBothWays(withStreams(7), "Late"), HasSubstr("waited for the host"));
    EXPECT_THAT(causeInBothWays(withStreams(8), "Late"), HasSubstr("blocked the head of their shared queue"));
}

TEST(Explanations, PeerCopiesAndHostFunctionsHaveLanesAndOnlyTheCopiesAreGpuWork)
{
    const ResultPtr result = analyzedOnH100(exchangeScript);
    const Trace& trace = result->run->trace;
    EXPECT_THAT(engineLanesOf(trace),
                testing::ElementsAre("Host ranges", "Host calls", "Host functions", "GPU 0 compute",
                                     "GPU 0 download", "GPU 0 peer", "GPU 1 compute", "GPU 0 ranges"));
    EXPECT_EQ(causeInBothWays(result, "send"), "send waited for kernel K in its own stream.");

    const Summary& summary = result->analysis.summary;
    EXPECT_EQ(std::tie(summary.copies, summary.peerCopies, summary.hostFunctions), std::tuple(2, 1, 1));
    EXPECT_EQ(summary.hostFunctionTime, operationOf(trace, "save").duration());
    EXPECT_EQ(summary.busiest().value().engine, Engine::Compute);
    EXPECT_LE(summary.copyKernelOverlap, operationOf(trace, "h").duration());
    EXPECT_EQ(result->analysis.totals[indexOf(Grouping::HostFunctions)].at(0).name, "save");
    EXPECT_EQ(result->analysis.totals[indexOf(Grouping::Copies)].size(), 2);
    EXPECT_EQ(lanesOf(trace, summary, LaneMode::Engines)[1].rows.size(), 1);
    ASSERT_EQ(trace.projections.size(), 1);
    EXPECT_EQ(trace.projections[0].time.end, operationOf(trace, "send").end);
    EXPECT_THAT(text::runReport(*result, nullptr),
                testing::AllOf(HasSubstr("Host functions  |"), HasSubstr("GPU 0 peer      |")));
}

TEST(Explanations, AChromeTraceKeepsThoseLanes)
{
    const RunPtr run = analyzedOnH100(exchangeScript)->run;
    const TemporaryFolder folder;
    exportChromeTrace(*run, folder.file("x.json"));
    const RunPtr again = opened(folder.file("x.json"));
    EXPECT_THAT(engineLanesOf(again->trace), testing::UnorderedElementsAreArray(engineLanesOf(run->trace)));
    const auto figuresOf = [](const Summary& s) {
        return std::tuple(s.copies, s.peerCopies, s.hostFunctions, s.hostFunctionTime, s.copyTime,
                          s.copyKernelOverlap);
    };
    EXPECT_EQ(figuresOf(summarize(again->trace)), figuresOf(summarize(run->trace)));
    EXPECT_EQ(again->trace.projections.at(0).time.length(), run->trace.projections.at(0).time.length());

    exportCsv(*run, folder.file("x.csv"));
    EXPECT_THAT(readFile(folder.file("x.csv"), mib),
                testing::AllOf(HasSubstr("simulated,peer copy,send,"), HasSubstr(",t,,save,,,,,,,,")));
}

} // namespace
} // namespace warpline::test
