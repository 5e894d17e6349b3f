#include "engine/recorder/Clock.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/simulator/Simulation.h"
#include "tests/findings/Recorded.h"

#include <gtest/gtest.h>

#include <random>

namespace warpline::test {
namespace {

/// Asks the clock after every call, and compares its answers with the whole Program's simulation.
struct Timed : Recorded {
    explicit Timed(std::size_t allowance = 1'000'000) : clock(program, device, allowance) {}

    void ask()
    {
        const auto last = idAt<CallId>(program.calls.size() - 1);
        told.emplace_back(last, clock.hostTime(0));
    }

    simulator::CallTimes simulated() const
    {
        return simulator::runEvents(program, simulator::planTasks(program, device), device, {});
    }

    /// Returns the largest difference between an answer and the final timeline.
    Nanoseconds largestError() const
    {
        const simulator::CallTimes times = simulated();
        Nanoseconds error = 0;
        for (const auto& [call, time] : told)
            error = std::max(error, std::abs(times.host[call].end - time));
        return error;
    }

    const DeviceProfile& device = builtInProfile("h100");
    recorder::Clock clock;
    std::vector<std::pair<CallId, Nanoseconds>> told;
};

TEST(Clock, AgreesWithTheFinalTimelineOfRandomPrograms)
{
    using namespace program;
    std::mt19937 random(3); // NOLINT(cert-msc32-c, cert-msc51-cpp): the cases must repeat
    for (int round = 0; round < 12; ++round) {
        Timed timed;
        const std::array streams{StreamId{}, timed.stream(), timed.stream(),
                                 timed.stream(StreamKind::NonBlocking)};
        const std::array events{timed.event(), timed.event()};
        const BufferId device = timed.buffer(MemoryKind::Device, 64 * mib);
        const BufferId managed = timed.buffer(MemoryKind::Managed, 64 * mib);
        const std::array hosts{timed.buffer(MemoryKind::Pinned, 64 * mib),
                               timed.buffer(MemoryKind::Pageable, 64 * mib),
                               timed.buffer(MemoryKind::Pageable, 64 * mib)};
        timed.add(Register{hosts[2]});
        for (int i = 0; i < 150; ++i) {
            const Bytes bytes = Bytes{4096} << (random() % 12);
            const auto offset = static_cast<Bytes>(random() % 8) * mib;
            const Range host{hosts.at(random() % 3), offset, bytes};
            const EventId event = events.at(random() % 2);
            const std::vector<Touch> pages{{{managed, offset, bytes}, true}};
            const std::vector<Action> choices{
                Copy{{device, 0, bytes}, host},
                Copy{host, {device, 0, bytes}},
                Launch{.grid = 4, .block = 128, .arguments = {}, .statedTime = bytes / 64},
                Launch{.grid = 400, .block = 128, .arguments = {}, .touches = pages},
                HostWork{0, pages},
                Prefetch{pages[0].range, i % 2 == 0},
                Record{event},
                Wait{event},
                SyncEvent{event},
                QueryEvent{event},
                SyncStream{},
                SyncDevice{}};
            timed.add(choices[random() % choices.size()], streams.at(random() % 4));
            timed.ask();
        }
        // Each cut at an idle moment may round a time differently.
        EXPECT_LE(timed.largestError(), 100) << "round " << round;
    }
}

TEST(Clock, AnEventIsReadyOnceTheHostHasPolledForAsLongAsTheKernelTakes)
{
    Timed timed;
    const StreamId stream = timed.stream();
    const EventId start = timed.event();
    const EventId end = timed.event();
    timed.add(program::Record{start}, stream);
    timed.launch(stream, {}, 5 * millisecond);
    const CallId record = timed.add(program::Record{end}, stream);
    EXPECT_FALSE(timed.clock.isReady(StreamId{}, 0));
    while (!timed.clock.isReady(end, 0))
        timed.add(program::QueryEvent{end});
    timed.ask();
    EXPECT_TRUE(timed.clock.isReady(stream, 0));
    EXPECT_EQ(timed.largestError(), 0);
    EXPECT_EQ(timed.clock.eventTime(end), timed.simulated().gpu[record].end);
    EXPECT_NEAR(timed.clock.eventTime(end) - timed.clock.eventTime(start), 5 * millisecond, 20 * microsecond);
}

TEST(Clock, StaysCloseWhereTheGpuIsNeverIdle)
{
    // Double buffering: the host waits for the copy before the last, while a long kernel runs beside it all.
    Timed timed(0);
    const std::array streams{timed.stream(), timed.stream()};
    const std::array events{timed.event(), timed.event()};
    const BufferId device = timed.buffer(MemoryKind::Device, 4 * mib);
    const BufferId host = timed.buffer(MemoryKind::Pinned, 4 * mib);
    timed.launch(timed.stream(), {}, 100 * millisecond);
    for (int i = 0; i < 1500; ++i) {
        timed.add(program::SyncEvent{events.at(i % 2)});
        timed.ask();
        timed.add(program::Copy{{device, 0, 4 * mib}, {host, 0, 4 * mib}}, streams.at(i % 2));
        timed.add(program::Record{events.at(i % 2)}, streams.at(i % 2));
    }
    timed.add(program::SyncDevice{});
    timed.ask();
    EXPECT_LT(ratio(timed.largestError(), timed.clock.hostTime(0)), 0.001);
}

TEST(Clock, StaysCloseWhereTheLaunchQueueIsFull)
{
    Timed timed(0);
    for (int i = 0; i < 5000; ++i) {
        timed.launch({});
        timed.ask();
    }
    timed.add(program::SyncDevice{});
    timed.ask();
    // The answers lag for some 64 calls as the queue fills, and then catch up.
    EXPECT_LT(timed.largestError(), 80 * 20 * microsecond);
    timed.told = {timed.told.back()};
    EXPECT_LT(timed.largestError(), 20 * microsecond);
}

TEST(Clock, EachThreadHasItsOwnTime)
{
    Timed timed;
    timed.add(program::HostWork{millisecond});
    timed.add(program::HostWork{3 * millisecond}, {}, 1);
    EXPECT_EQ(timed.clock.hostTime(0), millisecond);
    EXPECT_EQ(timed.clock.hostTime(2), 0);
    EXPECT_EQ(timed.clock.latestHostTime(), 3 * millisecond);

    // Thread 0 lags, so it still has to wait for what thread 1 has seen end.
    const StreamId stream = timed.stream();
    timed.add(program::Memset{{timed.buffer(MemoryKind::Device, mib), 0, mib}}, stream, 1);
    timed.add(program::SyncStream{}, stream, 1);
    EXPECT_GT(timed.clock.hostTime(1), 3 * millisecond);
    timed.add(program::SyncDevice{});
    timed.ask();
    EXPECT_EQ(timed.largestError(), 0);
}

} // namespace
} // namespace warpline::test
