// Stream capture and graph launches in scripts.

#include "tests/engine/Scripts.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view captureDeclarations =
    "devices 2; device d = 64, t = 64; pinned h = 64; pageable p = 64; stream s, u; event e; graph g";

TEST(StreamCapture, WhatCudaRefusesDuringOneIsRefused)
{
    for (const auto& [inside, message] :
         Refusals{{"cudaStreamBeginCapture(u)", "one graph at a time"},
                  {"cudaStreamEndCapture(u, g)", "No capture began in u"},
                  {"cudaStreamSynchronize(s)", "does not allow cudaStreamSynchronize"},
                  {"cudaStreamQuery(s)", "does not allow cudaStreamQuery"},
                  {"cudaDeviceSynchronize()", "does not allow cudaDeviceSynchronize"},
                  {"cudaMalloc(t)", "does not allow cudaMalloc"},
                  {"cudaHostRegister(p)", "does not allow cudaHostRegister"},
                  {"cudaMemcpy(d, h)", "uses the legacy default stream"},
                  {"cudaEventRecord(e, s); cudaEventSynchronize(e)", "last recorded in a capture"},
                  {"cudaEventRecord(e, s); cudaEventQuery(e)", "last recorded in a capture"},
                  {"cudaEventRecord(e, u); cudaStreamWaitEvent(s, e)", "recorded in this capture"},
                  {"cudaEventRecord(e, s); cudaStreamWaitEvent(0, e)", "cannot join a capture"},
                  {"cudaEventRecord(e, s); cudaStreamWaitEvent(u, e); cudaMemsetAsync(d, u)",
                   "u has captured work that s does not wait for"},
                  {"cudaEventRecord(e, s); cudaSetDevice(1); cudaStreamWaitEvent(u, e@0)", "runs on one GPU"},
                  {"cudaMemcpyPeerAsync(d@1, d, s)", "cannot hold cudaMemcpyPeerAsync"},
                  {"cudaMemcpyAsync(d, p, s)", "cannot copy pageable memory"},
                  {"cudaMallocAsync(t, s)", "The graph allocates t and does not free it"},
                  {"cudaFreeAsync(t, s)", "can free only what it allocates"}}) {
        const std::string text = fmt::format(
            "{}\ncudaStreamBeginCapture(s)\n{}\ncudaStreamEndCapture(s, g); cudaGraphLaunch(g, s)",
            captureDeclarations, inside);
        EXPECT_THAT(errorOfScript(text), HasSubstr(message)) << inside;
    }
}

TEST(StreamCapture, MistakesAroundOneAreRefused)
{
    expectRefusals(
        captureDeclarations,
        {{"cudaStreamBeginCapture(0)", "cannot capture the legacy default stream"},
         {"hostWork(1us); cudaStreamBeginCapture(s)", "column 16: This capture never ends"},
         {"cudaGraphLaunch(g, s)", "Nothing has been captured into g"},
         {"hostWork(1us); cudaStreamBeginCapture(s); cudaStreamEndCapture(s, g)",
          "column 16: This capture's graph is never launched"},
         {"for i in 0..2 { cudaStreamBeginCapture(s); cudaStreamEndCapture(s, g) }; cudaGraphLaunch(g)",
          "before another capture replaces g"},
         {"cudaHostRegister(p); cudaStreamBeginCapture(s); cudaMemcpyAsync(d, p, s); "
          "cudaStreamEndCapture(s, g); cudaGraphLaunch(g, s)",
          "when p is not registered yet, and it cannot copy pageable memory. Declare p as pinned"},
         {"cudaGraphLaunch(s, g)", "s is a stream, where a graph is needed"},
         {"cudaStreamBeginCapture(s); cudaEventRecord(e, s); cudaStreamEndCapture(s, g); "
          "cudaStreamWaitEvent(u, e)",
          "last recorded in a capture"},
         {"cudaMallocAsync(t, s); cudaStreamBeginCapture(s); cudaMemsetAsync(t, s); "
          "cudaStreamEndCapture(s, g); cudaGraphLaunch(g, s)",
          "when t has no address yet"},
         {"cudaStreamBeginCapture(s); cudaMemsetAsync(t, s); cudaStreamEndCapture(s, g); "
          "cudaFree(t); cudaGraphLaunch(g, s)",
          "t has been freed"}});
}

TEST(StreamCapture, AGraphRunsAtEachLaunchAndNotWhenItIsCaptured)
{
    const std::string capture = "stream s; graph g\ncudaStreamBeginCapture(s); A<<<1, 1, 0, s>>>() time 1ms; "
                                "cudaStreamEndCapture(s, g)\nB<<<1, 1, 0, s>>>() time 1ms\n";
    EXPECT_THAT(workInOrder(scriptWith(capture + "cudaGraphLaunch(g, s); cudaGraphLaunch(g, s)")),
                ElementsAre("B", "A", "A"));
    // The branches overlap, and the two launches take turns even in different streams.
    EXPECT_EQ(simulate(scriptWith(forkingGraph), builtInProfile("textbook"))->totalTime(), 4 * millisecond);
}

TEST(StreamCapture, InOneStreamAGraphHoldsTheSameWorkAndNothingOverlaps)
{
    const Experiment serial = scriptWith(forkingGraph, {{"one-stream", "on"}});
    EXPECT_THAT(workInOrder(serial), ElementsAre("Beside", "A", "B", "A", "B"));
    EXPECT_EQ(simulate(serial, builtInProfile("textbook"))->totalTime(), 10 * millisecond);
    for (const std::string& text : exampleScripts())
        EXPECT_THAT(workInOrder(scriptWith(text, {{"one-stream", "on"}})),
                    testing::UnorderedElementsAreArray(workInOrder(scriptWith(text))));

    const Experiment partly = scriptWith("stream s[2]; graph g; cudaStreamBeginCapture(s[0])\n"
                                         "for i in 0..2 { K<<<1, 1, 0, s[i]>>>() time 1ms }\n"
                                         "cudaStreamEndCapture(s[0], g); cudaGraphLaunch(g)",
                                         {{"one-stream", "on"}});
    EXPECT_THAT([&] { workInOrder(partly); }, failsWith("captured in only some iterations"));
}

TEST(StreamCapture, TheGraphKnobNamesWhatItCannotTake)
{
    for (const auto& [line, message] :
         Refusals{{"cudaStreamBeginCapture(s); cudaStreamEndCapture(s, g)", "captures a graph of its own"},
                  {"cudaEventQuery(e)", "cannot take cudaEventQuery"},
                  {"nvtxRangePush(\"a\"); nvtxRangePop()", "cannot take nvtxRangePush"},
                  {"cudaMallocAsync(d, s)", "does not free it"}}) {
        const Experiment experiment =
            scriptWith(fmt::format("device d = 4; stream s; event e; graph g\n{}", line), {{"graph", "on"}});
        EXPECT_THAT([&] { buildProgram(experiment, builtInProfile("h100")); }, failsWith(message)) << line;
    }
}

} // namespace
} // namespace warpline::test
