#include "engine/analysis/Analysis.h"
#include "engine/program/Schedule.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/AddKernels.h"
#include "engine/workloads/spin/SpinKernel.h"
#include "tests/engine/Expect.h"
#include "tests/support/Tables.h"

namespace warpline::test {
namespace {

/// Writes a Program call by call, for the simulated H200.
class StreamRules : public testing::Test {
protected:
    StreamId stream(StreamKind kind = StreamKind::Blocking, int priority = 0)
    {
        return program.streams.add({"stream", kind, priority});
    }
    program::Range buffer(MemoryKind memory, Bytes bytes = 4 * mib)
    {
        return {program.buffers.add({"buffer", memory, bytes}), 0, bytes};
    }

    void call(program::Action action, StreamId in, const std::string& label = "")
    {
        program.calls.add({std::move(action), in, program.labels.add(label)});
    }
    KernelId kernel(const KernelDefinition& definition)
    {
        Kernel row{.name = std::string(definition.name),
                   .key = std::string(definition.name),
                   .registers = definition.nominalRegisters};
        for (const Parameter& parameter : definition.parameters)
            row.parameters.push_back(parameter.type);
        return program.kernels.add(row);
    }
    void spin(const std::string& label, StreamId in, Nanoseconds time = 20 * millisecond)
    {
        call(program::Launch{kernel(spinKernel()), 1, 32, {buffer(MemoryKind::Device), 0, time}}, in, label);
    }
    /// Ten and a half waves of arithmetic.
    void fillGpu(const std::string& label, StreamId in)
    {
        constexpr std::int64_t blocks = 132 * 8 * 21 / 2;
        const program::Range array = buffer(MemoryKind::Device, blocks * 1024);
        call(
            program::Launch{
                kernel(plainAddKernel()), blocks, 256, {array, array, array, blocks * 256, 10'000}},
            in, label);
    }
    void upload(const std::string& label, StreamId in, MemoryKind from)
    {
        call(program::Copy{buffer(MemoryKind::Device), buffer(from)}, in, label);
    }

    void run()
    {
        call(program::SyncDevice{}, legacy);
        addCosts(program, definitionsOf(program));
        result = simulate(program, builtInProfile("h200"));
    }
    const Operation& op(std::string_view label) const { return operationOf(result.trace, label); }
    Nanoseconds hostTime(std::size_t index) const
    {
        return result.trace.hostCalls[idAt<HostCallId>(index)].duration();
    }

    Program program;
    StreamId legacy = stream(StreamKind::LegacyDefault);
    StreamId first = stream();
    StreamId other = stream();
    StreamId third = stream();
    Simulated result;
};

class HazardTable : public StreamRules, public testing::WithParamInterface<int> {};

TEST_P(HazardTable, MatchesTheH200)
{
    using enum MemoryKind;
    const std::map<std::string, std::function<void()>> between{
        {"nothing", [&] { call(program::Query{}, third); }},
        {"cudaMalloc", [&] { call(program::Allocate{buffer(Device).buffer}, legacy); }},
        {"cudaFree", [&] { call(program::Free{buffer(Device).buffer}, legacy); }},
        {"cudaMallocHost", [&] { call(program::Allocate{buffer(Pinned).buffer}, legacy); }},
        {"cudaFreeHost", [&] { call(program::Free{buffer(Pinned).buffer}, legacy); }},
        {"cudaMemset",
         [&] {
             call(program::Memset{buffer(Device), false}, legacy);
         }},
        {"cudaMemsetAsync third stream", [&] { call(program::Memset{buffer(Device)}, third); }},
        {"cudaMemcpy D2D",
         [&] {
             call(program::Copy{buffer(Device), buffer(Device), false}, legacy);
         }},
        {"cudaMemcpyAsync D2D third stream",
         [&] {
             call(program::Copy{buffer(Device), buffer(Device)}, third);
         }},
        {"cudaMemcpy H2D pinned",
         [&] {
             call(program::Copy{buffer(Device), buffer(Pinned), false}, legacy);
         }},
        {"cudaMemcpyAsync H2D pageable third stream", [&] { upload("", third, Pageable); }},
        {"cudaMemcpyAsync D2H pageable first stream",
         [&] {
             call(program::Copy{buffer(Pageable), buffer(Device)}, first);
         }},
        {"kernel in the legacy default stream", [&] { spin("", legacy, 0); }},
        {"kernel in the per-thread default stream",
         [&] { spin("", stream(StreamKind::PerThreadDefault), 0); }},
    };
    const std::vector<TableRow> rows = readTable("h200/hazards.csv");
    ASSERT_EQ(rows.size(), between.size());
    const TableRow& row = rows[GetParam()];
    SCOPED_TRACE(row.text("between_two_20ms_kernels"));
    spin("A", first);
    between.at(row.text("between_two_20ms_kernels"))();
    spin("B", other);
    run();
    EXPECT_NEAR(inMilliseconds(result.total), row.number("total_ms"), 0.1 * row.number("total_ms"));
    EXPECT_EQ(hostTime(1) > 10 * millisecond, row.number("host_blocked_ms") > 10);
}

INSTANTIATE_TEST_SUITE_P(Row, HazardTable, testing::Range(0, 14));

TEST_F(StreamRules, ThreePinnedUploadsRunOneAfterAnother)
{
    upload("A", first, MemoryKind::Pinned);
    upload("B", other, MemoryKind::Pinned);
    upload("C", third, MemoryKind::Pinned);
    run();
    EXPECT_GE(op("B").start, op("A").end);
    EXPECT_GE(op("C").start, op("B").end);
    EXPECT_EQ(op("C").cause, CauseKind::Engine);
}

TEST_F(StreamRules, TheLegacyStreamOrdersTheDeviceButNotTheHost)
{
    spin("A", first);
    spin("B", legacy);
    spin("C", other);
    spin("N", stream(StreamKind::NonBlocking));
    run();
    EXPECT_GE(op("B").start, op("A").end);
    EXPECT_GE(op("C").start, op("B").end);
    EXPECT_EQ(op("C").cause, CauseKind::DefaultStream);
    EXPECT_LT(op("N").start, op("A").end);
    EXPECT_LT(hostTime(0) + hostTime(1) + hostTime(2), 100 * microsecond);
}

TEST_F(StreamRules, PageableCopiesBlockTheHostAndHardlyOverlap)
{
    const RunPtr run = simulated("memory=pageable work=2000");
    EXPECT_LT(summarize(run->trace).overlapShare(), 0.05);
    const Operation& copy = operationOf(run->trace, "A3");
    EXPECT_GT(run->trace.hostCalls[copy.hostCall].duration(), copy.duration() * 9 / 10);
    EXPECT_GE(run->trace.ranges.size(), 24U);
}

TEST_F(StreamRules, KernelsThatFillTheGpuOverlapOnlyInTheTail)
{
    fillGpu("A", first);
    fillGpu("B", other);
    run();
    EXPECT_LT(op("B").start, op("A").end);
    EXPECT_GT(op("B").start, op("A").start + op("A").duration() * 85 / 100);
    EXPECT_EQ(op("B").cause, CauseKind::SmResources);
}

TEST_F(StreamRules, AHigherPriorityGetsInAtTheNextWave)
{
    fillGpu("low", first);
    fillGpu("high", stream(StreamKind::Blocking, -1));
    run();
    EXPECT_LT(op("high").start, op("low").start + op("high").duration() / 5);
    EXPECT_LT(op("high").end, op("low").end);
    EXPECT_NEAR(ratio(op("low").duration(), op("high").duration()), 2, 0.15);
}

TEST_F(StreamRules, AnEventJoinsTwoStreamsAtItsRecord)
{
    const EventId event = program.events.add(0);
    spin("A", first);
    call(program::Record{event}, first);
    spin("later", first);
    call(program::Wait{event}, other);
    spin("B", other);
    run();
    EXPECT_GE(op("B").start, op("A").end);
    EXPECT_LT(op("B").start, op("later").end);
    EXPECT_EQ(op("B").cause, CauseKind::Event);
    EXPECT_EQ(op("B").blocker, findOperation(result.trace, "A"));
}

TEST_F(StreamRules, AnEventIsReadyOnlyAfterSynchronizingOnIt)
{
    const EventId event = program.events.add(0);
    spin("A", first);
    call(program::Record{event}, first);
    spin("later", first);
    call(program::SyncEvent{event}, legacy);
    call(program::SyncStream{}, first);
    run();
    const auto returned = [&](int index) { return result.trace.hostCalls[idAt<HostCallId>(index)].end; };
    EXPECT_LT(returned(1), op("A").end);
    EXPECT_GE(returned(3), op("A").end);
    EXPECT_LT(returned(3), op("later").end);
    EXPECT_GE(returned(4), op("later").end);
}

TEST_F(StreamRules, AKernelsFirstLaunchStallsOtherStreamsUnlessItWasWarmedUp)
{
    spin("A", first);
    fillGpu("new", other);
    spin("B", third);
    run();
    EXPECT_LT(op("B").start, op("A").end);
    program.options.cold = true;
    run();
    EXPECT_GE(op("new").start, op("A").end);
    EXPECT_GE(op("B").start, op("A").end);
}

TEST(ManagedMemory, WithoutConcurrentAccessThereIsNoPrefetchAndTheHostWaits)
{
    const RunPtr run = simulated("memory=managed-prefetch", "gtx780");
    std::vector<std::string_view> functions;
    for (const Call& call : run->program.calls)
        functions.push_back(run->program.functionOf(call));
    EXPECT_THAT(functions, testing::Not(testing::Contains("cudaMemPrefetchAsync")));
    EXPECT_THAT(std::vector(functions.end() - 2, functions.end()),
                testing::ElementsAre("cudaDeviceSynchronize", "host reads the result"));
}

TEST(ManagedMemory, EachPageMovesOnceAndPrefetchingIsFaster)
{
    const auto moved = [](const RunPtr& run, OpKind kind) {
        Bytes bytes = 0;
        for (const Operation& operation : run->trace.operations)
            bytes += operation.kind == kind ? operation.bytes : 0;
        return bytes;
    };
    const RunPtr faulting = simulated("memory=managed");
    const RunPtr prefetching = simulated("memory=managed-prefetch");
    for (const RunPtr& run : {faulting, prefetching, simulated("memory=managed", "gtx780")}) {
        EXPECT_EQ(moved(run, OpKind::MigrationUp), 384 * mib);
        EXPECT_EQ(moved(run, OpKind::MigrationDown), 128 * mib);
    }
    EXPECT_GT(faulting->totalTime(), 5 * prefetching->totalTime());
    EXPECT_EQ(moved(simulated("memory=managed", "orin"), OpKind::MigrationUp), 0);
}

} // namespace
} // namespace warpline::test
