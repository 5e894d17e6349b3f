// Made-up captures, each with one thing that a replay must understand. Their times are in microseconds.

#include "engine/analysis/whatif/WhatIf.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using testing::HasSubstr;

class MadeUpCapture : public testing::Test {
protected:
    static Table<StreamId, Stream> twoStreams()
    {
        return Table<StreamId, Stream>(2, {.name = "stream", .kind = StreamKind::NonBlocking});
    }

    HostCallId call(std::string_view name, CallRole role, Microseconds start, Microseconds end,
                    HostThread thread = 0)
    {
        return m_builder.add(HostCall{.start = fromMicroseconds(start),
                                      .end = fromMicroseconds(end),
                                      .name = m_builder.intern(name),
                                      .role = role,
                                      .thread = thread});
    }

    /// Its call takes 5 µs from `issued`, and it has one small block.
    void kernel(std::string_view name, int stream, Microseconds issued, Microseconds start, Microseconds end,
                HostThread thread = 0)
    {
        const HostCallId launch = call("cudaLaunchKernel", CallRole::Work, issued, issued + 5, thread);
        m_builder.draft().hostCalls[launch].stream = idAt<StreamId>(stream);
        m_builder.add(Operation{.start = fromMicroseconds(start),
                                .end = fromMicroseconds(end),
                                .name = m_builder.intern(name),
                                .stream = idAt<StreamId>(stream),
                                .hostCall = launch,
                                .shape = m_builder.intern(LaunchShape{m_builder.intern(name), 1, {32, 16}})});
    }

    Trace& trace() { return m_builder.draft(); }
    void range(Microseconds start, Microseconds end)
    {
        m_builder.add(HostRange{fromMicroseconds(start), fromMicroseconds(end), m_builder.intern("step"), 0,
                                RangeKind::Nvtx});
    }

    Microseconds spanWith(std::string_view change, const std::optional<Focus>& focus = {})
    {
        const Prediction prediction = Replay(trace(), focus, nullptr).predict({parseChange(change)});
        EXPECT_NEAR(ratio(prediction.replay, prediction.recorded), 1, 0.01);
        return ratio(prediction.predicted, microsecond);
    }

private:
    TraceBuilder m_builder{Source::Imported, {{0, "NVIDIA H100", {9, 0}, 132, 2}}, twoStreams()};
};

TEST_F(MadeUpCapture, AnUnexplainedDelayIsNotCopiedButRefused)
{
    kernel("first", 0, 0, 7, 1007);
    kernel("late", 0, 10, 9000, 10'000);
    const Replay replay(trace(), std::nullopt, nullptr);
    EXPECT_NEAR(replay.unchanged().replay, 2 * millisecond, 10 * microsecond);
    EXPECT_THAT(replay.refusal(), testing::AllOf(HasSubstr("80% off"), HasSubstr("does not show")));
    EXPECT_THROW(replay.predict({}), Error);
}

TEST_F(MadeUpCapture, MuchThatIsUnexplainedIsRefusedThoughTheSpanIsRight)
{
    kernel("first", 0, 0, 7, 1007);
    kernel("late", 0, 10, 6000, 7000);
    kernel("last", 0, 9000, 9007, 10'000);
    const Replay replay(trace(), std::nullopt, nullptr);
    EXPECT_NEAR(ratio(replay.unchanged().replay, replay.unchanged().recorded), 1, 0.001);
    EXPECT_THAT(replay.refusal(), testing::StartsWith("For 50% of the span"));
}

TEST_F(MadeUpCapture, WithoutHostCallsThereIsNoReplay)
{
    kernel("only", 0, 0, 7, 1007);
    trace().operations[OpId{}].hostCall = none<HostCallId>;
    EXPECT_THAT(Replay(trace(), std::nullopt, nullptr).refusal(), HasSubstr("lacks the host's calls"));
}

TEST_F(MadeUpCapture, ASyncThatNamesNoStreamPassesOnAGain)
{
    kernel("slow", 0, 0, 7, 1007);
    call("cudaStreamSynchronize", CallRole::SyncStream, 6, 1010);
    kernel("next", 1, 1100, 1107, 2107);
    EXPECT_NEAR(spanWith("faster=slow:2"), 1600, 5);
    EXPECT_NEAR(spanWith("no-sync"), 1096, 5);
}

TEST_F(MadeUpCapture, ALoopOfQueriesIsAWait)
{
    kernel("slow", 0, 0, 7, 1007);
    for (int time = 10; time <= 1010; time += 10)
        call("cudaEventQuery", CallRole::HostOnly, time, time + 2);
    kernel("next", 0, 1020, 1027, 2027);
    EXPECT_NEAR(spanWith("faster=slow:2"), 1520, 5);
}

TEST_F(MadeUpCapture, AWaitThatDelayedNothingBindsOnceTheWaiterIsEarly)
{
    kernel("producer", 1, 0, 7, 1507);
    call("cudaEventRecord", CallRole::Record, 6, 7);
    kernel("slow", 0, 10, 17, 2017);
    call("cudaStreamWaitEvent", CallRole::Wait, 16, 17);
    kernel("consumer", 0, 20, 2018, 3018);
    EXPECT_NEAR(spanWith("faster=slow:4"), 2500, 10);
}

TEST_F(MadeUpCapture, ThreadsThatTakeTurnsPassOnAGain)
{
    for (int step = 0; step < 3; ++step) {
        const Microseconds start = 2000 * step;
        kernel("forward", 0, start, start + 7, start + 1007);
        call("cudaDeviceSynchronize", CallRole::SyncDevice, start + 6, start + 1010);
        kernel("backward", 0, start + 1100, start + 1107, start + 1207, 1);
    }
    EXPECT_NEAR(spanWith("faster=forward:2"), 5200 - 1500, 10);
}

TEST_F(MadeUpCapture, AThreadThatRunsBesideAnotherDoesNotWaitForIt)
{
    for (int step = 0; step < 3; ++step) {
        const Microseconds start = 1020 * step;
        kernel("one", 0, start, start + 7, start + 1007);
        call("cudaStreamSynchronize", CallRole::SyncStream, start + 6, start + 1010);
        kernel("other", 1, start + 8, start + 15, start + 915, 1);
        call("cudaStreamSynchronize", CallRole::SyncStream, start + 14, start + 918, 1);
    }
    EXPECT_NEAR(spanWith("faster=one:10"), 2948, 10);
}

TEST_F(MadeUpCapture, ARangeStartsBehindTheWorkOfEarlierOnes)
{
    kernel("earlier", 0, 0, 7, 5007);
    range(100, 3000);
    for (int i = 0; i < 10; ++i)
        kernel("small", 0, 100 + 250 * i, 5008 + 101 * i, 5108 + 101 * i);
    EXPECT_NEAR(spanWith("faster=small:2", focusOnRange(trace(), 0)), 509, 2);
}

TEST_F(MadeUpCapture, AFullLaunchQueueIsNoWorkOfTheHosts)
{
    constexpr int depth = 200;
    for (int i = 0; i < 1000; ++i) {
        const Microseconds issued = i <= depth ? 6 * i : std::max(6 * i, 100 * (i - depth - 1) + 13);
        kernel("step", 0, issued, 7 + 100 * i, 106 + 100 * i);
        const Microseconds returned = std::max<Microseconds>(issued + 5, 100 * (i - depth) + 12);
        trace().hostCalls[idAt<HostCallId>(i)].end = fromMicroseconds(returned);
    }
    EXPECT_NEAR(spanWith("faster=step:3"), 34'000, 100);
}

TEST_F(MadeUpCapture, AGraphDoesNotSaveTheLoadingOfAKernel)
{
    kernel("first", 0, 0, 7, 107);
    kernel("loaded", 0, 10, 9002, 9102);
    trace().hostCalls[idAt<HostCallId>(1)].end = 9 * millisecond;
    kernel("last", 0, 9005, 9103, 9203);
    EXPECT_NEAR(spanWith("graph"), 9196, 10);
}

TEST_F(MadeUpCapture, AWaitIsInferredThoughItsRecordIsLeftOut)
{
    kernel("producer", 0, 0, 7, 1007);
    kernel("beside", 0, 10, 1008, 1508);
    kernel("slow", 1, 20, 27, 1607);
    call("cudaStreamWaitEvent", CallRole::Wait, 26, 27);
    kernel("consumer", 1, 30, 1608, 2608);
    EXPECT_NEAR(spanWith("faster=slow:4"), 2502, 10);
}

TEST_F(MadeUpCapture, AStretchOfTimeKeepsTheCallsThatIssuedItsWork)
{
    for (int i = 0; i < 20; ++i)
        kernel("step", 0, 10 * i, 7 + 1001 * i, 1007 + 1001 * i);
    EXPECT_NEAR(spanWith("faster=step:2", Focus{{5012 * microsecond, 7014 * microsecond}}), 1001, 2);
}

TEST_F(MadeUpCapture, ASampleOfALongTraceScalesItsGain)
{
    constexpr int kernels = 40'000;
    for (int i = 0; i < kernels; ++i)
        kernel("small", 0, 20 * i, 20 * i + 7, 20 * i + 11);
    const Replay sample(trace(), std::nullopt, nullptr, Replay::Coverage::Sample);
    EXPECT_TRUE(sample.isSampled());
    EXPECT_NEAR(ratio(sample.predict({parseChange("graph")}).predicted, kernels), 4400, 100);
}

} // namespace
} // namespace warpline::test
