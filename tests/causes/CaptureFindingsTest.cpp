#include "engine/base/Text.h"
#include "tests/engine/Captures.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// One of PyTorch's trace events. Times are in microseconds. `place` is a GPU, or a host thread.
std::string traceEvent(std::string_view category, std::string_view name, int start, int length,
                       int correlation = 0, int place = 0)
{
    const bool isOnGpu = category == "kernel" || category == "gpu_memcpy";
    return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {}, "dur": {},
                            "args": {{"correlation": {}}}}})",
                       category, name, isOnGpu ? place : 9, isOnGpu ? 7 : 9 + place, start, length,
                       correlation);
}

std::string kernelEvent(int start, int length, int correlation = 0, int gpu = 0)
{
    return traceEvent("kernel", "k", start, length, correlation, gpu);
}

std::string callEvent(std::string_view name, int start, int length, int correlation, int thread = 0)
{
    return traceEvent("cuda_runtime", name, start, length, correlation, thread);
}

std::string uploadEvent(int start, int length, int correlation = 0)
{
    return traceEvent("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", start, length, correlation);
}

std::string idleTextOf(const Analysis& analysis)
{
    const auto found = std::ranges::find(analysis.findings, "idle-gpu", &Finding::id);
    return found != analysis.findings.end() ? found->text : "";
}

Analysis analysisOf(const std::vector<std::string>& events)
{
    return analyzeRun(openedBytes(fmt::format(R"({{"traceEvents": [{}]}})", joined(events, ","))))->analysis;
}

TEST(CaptureFindings, EachCaptureGetsItsFindingDespiteSetUpAndPauses)
{
    for (const auto& [file, id] : {std::pair{"depth-pinned.sqlite.gz", "link-bound"},
                                   {"depth-pinned.csv", "link-bound"},
                                   {"depth-pageable.sqlite.gz", "pageable-memory"},
                                   {"nullkernel-pinned.sqlite.gz", "default-stream"},
                                   {"serial-pinned.sqlite.gz", "default-stream"}})
        EXPECT_THAT(findingsOfCapture(*capture(file)), ElementsAre(id, "idle-gpu")) << file;
}

TEST(CaptureFindings, NoChangeIsCreditedWithThePausesOfTheSetUp)
{
    // The kernels and the downloads, which chunks could hide, take 9.9 ms of a span of 651 ms.
    const Gain gain = capture("serial-pinned.sqlite.gz")->analysis.findings.front().gain.value();
    EXPECT_EQ(gain.basis, Gain::Basis::Replay);
    EXPECT_THAT(gain.time, testing::AllOf(testing::Gt(5 * millisecond), testing::Lt(10 * millisecond)));
}

TEST(CaptureFindings, ACapturesWarningNamesTheCulpritAndTheRemedy)
{
    EXPECT_THAT(capture("nullkernel-pinned.sqlite.gz")->analysis.findings.front().text,
                testing::AllOf(HasSubstr("19 operations, mostly add."),
                               HasSubstr("Give those calls a created stream")));
    EXPECT_THAT(capture("depth-pageable.sqlite.gz")->analysis.findings.front().text,
                HasSubstr("cudaMallocHost"));
    const ResultPtr paused = analyzeRun(openedBytes(R"({"traceEvents": [
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 0, "dur": 1000},
        {"ph": "X", "cat": "cuda_runtime", "name": "cudaFree", "pid": 9, "tid": 9, "ts": 2000, "dur": 40000},
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 50000, "dur": 1000}]})"));
    EXPECT_THAT(idleTextOf(paused->analysis), HasSubstr("The host is then in cudaFree, for 40.0 ms."));
}

TEST(CaptureFindings, PausesComeFirstOnlyWhereTheyRepeat)
{
    const auto firstTitle = [](int pause, int count) {
        std::vector<std::string> events;
        for (int i = 0; i <= count; ++i)
            events.push_back(kernelEvent(i * (10'000 + pause), 10'000));
        return analysisOf(events).findings.front().title;
    };
    EXPECT_EQ(firstTitle(30'000, 1), "Kernels set the pace");
    EXPECT_EQ(firstTitle(6000, 4), "The GPU is often idle");
    EXPECT_EQ(firstTitle(30'000, 4), "The GPU is mostly idle");
}

TEST(CaptureFindings, APauseIsPutDownToTheRangeThatFillsItOnTheThreadThatEndsIt)
{
    const auto textWith = [](const std::string& event) {
        return idleTextOf(
            analysisOf({kernelEvent(0, 20'000), traceEvent("user_annotation", "loop", 0, 70'000), event,
                        callEvent("cudaLaunchKernel", 29'990, 5, 1), kernelEvent(30'000, 20'000, 1)}));
    };
    EXPECT_THAT(textWith(traceEvent("user_annotation", "read", 20'500, 9000)),
                HasSubstr("The host is then in the range “read”."));
    EXPECT_THAT(textWith(callEvent("cudaMalloc", 5000, 20'000, 2)), HasSubstr("in cudaMalloc, for 5.00 ms."));
    for (const std::string& event : {traceEvent("user_annotation", "brief", 20'500, 100),
                                     traceEvent("user_annotation", "elsewhere", 20'500, 9000, 0, 1),
                                     callEvent("cudaMalloc", 20'500, 9000, 2, 1)})
        EXPECT_THAT(textWith(event), Not(HasSubstr("The host is then"))) << event;
}

TEST(CaptureFindings, TheHostSetsThePaceOfBusyKernelsOnlyWhereItDoesNotWaitForThem)
{
    using Events = std::vector<std::string>;
    // Twenty kernels of 900 µs, launched a millisecond apart. `between` gives the calls after each launch.
    const auto titleWith = [](const std::function<Events(int time, int id)>& between) {
        Events events;
        for (int i = 0; i < 20; ++i) {
            events.push_back(callEvent("cudaLaunchKernel", i * 1000, 5, i + 1));
            events.push_back(kernelEvent(10 + i * 1000, 900, i + 1));
            std::ranges::copy(between(i * 1000 + 6, 100 + 2 * i), std::back_inserter(events));
        }
        const std::vector<Finding> findings = analysisOf(events).findings;
        return std::ranges::find(findings, "kernel-bound", &Finding::id)->title;
    };
    EXPECT_EQ(titleWith([](int, int) { return Events{}; }),
              "Kernels fill the time, but the host sets the pace");
    for (const int thread : {0, 1}) {
        EXPECT_EQ(titleWith([&](int time, int id) {
                      return Events{callEvent("cudaDeviceSynchronize", time, 910, id, thread)};
                  }),
                  "Kernels set the pace");
    }
    EXPECT_EQ(titleWith([](int time, int id) {
                  return Events{callEvent("cudaStreamQuery", time, 2, id),
                                callEvent("cudaStreamQuery", time + 910, 2, id + 1)};
              }),
              "Kernels set the pace");
}

TEST(CaptureFindings, SetUpDoesNotCountAsTheHostsPace)
{
    EXPECT_THAT(analysisOf({callEvent("cudaMemcpyAsync", 0, 5, 1), uploadEvent(10, 30'000, 1),
                            callEvent("cudaLaunchKernel", 33'000, 5, 2), kernelEvent(33'010, 20'000, 2)})
                    .findings,
                testing::Contains(testing::Field(&Finding::title, "Kernels set the pace")));
    EXPECT_EQ(capture("depth-pinned.sqlite.gz")->analysis.findings.front().title, "Uploads set the pace");
}

TEST(CaptureFindings, AWaitForAnEventOfUnknownPlaceIsForWhatEndedDuringIt)
{
    Trace trace = openedBytes(fmt::format(R"({{"traceEvents": [{}, {}]}})", kernelEvent(10, 900),
                                          traceEvent("cuda_runtime", "cudaEventSynchronize", 20, 900, 1)))
                      ->trace;
    // Older versions of nsys name the event in the wait, but not in its record.
    trace.hostCalls[HostCallId{}].event = EventId{};
    EXPECT_EQ(prerequisitesOf(trace).hostWaits[HostCallId{}].awaited, OpId{});
}

TEST(CaptureFindings, OneStreamIsAWarningOnlyWhereSomeGpusCopiesAreWorthHiding)
{
    const auto findingWith = [](int copyTime) {
        const std::vector<Finding> findings =
            analysisOf({uploadEvent(0, copyTime), kernelEvent(copyTime, 1000 - copyTime),
                        kernelEvent(0, 10, 0, 1), kernelEvent(0, 10, 0, 2)})
                .findings;
        return *std::ranges::find(findings, "default-stream", &Finding::id);
    };
    EXPECT_TRUE(findingWith(100).isWarning);
    EXPECT_FALSE(findingWith(30).isWarning);
    EXPECT_EQ(shortGain(findingWith(30).gain.value()), "up to 3%");
}

} // namespace
} // namespace warpline::test
