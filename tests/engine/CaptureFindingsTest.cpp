#include "engine/core/Text.h"
#include "tests/engine/Captures.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// One of PyTorch's trace events. Times are in microseconds.
std::string traceEvent(std::string_view category, std::string_view name, int start, int length,
                       int correlation = 0)
{
    const bool isOnGpu = category == "kernel" || category == "gpu_memcpy";
    return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": 7, "ts": {}, "dur": {},
                            "args": {{"correlation": {}}}}})",
                       category, name, isOnGpu ? 0 : 9, start, length, correlation);
}

std::string kernelEvent(int start, int length, int correlation = 0)
{
    return traceEvent("kernel", "k", start, length, correlation);
}

Analysis analysisOf(const std::vector<std::string>& events)
{
    return study(openedBytes(fmt::format(R"({{"traceEvents": [{}]}})", joined(events, ","))))->analysis;
}

TEST(CaptureFindings, EachCaptureGetsItsFindingDespiteSetUpAndPauses)
{
    EXPECT_THAT(findingsOfCapture(*capture("depth-pinned.sqlite.gz")), ElementsAre("link-bound", "idle-gpu"));
    EXPECT_THAT(findingsOfCapture(*capture("depth-pinned.csv")), ElementsAre("link-bound", "idle-gpu"));
    EXPECT_THAT(findingsOfCapture(*capture("depth-pageable.sqlite.gz")),
                ElementsAre("pageable-memory", "idle-gpu"));
    EXPECT_THAT(findingsOfCapture(*capture("nullkernel-pinned.sqlite.gz")),
                ElementsAre("default-stream", "idle-gpu"));
    EXPECT_THAT(findingsOfCapture(*capture("serial-pinned.sqlite.gz")),
                ElementsAre("default-stream", "idle-gpu"));
}

TEST(CaptureFindings, ACapturesWarningNamesTheCulpritAndTheRemedy)
{
    EXPECT_THAT(capture("nullkernel-pinned.sqlite.gz")->analysis.findings.front().text,
                testing::AllOf(HasSubstr("19 operations, above all add."),
                               HasSubstr("Give those calls a created stream")));
    EXPECT_THAT(capture("depth-pageable.sqlite.gz")->analysis.findings.front().text,
                HasSubstr("cudaMallocHost"));
    const ResultPtr paused = study(openedBytes(R"({"traceEvents": [
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 0, "dur": 1000},
        {"ph": "X", "cat": "cuda_runtime", "name": "cudaFree", "pid": 9, "tid": 9, "ts": 2000, "dur": 40000},
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 50000, "dur": 1000}]})"));
    EXPECT_THAT(paused->analysis.findings.front().text,
                HasSubstr("The host is then in cudaFree, for 40.0 ms."));
}

TEST(CaptureFindings, AGpuThatRestsAFifthOfTheTimeOrMoreIsToldOfFirst)
{
    const auto firstTitle = [](int pause) {
        return analysisOf({kernelEvent(0, 10'000), kernelEvent(10'000 + pause, 10'000)})
            .findings.front()
            .title;
    };
    EXPECT_EQ(firstTitle(4000), "Kernels set the pace");
    EXPECT_EQ(firstTitle(6000), "The GPU is often idle");
    EXPECT_EQ(firstTitle(30'000), "The GPU is mostly idle");
}

TEST(CaptureFindings, APauseIsPutDownToTheRangeThatFillsIt)
{
    const std::string loop = traceEvent("user_annotation", "loop", 0, 70'000);
    const auto textWith = [&](const std::string& range) {
        return analysisOf({kernelEvent(0, 20'000), kernelEvent(30'000, 20'000), loop, range})
            .findings.front()
            .text;
    };
    EXPECT_THAT(textWith(traceEvent("user_annotation", "read", 20'500, 9000)),
                HasSubstr("The host is then in the range “read”."));
    EXPECT_THAT(textWith(traceEvent("user_annotation", "log", 20'500, 100)), Not(HasSubstr("the range")));
}

TEST(CaptureFindings, BusyKernelsSetThePaceOnlyWhereTheHostIsAheadOrWaitsForThem)
{
    // Twenty kernels of 900 µs, one every millisecond.
    const auto titleWith = [](int launchEvery, bool syncs) {
        std::vector<std::string> events;
        for (int i = 0; i < 20; ++i) {
            events.push_back(traceEvent("cuda_runtime", "cudaLaunchKernel", i * launchEvery, 5, i + 1));
            events.push_back(kernelEvent(10 + i * (launchEvery < 1000 ? 901 : 1000), 900, i + 1));
            if (syncs)
                events.push_back(
                    traceEvent("cuda_runtime", "cudaDeviceSynchronize", i * launchEvery + 6, 910, 100 + i));
        }
        return analysisOf(events).findings.back().title;
    };
    EXPECT_EQ(titleWith(1000, false), "Kernels fill the time, but the host sets the pace");
    EXPECT_EQ(titleWith(1000, true), "Kernels set the pace");
    EXPECT_EQ(titleWith(10, false), "Kernels set the pace");
    EXPECT_EQ(capture("depth-pinned.sqlite.gz")->analysis.findings.front().title, "Uploads set the pace");
}

TEST(CaptureFindings, AWaitForAnEventOfUnknownPlaceIsForWhatEndedDuringIt)
{
    Trace trace = openedBytes(fmt::format(R"({{"traceEvents": [{}, {}]}})", kernelEvent(10, 900),
                                          traceEvent("cuda_runtime", "cudaEventSynchronize", 20, 900, 1)))
                      ->trace;
    // Older versions of nsys name the event in the wait, but not in its record.
    trace.hostCalls[HostCallId{}].event = EventId{};
    EXPECT_EQ(prerequisitesOf(trace).awaitedByHost[HostCallId{}], OpId{});
}

TEST(CaptureFindings, OneStreamIsAWarningOnlyWhereItsCopiesAreWorthHiding)
{
    const auto findingWith = [](int copyTime) {
        return analysisOf({traceEvent("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 0, copyTime),
                           kernelEvent(copyTime, 1000 - copyTime)})
            .findings.front();
    };
    EXPECT_TRUE(findingWith(200).isWarning);
    EXPECT_FALSE(findingWith(30).isWarning);
    EXPECT_THAT(findingWith(30).text, testing::EndsWith("Hiding the copies would save only 3%."));
}

} // namespace
} // namespace warpline::test
