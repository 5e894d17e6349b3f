#include "engine/recorder/HostWatch.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/program/Races.h"
#include "engine/recorder/watch/PageFaults.h"
#include "engine/simulator/Simulator.h"
#include "tests/findings/Recorded.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace warpline::test {
namespace {

class HostWatching : public testing::Test, protected Recorded {
protected:
    void allocate(MemoryKind kind, Bytes bytes)
    {
        host = buffer(kind, bytes);
        views = watch.allocate(host);
        ASSERT_NE(views.address, nullptr);
    }

    void recordTouches()
    {
        for (const recorder::HostTouches& each : watch.takeTouches()) {
            EXPECT_FALSE(each.stack.empty());
            add(program::HostWork{0, each.touches});
        }
    }

    void call(program::Action action, StreamId in = {})
    {
        recordTouches();
        add(std::move(action), in);
        watch.update();
    }
    void download(Bytes offset, Bytes bytes, StreamId in)
    {
        call(program::Copy{{host, offset, bytes}, {device, offset, bytes}}, in);
    }
    void upload(Bytes offset, Bytes bytes, StreamId in)
    {
        call(program::Copy{{device, offset, bytes}, {host, offset, bytes}}, in);
    }

    /// Returns the sum of the words.
    int readWords(Bytes offset, Bytes bytes) const
    {
        int sum = 0;
        for (Bytes at = offset; at < offset + bytes; at += 4)
            sum += *reinterpret_cast<volatile int*>(views.address + at);
        return sum;
    }
    void fill(Bytes offset, Bytes bytes) const { std::memset(views.address + offset, 1, bytes); }

    std::vector<Race> races()
    {
        recordTouches();
        requireValid(program);
        return findRaces(program);
    }

    recorder::HostWatch watch{program};
    const BufferId device = buffer(MemoryKind::Device, 64 * mib);
    const StreamId one = stream();
    const StreamId two = stream();
    BufferId host{};
    recorder::HostWatch::Mapping views;
};

TEST_F(HostWatching, AReadBeforeTheWaitRacesAndOneAfterItDoesNot)
{
    allocate(MemoryKind::Pinned, mib);
    download(0, mib, one);
    views.unguarded[4096] = std::byte{7};
    EXPECT_EQ(readWords(0, mib), 7);
    ASSERT_EQ(races().size(), 1);
    EXPECT_FALSE(races()[0].secondWrites);
    call(program::SyncStream{}, one);
    fill(0, mib);
    EXPECT_TRUE(watch.takeTouches().empty());
}

TEST_F(HostWatching, TheSourceOfAnUploadMayBeReadButNotWritten)
{
    allocate(MemoryKind::Pinned, mib);
    upload(0, mib, one);
    readWords(0, mib);
    EXPECT_TRUE(races().empty());
    fill(5000, 4);
    ASSERT_EQ(races().size(), 1);
    EXPECT_TRUE(races()[0].secondWrites);
}

TEST_F(HostWatching, AWriteIntoADownloadIsAWrite)
{
    allocate(MemoryKind::Pinned, mib);
    download(0, mib, one);
    *reinterpret_cast<volatile int*>(views.address + 64) = 1;
    ASSERT_EQ(races().size(), 1);
    EXPECT_TRUE(races()[0].secondWrites);
}

TEST_F(HostWatching, BytesAndNotPagesDecide)
{
    allocate(MemoryKind::Pinned, 3000);
    download(0, 1000, one);
    download(2000, 1000, two);
    std::array<std::byte, 1000> copy{};
    // Each size takes another way through memcpy and memset.
    for (const Bytes bytes : {1, 3, 7, 15, 31, 33, 63, 100, 257, 1000}) {
        for (const Bytes offset : {Bytes{1000}, 2000 - bytes}) {
            call(program::Timer{});
            fill(offset, bytes);
            std::memcpy(copy.data(), views.address + offset, bytes);
            std::memcpy(views.address + offset, copy.data(), bytes);
        }
    }
    EXPECT_TRUE(races().empty());
    call(program::Timer{});
    readWords(1000, 1004);
    if (recorder::watch::canStep) {
        ASSERT_EQ(races().size(), 1);
        EXPECT_EQ(program.calls[races()[0].first].stream, two);
    }
}

TEST_F(HostWatching, ThreadsThatReadBesideBusyBytesRaiseNoRace)
{
    allocate(MemoryKind::Pinned, 8192);
    download(0, 100, one);
    upload(100, 8092, two);
    std::vector<std::jthread> threads;
    for (int i = 0; i < 4; ++i)
        threads.emplace_back([this] { readWords(100, 2000); });
    threads.clear();
    EXPECT_TRUE(races().empty());
}

TEST_F(HostWatching, SystemCallsWorkOnGuardedMemory)
{
    allocate(MemoryKind::Pinned, mib);
    download(0, 5000, one);
    const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    watch.beforeSystemCall(views.address + 5000, 5000, true);
    EXPECT_EQ(read(zeros, views.address + 5000, 5000), 5000);
    EXPECT_TRUE(races().empty());
    watch.beforeSystemCall(views.address, 100, true);
    EXPECT_EQ(read(zeros, views.address, 100), 100);
    EXPECT_EQ(races().size(), 1);
    close(zeros);
}

TEST_F(HostWatching, RegisteredMemoryIsWatchedWhereItLies)
{
    std::vector<std::byte> memory(mib);
    host = buffer(MemoryKind::Pageable, mib);
    views.address = memory.data();
    watch.adopt(host, 0, memory.data(), mib);
    call(program::Register{host});
    download(0, mib, one);
    watch.withRegisteredOpen([this] { fill(0, mib); });
    EXPECT_TRUE(races().empty());
    readWords(mib / 2, 4);
    EXPECT_EQ(races().size(), 1);
    watch.release(memory.data());
}

TEST_F(HostWatching, AHostFunctionsTouchesAreItsStreams)
{
    allocate(MemoryKind::Pinned, mib);
    download(0, mib, one);
    call(program::HostFunction{0, watch.runHostFunction([this] { readWords(0, mib); })}, one);
    EXPECT_TRUE(races().empty());
    call(program::SyncDevice{});
    call(program::HostFunction{0, watch.runHostFunction([this] { fill(0, mib); })}, one);
    upload(0, mib, two);
    EXPECT_EQ(races().size(), 1);
}

TEST_F(HostWatching, ManagedPagesThatTheHostTouchesComeBack)
{
    allocate(MemoryKind::Managed, 8 * mib);
    fill(0, 8 * mib);
    launch(one, {{{host, 0, 8 * mib}, true}});
    call(program::SyncStream{}, one);
    readWords(mib, 2 * mib);
    EXPECT_TRUE(races().empty());
    std::map<OpKind, Bytes> moved;
    for (const Operation& operation : simulate(program, builtInProfile("h100")).trace.operations)
        moved[operation.kind] += operation.bytes;
    EXPECT_EQ(moved[OpKind::MigrationUp], 8 * mib);
    EXPECT_EQ(moved[OpKind::MigrationDown], 2 * mib);
}

} // namespace
} // namespace warpline::test
