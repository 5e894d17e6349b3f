#include "engine/analysis/Result.h"
#include "engine/base/Text.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "tests/engine/Expect.h"

#include <nlohmann/json.hpp>

namespace warpline::test {
namespace {

using testing::HasSubstr;

ResultPtr studied(const std::string& script)
{
    return analyzeRun(simulate(makeExperiment({{"script", script}}), builtInProfile("h200")));
}

/// Counts the races of some calls that use the declarations below.
std::size_t racesIn(const std::string& calls)
{
    const std::string script = "devices 2; pinned h = 4KiB; pageable p = 4KiB; device d = 4KiB, c = 4KiB\n"
                               "stream s, t, n nonblocking; event e; graph g\n" +
                               calls;
    return findRaces(buildProgram(makeExperiment({{"script", script}}), builtInProfile("h100"))).size();
}

/// The script that results from taking every offered fix.
std::string afterFixes(const std::string& script)
{
    ResultPtr result = studied(script);
    EXPECT_FALSE(result->races.empty()) << script;
    for (int fixes = 0; !result->races.empty() && result->suggestions.front() && fixes < 10; ++fixes)
        result = analyzeRun(simulate(result->suggestions.front()->experiment, builtInProfile("h200")));
    EXPECT_TRUE(result->races.empty()) << script;
    return result->run->experiment().choice(knobs::script);
}

TEST(Races, NoBuiltInLayoutRaces)
{
    std::vector<std::string> cases = everyKindOfExperiment();
    for (const char* layout : {"serial", "depth-first", "breadth-first", "split", "per-engine"}) {
        for (const char* memory : {"pageable", "pinned", "mapped", "managed", "managed-prefetch"}) {
            for (const char* more :
                 {"chunks=1", "chunks=13 streams=3", "gpus=0,1", "gpus=0,1 host-threads=per-gpu",
                  "default-stream=per-thread hazard=device-copy"})
                cases.push_back(fmt::format("layout={} memory={} {}", layout, memory, more));
        }
    }
    for (const std::string& knobs : cases)
        EXPECT_EQ(findRaces(buildProgram(experimentOf(knobs), builtInProfile("h200"))).empty(),
                  !contains(knobs, "racy"))
            << knobs;
}

TEST(Races, AHiddenRaceIsNamedAndItsFixKeepsTheOverlap)
{
    const ResultPtr racy = studied(R"(pinned h = 64MiB; device d = 64MiB; stream up, run
slow<<<1, 1, 0, run>>>() time 500us
for i in 0..4 { cudaMemcpyAsync(d[i of 4], h[i of 4], up) }
for i in 0..4 {
  K<<<full, 256, 0, run>>>() time 1ms reads d[i of 4]
})");
    const Finding& finding = racy->analysis.findings.front();
    EXPECT_EQ(finding.id, "data-race");
    EXPECT_THAT(finding.text,
                testing::AllOf(HasSubstr("Upload h0 in stream up (line 3) writes d"),
                               HasSubstr("kernel K0 in stream run (line 5) reads"),
                               HasSubstr("cudaStreamWaitEvent"), HasSubstr("happened to hide")));
    EXPECT_EQ(finding.operations.size(), 8);
    const ResultPtr fixed =
        analyzeRun(simulate(racy->suggestions.front().value().experiment, builtInProfile("h200")));
    EXPECT_TRUE(fixed->races.empty());
    EXPECT_LT(ratio(fixed->run->totalTime(), racy->run->totalTime()), 1.02);
}

TEST(Races, TheFixForAReusedBufferKeepsDoubleBuffering)
{
    const ResultPtr racy = studied(R"(pinned h = 400MiB; device d[2] = 50MiB; stream up, run; event filled
for i in 0..8 {
  cudaMemcpyAsync(d[i % 2], h[i of 8], up); cudaEventRecord(filled, up); cudaStreamWaitEvent(run, filled)
  K<<<full, 256, 0, run>>>() time 1ms reads d[i % 2]
})");
    EXPECT_THAT(racy->analysis.findings.front().text, HasSubstr("reads d[0]"));
    const ResultPtr fixed =
        analyzeRun(simulate(racy->suggestions.front().value().experiment, builtInProfile("h200")));
    EXPECT_TRUE(fixed->races.empty());
    EXPECT_LT(ratio(fixed->run->totalTime(), racy->run->totalTime()), 1.05);
}

TEST(Races, AFreeRacesWithAnotherGpusWork)
{
    EXPECT_EQ(
        studied("devices 2; mapped m = 4; K<<<1, 1>>>() time 1ms writes m; cudaSetDevice(1); cudaFreeHost(m)")
            ->races.size(),
        1);
    EXPECT_EQ(
        studied("devices 2; mapped m = 4; K<<<1, 1>>>() time 1ms writes m; cudaFreeHost(m)")->races.size(),
        0);
}

TEST(Races, OnlyWhatCudaPromisesMakesTheHostWait)
{
    for (const char* calls : {
             // A blocking upload from pageable memory first synchronizes its stream, and has read its source.
             "cudaMemcpyAsync(h, d); cudaMemcpy(c, p); hostRead(h)",
             "cudaMemcpyAsync(h, d, s); cudaMemcpy(c, p); hostRead(h)",
             "K<<<1, 1>>>() time 1ms writes d; cudaMemcpy(c, p); L<<<1, 1, 0, n>>>() time 1ms reads d",
             "cudaMemcpy(d, p); hostWork(1ms) writes p",
             "cudaMemcpy(d, h); K<<<1, 1, 0, n>>>() time 1ms reads d",
             "cudaMemcpy(p, d); hostRead(p)",
             "K<<<1, 1, 0, n>>>() time 1ms writes d; cudaFree(d)",
             R"(cudaHostRegister(p); cudaMemcpy(d, p); K<<<1, 1, 0, n>>>() time 1ms reads d
                cudaHostUnregister(p))",
         })
        EXPECT_EQ(racesIn(calls), 0) << calls;
    for (const char* calls : {
             "cudaMemcpyAsync(h, d, n); cudaMemcpy(c, p); hostRead(h)",
             "cudaMemcpy(d, p); K<<<1, 1, 0, n>>>() time 1ms reads d",
             "cudaMemcpy(c, d); K<<<1, 1, 0, n>>>() time 1ms reads c",
             "cudaMemset(d); K<<<1, 1, 0, n>>>() time 1ms reads d",
             "cudaMemcpyAsync(p, d, s); hostRead(p)",
             "cudaMemcpyAsync(d, p, s); hostWork(1ms) writes p",
             "cudaMemcpyAsync(h, d, n); cudaFree(c); hostRead(h)",
             "cudaMemcpyAsync(p, d, n); cudaFreeHost(h); cudaMemsetAsync(d, s)",
             "cudaHostRegister(p); cudaMemcpyAsync(h, d, s); cudaHostUnregister(p); hostRead(h)",
             "cudaMemcpyAsync(h, d, s); cudaStreamQuery(s); hostRead(h)",
             "cudaMemcpyAsync(h, d, s); cudaEventRecord(e, s); cudaEventQuery(e); hostRead(h)",
         })
        EXPECT_EQ(racesIn(calls), 1) << calls;
}

TEST(Races, PooledMemoryExistsOnlyBetweenItsAllocationAndItsFree)
{
    const std::string join = "cudaEventRecord(e, s); cudaStreamWaitEvent(t, e); ";
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); cudaMemsetAsync(d, s); cudaFreeAsync(d, s)"), 0);
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); cudaMemcpyAsync(h, d, t)"), 1);
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); " + join + "cudaMemcpyAsync(h, d, t); cudaFreeAsync(d, t)"), 0);
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); " + join + "cudaMemcpyAsync(h, d, t); cudaFreeAsync(d, s)"), 1);
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); cudaMemsetAsync(d, s); cudaFree(d)"), 1);
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); cudaMemsetAsync(d, s); cudaStreamSynchronize(s); cudaFree(d)"),
              0);
    // The second allocation is other memory, or else the pool orders its reuse.
    EXPECT_EQ(racesIn("cudaMallocAsync(d, s); cudaMemsetAsync(d, s); cudaFreeAsync(d, s)\n"
                      "cudaMallocAsync(d, t); cudaMemsetAsync(d, t); cudaFreeAsync(d, t)"),
              0);
}

TEST(Races, MemoryMustStayRegisteredWhileTheGpuUsesIt)
{
    EXPECT_EQ(racesIn("cudaHostRegister(p); cudaMemcpyAsync(d, p, s); cudaHostUnregister(p)"), 1);
    EXPECT_EQ(
        racesIn(
            "cudaHostRegister(p); cudaMemcpyAsync(d, p, s); cudaStreamSynchronize(s); cudaHostUnregister(p)"),
        0);
    EXPECT_EQ(racesIn("cudaHostRegister(p); cudaLaunchHostFunc(s) time 1ms writes p; cudaHostUnregister(p)"),
              0);
}

TEST(Races, HostFunctionsAndPeerCopiesFollowOnlyTheirStreams)
{
    EXPECT_EQ(racesIn("cudaMemcpyAsync(h, d, s); cudaLaunchHostFunc(s) time 1ms reads h"), 0);
    EXPECT_EQ(racesIn("cudaLaunchHostFunc(s) time 1ms writes h; hostRead(h)"), 1);
    EXPECT_EQ(racesIn("cudaLaunchHostFunc(s) time 1ms writes h; cudaLaunchHostFunc(t) time 1ms reads h"), 1);
    const std::string sent = "cudaMemcpyPeerAsync(d@1, d, s); cudaEventRecord(e, s); cudaSetDevice(1); ";
    EXPECT_EQ(racesIn(sent + "cudaDeviceSynchronize(); cudaMemcpyAsync(h, d, s)"), 1);
    EXPECT_EQ(racesIn(sent + "cudaStreamWaitEvent(s, e@0); cudaMemcpyAsync(h, d, s)"), 0);
}

TEST(Races, AGraphKeepsTheOrderOfItsCaptureAndFollowsTheStreamOfItsLaunch)
{
    const std::string captured =
        "cudaStreamBeginCapture(s); cudaMemsetAsync(d, s); cudaMemcpyAsync(h, d, s)\n"
        "cudaStreamEndCapture(s, g)\n";
    EXPECT_EQ(racesIn(captured + "cudaMemsetAsync(d, t); cudaGraphLaunch(g, t); cudaMemsetAsync(d, t)"), 0);
    EXPECT_EQ(racesIn(captured + "cudaGraphLaunch(g, t); cudaMemsetAsync(d, s)"), 1);
    EXPECT_EQ(racesIn(captured + "cudaGraphLaunch(g, t); cudaStreamSynchronize(s); hostRead(h)"), 1);
    EXPECT_EQ(racesIn(captured + "cudaGraphLaunch(g, t); cudaStreamSynchronize(t); hostRead(h)"), 0);
    // CUDA orders the launches of one graph.
    EXPECT_EQ(racesIn(captured + "cudaGraphLaunch(g, s); cudaGraphLaunch(g, t)"), 0);
}

TEST(Races, TheFindingNamesTheCallThatOnlySeemsToWait)
{
    const auto textOf = [](const std::string& calls) {
        return studied("pinned h = 1MiB; device d = 1MiB, spare = 4KiB; stream s nonblocking, t\n" + calls)
            ->analysis.findings.front()
            .text;
    };
    EXPECT_EQ(textOf("cudaMemcpyAsync(h, d, s)\ncudaFree(spare)\nhostRead(h)"),
              "Download h in stream s (line 2) writes h, and the host (line 4) reads it, in no fixed order. "
              "The host "
              "must first wait, with cudaStreamSynchronize on stream s. The cudaFree (line 3) may wait for "
              "the GPU, but "
              "CUDA does not promise it.");
    EXPECT_THAT(
        textOf("cudaMallocAsync(d, s)\ncudaMemcpyAsync(d, h, t)"),
        testing::StartsWith(
            "cudaMallocAsync in stream s (line 2) allocates d, and upload h in stream t (line 3) writes it"));
}

TEST(Races, AFixGoesBesideAGraphsLaunchOrIntoItsCapture)
{
    const std::string declared = "pinned h = 1MiB; device d = 1MiB; stream s, t; event e; graph g\n";
    const std::string graph =
        declared + "cudaStreamBeginCapture(s)\ncudaMemcpyAsync(h, d, s)\ncudaStreamEndCapture(s, g)\n";
    EXPECT_THAT(
        studied(graph + "cudaGraphLaunch(g, t)\nhostRead(h)")->analysis.findings.front().text,
        testing::AllOf(HasSubstr("Download h (line 3) of the graph launched in stream t (line 5) writes h"),
                       HasSubstr("cudaStreamSynchronize on stream t")));
    EXPECT_EQ(afterFixes(graph + "cudaGraphLaunch(g, t)\nhostRead(h)"),
              graph + "cudaGraphLaunch(g, t)\ncudaStreamSynchronize(t)\nhostRead(h)");
    EXPECT_THAT(afterFixes(graph + "cudaMemsetAsync(d, s)\ncudaGraphLaunch(g, t)"),
                testing::EndsWith("cudaStreamWaitEvent(t, done)\ncudaGraphLaunch(g, t)"));
    EXPECT_THAT(afterFixes(declared + R"(cudaStreamBeginCapture(s)
cudaEventRecord(e, s); cudaStreamWaitEvent(t, e)
cudaMemcpyAsync(d, h, s)
K<<<1, 1, 0, t>>>() time 1ms reads d
cudaEventRecord(e, t); cudaStreamWaitEvent(s, e)
cudaStreamEndCapture(s, g)
cudaGraphLaunch(g, s))"),
                HasSubstr("cudaEventRecord(done, s)\ncudaStreamWaitEvent(t, done)\nK<<<"));
}

TEST(Races, AFixWaitsAcrossDevicesAndBeforeUnregistering)
{
    EXPECT_THAT(
        afterFixes("devices 2; device d = 1MiB; stream s\ncudaMemcpyPeerAsync(d@1, d, s)\ncudaSetDevice(1)\n"
                   "K<<<1, 1, 0, s>>>() time 1ms reads d"),
        HasSubstr("cudaStreamWaitEvent(s, done@0)"));
    EXPECT_THAT(afterFixes("pageable p = 1MiB; device d = 1MiB; stream s\ncudaHostRegister(p)\n"
                           "cudaMemcpyAsync(d, p, s)\ncudaHostUnregister(p)"),
                testing::EndsWith("cudaStreamSynchronize(s)\ncudaHostUnregister(p)"));
}

TEST(Races, ManyReadersOfManyChunksAreChecked)
{
    // A checker that visited every chunk for every reader would make 400 million comparisons.
    const auto racesWith = [](const std::string& wait) {
        const std::string script = fmt::format(R"(let parts = 20000; device d = 1GiB; stream w, r[3]; event e
for i in 0..parts {{ W<<<1, 32, 0, w>>>() time 5us writes d[i of parts] }}
cudaEventRecord(e, w); {}
for i in 0..parts {{ R<<<1, 32, 0, r[i % 3]>>>() time 5us reads d }})",
                                               wait);
        return findRaces(buildProgram(makeExperiment({{"script", script}}), builtInProfile("h100"))).size();
    };
    EXPECT_EQ(racesWith("cudaDeviceSynchronize()"), 0);
    EXPECT_EQ(racesWith("for i in 0..3 { cudaStreamWaitEvent(r[i], e) }"), 0);
    EXPECT_EQ(racesWith("cudaEventQuery(e)"), 20'000);
}

TEST(Races, LaunchesThatNameNoRangesAreToldOf)
{
    const ResultPtr result = studied(R"(device d = 1MiB; stream s, t
Named<<<1, 1, 0, s>>>() time 1ms writes d
for i in 0..3 { Blind<<<1, 1, 0, t>>>() time 1ms })");
    const Finding& note = result->analysis.findings.back();
    EXPECT_EQ(note.id, "unchecked-launches");
    EXPECT_EQ(note.operations.size(), 3);
    EXPECT_THAT(text::runReport(*result, nullptr), HasSubstr("3 operations name no ranges: Blind (line 3)."));
    EXPECT_EQ(nlohmann::json::parse(json::runReport(*result, nullptr))["unchecked_launches"].dump(),
              R"([{"count":3,"label":"Blind","line":3}])");
    for (const std::string& knobs : everyKindOfExperiment()) {
        EXPECT_THAT(uncheckedLaunches(buildProgram(experimentOf(knobs), builtInProfile("h200"))),
                    testing::IsEmpty())
            << knobs;
    }
}

} // namespace
} // namespace warpline::test
