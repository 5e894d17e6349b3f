// Each change is predicted from a script's trace, and held against the simulation of the script that has it.

#include "engine/analysis/Summary.h"
#include "engine/analysis/whatif/WhatIf.h"
#include "engine/base/Text.h"
#include "engine/run/Validity.h"
#include "tests/support/Experiments.h"
#include "tests/support/RandomScripts.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using testing::HasSubstr;

RunPtr scriptRun(const std::string& script, std::string_view device = "h100")
{
    return simulate(makeExperiment({{"script", script}}), builtInProfile(device));
}

WhatIf predicted(const RunPtr& run, std::string_view texts)
{
    std::vector<Change> changes;
    for (const std::string_view text : split(texts, ' '))
        changes.push_back(parseChange(text));
    WhatIf answer = whatIf(*run, std::nullopt, changes);
    requireValid(answer.run->trace);
    EXPECT_EQ(summarize(answer.run->trace).span, answer.prediction.predicted);
    EXPECT_LE(answer.prediction.low, answer.prediction.predicted);
    EXPECT_GE(answer.prediction.high, answer.prediction.predicted);
    return answer;
}

void expectPrediction(const std::string& before, std::string_view changes, const std::string& after,
                      std::string_view device = "h100")
{
    const Prediction prediction = predicted(scriptRun(before, device), changes).prediction;
    const Nanoseconds span = summarize(scriptRun(after, device)->trace).span;
    EXPECT_NEAR(ratio(prediction.replay, prediction.recorded), 1, 0.01);
    EXPECT_NEAR(ratio(prediction.predicted, span), 1, 0.04);
    EXPECT_LT(ratio(span, prediction.recorded), 0.9) << "The change must matter.";
}

/// `between` follows each chunk's calls.
std::string pipeline(std::string_view memory, int chunks, std::string_view kernelStream = "s[i]",
                     std::string_view between = "")
{
    return fmt::format(
        R"(let n = {}; {} in = 128MiB, out = 128MiB; device d = 128MiB, scratch = 4MiB; stream s[n]
        for i in 0..n {{
          cudaMemcpyAsync(d[i of n], in[i of n], s[i])
          K<<<full, 256, 0, {}>>>() time 4ms / n
          cudaMemcpyAsync(out[i of n], d[i of n], s[i])
          {}
        }})",
        chunks, memory, kernelStream, between);
}

TEST(Changes, TheRangeLeavesAStreamsKernelsTheirTime)
{
    const RunPtr run = scriptRun(R"(stream s
        for i in 0..100 {
          K<<<full, 256, 0, s>>>() time 10us
          hostWork(20us)
        })");
    const Prediction prediction = predicted(run, "graph").prediction;
    ASSERT_LT(ratio(prediction.predicted, prediction.replay), 0.7);
    EXPECT_GE(prediction.low, 970 * microsecond);
}

TEST(Changes, PinnedLetsCopiesOverlap)
{
    expectPrediction(pipeline("pageable", 4), "pinned", pipeline("pinned", 4));
}

TEST(Changes, NoSyncLetsTheHostRunAhead)
{
    expectPrediction(pipeline("pinned", 4, "s[i]", "cudaStreamSynchronize(s[i])"), "no-sync",
                     pipeline("pinned", 4));
}

TEST(Changes, NoSyncKeepsASmallValueOnTheGpu)
{
    const std::string loop =
        "pageable h = 4; device d = 4; for i in 0..20 { hostWork(80us); K<<<full, 256>>>() time 100us";
    expectPrediction(loop + "; cudaMemcpy(h, d) }", "no-sync", loop + " }; cudaMemcpy(h, d)");
}

TEST(Changes, NoFreeRemovesTheWaitAndTheAllocation)
{
    expectPrediction(pipeline("pinned", 4, "s[i]", "cudaMalloc(scratch); cudaFree(scratch)"), "no-free",
                     pipeline("pinned", 4));
}

TEST(Changes, AKernelLeavesTheDefaultStreamForThatOfItsUpload)
{
    expectPrediction(pipeline("pinned", 4, "0"), "no-default-stream", pipeline("pinned", 4));
}

TEST(Changes, SmallKernelsRunSideBySideOnceNothingPartsThem)
{
    const auto script = [](std::string_view stream) {
        return fmt::format("stream s[4], t; for i in 0..4 {{ K<<<8, 64, 0, s[i]>>>() time 1ms; L<<<1, 32, 0, "
                           "{}>>>() time 5us }}",
                           stream);
    };
    expectPrediction(script("0"), "no-default-stream", script("t"));
}

TEST(Changes, KernelsThatFillTheGpuGainNothingFromStreams)
{
    const RunPtr run = scriptRun(
        "stream s[4]; for i in 0..4 { K<<<full, 256, 0, s[i]>>>() time 1ms; cudaDeviceSynchronize() }");
    EXPECT_LT(predicted(run, "no-sync").prediction.gain(), 50 * microsecond);
}

TEST(Changes, AGraphRemovesTheLaunches)
{
    const std::string launches = "for i in 0..200 { K<<<1, 32, 0, s>>>() time 1500ns }";
    expectPrediction("stream s; " + launches, "graph",
                     "stream s; graph g; cudaStreamBeginCapture(s); " + launches +
                         "; cudaStreamEndCapture(s, g); cudaGraphLaunch(g, s)");
}

TEST(Changes, AGraphKeepsTheProgramsOwnWork)
{
    const RunPtr run =
        scriptRun("for j in 0..5 { for i in 0..10 { K<<<1, 32>>>() time 1500ns }; hostWork(2ms) }");
    EXPECT_GT(predicted(run, "graph").prediction.predicted, 7900 * microsecond);
}

TEST(Changes, ChunksOverlap)
{
    expectPrediction(pipeline("pinned", 1), "chunks=8", pipeline("pinned", 8));
}

TEST(Changes, ChunksCountThoseThatThereAreAlready)
{
    expectPrediction(pipeline("pinned", 2), "chunks=8", pipeline("pinned", 8));
    EXPECT_EQ(predicted(scriptRun(pipeline("pinned", 2)), "chunks=8").run->trace.operations.size(), 24U);
}

constexpr std::string_view buffers = "pinned h = bytesUp(4ms); device d = sizeof(h); stream s, t; event e\n";

Nanoseconds spanWith(const char* calls, std::string_view change)
{
    return predicted(scriptRun(std::string(buffers) + calls), change).prediction.predicted;
}

TEST(Changes, AnotherStreamStillWaitsForWorkInChunks)
{
    EXPECT_GT(spanWith("cudaMemcpyAsync(d, h, s); K<<<full, 256, 0, s>>>() time 4ms; cudaEventRecord(e, s)\n"
                       "cudaStreamWaitEvent(t, e); L<<<1, 32, 0, t>>>() time 10ms; cudaMemcpyAsync(h, d, s)",
                       "chunks=8"),
              14 * millisecond);
}

TEST(Changes, ChunksKeepTheHostsWorkInTheSpan)
{
    EXPECT_GT(spanWith("cudaMemcpyAsync(d, h, s); K<<<full, 256, 0, s>>>() time 4ms; hostWork(20ms); "
                       "cudaMemcpyAsync(h, d, s)",
                       "chunks=8"),
              23 * millisecond);
}

TEST(Changes, ADownloadFollowsItsKernelThoughTheNextUploadLiesBetween)
{
    EXPECT_GT(spanWith("cudaMemcpyAsync(d, h); K<<<full, 256>>>() time 20ms; cudaMemcpyAsync(d, h); "
                       "cudaMemcpyAsync(h, d)",
                       "no-default-stream"),
              27 * millisecond);
}

TEST(Changes, AWaitForTheDefaultStreamCoversAllItsNewStreams)
{
    EXPECT_GT(spanWith("K<<<full, 256>>>() time 20ms; cudaMemcpyAsync(d, h); cudaStreamSynchronize(0); "
                       "hostWork(5ms); L<<<1, 32>>>() time 1ms",
                       "no-default-stream"),
              26 * millisecond);
}

TEST(Changes, TheyWorkTogetherInAnyOrder)
{
    expectPrediction(pipeline("pageable", 1), "chunks=8 pinned", pipeline("pinned", 8));
    expectPrediction(pipeline("pageable", 1), "pinned chunks=8", pipeline("pinned", 8));
}

TEST(Changes, AFasterKernelGainsOnlyUntilTheCopiesSetThePace)
{
    const auto script = [](std::string_view time) {
        return fmt::format(R"(pinned h = 128MiB; device d = 128MiB; stream up, work; event e
            for i in 0..8 {{
              cudaMemcpyAsync(d[i of 8], h[i of 8], up); cudaEventRecord(e, up)
              cudaStreamWaitEvent(work, e); gemm<<<full, 256, 0, work>>>() time {}
            }})",
                           time);
    };
    expectPrediction(script("1ms"), "faster=gemm:10", script("100us"));
}

TEST(Changes, ALinkOfHalfTheRateDoublesTheCopies)
{
    const RunPtr run =
        scriptRun("pinned h = 100MB; device d = 100MB; cudaMemcpy(d, h); K<<<1, 32>>>() time 1ms");
    EXPECT_NEAR(predicted(run, "link=25").prediction.predicted, 5 * millisecond, 30 * microsecond);
    EXPECT_NEAR(predicted(run, "link=12.5").prediction.predicted, 9 * millisecond, 30 * microsecond);
}

TEST(Changes, OneCanBeLimitedToOneCall)
{
    const RunPtr run = scriptRun("for i in 0..4 { K<<<full, 256>>>() time 1ms }");
    const Change forOne = changesFor(run->trace, idAt<OpId>(2)).front();
    EXPECT_EQ(describe(forOne), "Make this launch 2× as fast");
    EXPECT_NEAR(whatIf(*run, std::nullopt, {forOne}).prediction.gain(), 500 * microsecond, microsecond);
}

TEST(Changes, OneThatFindsNothingSaysSo)
{
    const WhatIf answer = predicted(scriptRun(pipeline("pinned", 4)), "pinned");
    EXPECT_EQ(answer.prediction.gain(), 0);
    EXPECT_THAT(answer.effects,
                testing::ElementsAre("pinned changes nothing: no copy uses pageable memory."));
}

TEST(Changes, EveryKindOfRunTakesThemAll)
{
    std::vector<RunPtr> runs{scriptRun(richScript)};
    for (const std::string& script : exampleScripts())
        runs.push_back(scriptRun(script));
    for (const std::string& knobs : everyKindOfExperiment())
        runs.push_back(simulated(knobs));
    std::mt19937 generator(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): The cases must repeat.
    for (std::size_t i = 0; i < 4 * scriptFamilyNames.size(); ++i) {
        const auto family = static_cast<ScriptFamily>(i % scriptFamilyNames.size());
        runs.push_back(scriptRun(randomScript(family, generator)));
    }
    std::int64_t refused = 0;
    for (const RunPtr& run : runs) {
        SCOPED_TRACE(run->experiment().commandLine());
        if (Replay(run->trace, std::nullopt, &run->device).refusal().empty())
            predicted(run, "pinned no-sync no-free no-default-stream graph chunks=16 link=10");
        else
            ++refused;
    }
    EXPECT_LE(ratio(refused, std::ssize(runs)), 0.1);
}

TEST(Changes, TheyAreReadAsTheyAreWritten)
{
    for (const char* text : {"pinned", "no-sync", "no-free", "no-default-stream", "graph", "chunks=8",
                             "link=12.5", "faster=at::native::fill<float>:1.5"})
        EXPECT_EQ(toString(parseChange(text)), text);
    EXPECT_EQ(parseChange(" Link = 25 GB/s"), parseChange("link=25"));
    EXPECT_EQ(parseChange("faster=gemm:2x"), parseChange("faster=gemm:2"));
}

TEST(Changes, AMistakeIsNamed)
{
    const auto expectError = [](std::string_view text, const char* part) {
        EXPECT_THAT([&] { predicted(scriptRun(pipeline("pinned", 1)), text); },
                    testing::ThrowsMessage<Error>(HasSubstr(part)));
    };
    expectError("pined", "\"pined\" is no change. The changes are pinned,");
    expectError("graph=2", "graph takes no value");
    for (const char* text : {"chunks", "chunks=0", "chunks=2.5", "chunks=99999999999999999999"})
        expectError(text, "chunks takes a whole number from 1 to 1024");
    for (const char* text : {"faster=K", "faster=:2", "faster=K:0", "faster=K:-1", "faster=K:nan"})
        expectError(text, "faster takes a kernel's name and a factor");
    expectError("link=fast", "link takes a rate");
    expectError("faster=gemm:2", R"(No kernel's name contains "gemm". The first are "K")");
}

} // namespace
} // namespace warpline::test
