#include "engine/program/Touches.h"
#include "engine/program/Races.h"
#include "tests/findings/Recorded.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace warpline::test {
namespace {

constexpr Bytes smallBufferBytes = 1024;

program::Touch randomTouch(std::mt19937& random)
{
    const auto upTo = [&](int most) { return 1 + static_cast<Bytes>(random() % most); };
    program::Touch touch{{BufferId{}, upTo(400), upTo(5)}, random() % 2 == 0, upTo(20), upTo(30)};
    touch.isAtomic = touch.writes && random() % 3 == 0;
    return touch;
}

std::bitset<smallBufferBytes> bytesOf(const program::Touch& touch)
{
    std::bitset<smallBufferBytes> bytes;
    for (std::int64_t piece = 0; piece < touch.count; ++piece) {
        for (Bytes i = 0; i < touch.range.bytes; ++i)
            bytes.set(touch.range.offset + piece * touch.stride + i);
    }
    return bytes;
}

TEST(Touches, OverlapExactlyWhereTheyShareAByte)
{
    std::mt19937 random(5); // NOLINT(cert-msc32-c, cert-msc51-cpp): the cases must repeat
    for (int i = 0; i < 20'000; ++i) {
        const program::Touch first = randomTouch(random);
        const program::Touch other = randomTouch(random);
        std::int64_t comparisons = 0;
        ASSERT_EQ(overlap(first, other, comparisons), (bytesOf(first) & bytesOf(other)).any()) << i;
    }
}

TEST(Touches, RacesAgreeWithAComparisonOfEveryByte)
{
    std::mt19937 random(6); // NOLINT(cert-msc32-c, cert-msc51-cpp): the cases must repeat
    for (int round = 0; round < 100; ++round) {
        Recorded made;
        made.buffer(MemoryKind::Device, smallBufferBytes);
        const std::array streams{made.stream(), made.stream(), made.stream()};
        std::vector<std::tuple<CallId, StreamId, program::Touch>> unordered;
        std::vector<std::pair<CallId, CallId>> expected;
        for (int i = 0; i < 30; ++i) {
            if (random() % 8 == 0) {
                made.add(program::SyncDevice{});
                unordered.clear();
            }
            const program::Touch touch = randomTouch(random);
            const StreamId stream = streams.at(random() % 3);
            const CallId call = made.launch(stream, {touch});
            CallId rival = none<CallId>;
            for (const auto& [oldCall, oldStream, old] : unordered) {
                if (oldStream != stream && (old.writes || touch.writes) &&
                    !(old.isAtomic && touch.isAtomic) && (bytesOf(old) & bytesOf(touch)).any())
                    rival = oldCall;
            }
            if (isSet(rival))
                expected.emplace_back(rival, call);
            unordered.emplace_back(call, stream, touch);
        }
        std::vector<std::pair<CallId, CallId>> found;
        for (const Race& race : findRaces(made.program))
            found.emplace_back(race.first, race.second);
        ASSERT_EQ(found, expected) << "round " << round;
    }
}

TEST(Touches, InterleavedWritesOfAnyLengthAreWithinTheCheckersLimit)
{
    Recorded made;
    const BufferId buffer = made.buffer(MemoryKind::Device, 8 * gib);
    const std::array streams{made.stream(), made.stream()};
    for (int i = 0; i < 5000; ++i)
        made.launch(streams.at(i % 2), {{{buffer, i % 2 * 4, 4}, true, gib, 8}});
    EXPECT_TRUE(findRaces(made.program).empty());
    made.launch(streams[0], {{{buffer, 0, 4}, false, 1000, 12}});
    EXPECT_EQ(findRaces(made.program).size(), 1);
}

TEST(Touches, ARecordedProgramsThreadsAreTakenToWaitForOneAnother)
{
    Recorded made;
    const program::Range data{made.buffer(MemoryKind::Device, mib), 0, mib};
    const std::array streams{made.stream(), made.stream()};
    made.add(program::Memset{data}, streams[0], 1);
    made.add(program::SyncStream{}, streams[0], 1);
    made.add(program::Memset{data}, streams[1], 2);
    EXPECT_TRUE(findRaces(made.program).empty());
    made.add(program::Memset{data}, streams[0], 1);
    EXPECT_EQ(findRaces(made.program).size(), 1);
    made.program.options.isRecorded = false;
    EXPECT_EQ(findRaces(made.program).size(), 2);
}

} // namespace
} // namespace warpline::test
