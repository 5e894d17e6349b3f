#include "engine/program/Races.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "tests/sources/SourceTest.h"

namespace warpline::test {
namespace {

using recorder::Recording;
using testing::ElementsAre;
using testing::HasSubstr;

/// Lists the copies, launches and the like, as "cudaMemcpy d in s".
std::vector<std::string> workOf(const Program& program)
{
    std::vector<std::string> work;
    for (const Call& call : program.calls) {
        if (roleOf(call) == CallRole::Work)
            work.push_back(fmt::format("{} {} in {}", program.functionOf(call), program.labelOf(call),
                                       program.streams[call.stream].name));
    }
    return work;
}

std::vector<std::string> buffersOf(const Program& program)
{
    std::vector<std::string> buffers;
    for (const Buffer& buffer : program.buffers)
        buffers.push_back(fmt::format("{} {} {}", nameOf(buffer.memory), buffer.name, buffer.bytes));
    return buffers;
}

template <class Action>
std::int64_t countOf(const Program& program)
{
    return std::ranges::count_if(
        program.calls, [](const Call& call) { return std::holds_alternative<Action>(call.action); });
}

/// One test runs all the programs in Scenarios.cu, which is compiled once.
class Runtime : public SourceTest {
protected:
    CpuRun run(const std::string& scenario, Nanoseconds budget = 0) const
    {
        const SourceProgram source{.files = {WARPLINE_TEST_DATA "/recorder/Scenarios.cu"},
                                   .arguments = {scenario},
                                   .timeBudget = budget};
        return runOnCpu({.experiment = makeExperiment({{"gpus", "0,1"}}), .source = source}, device, {}, {},
                        ignoreProgress);
    }

    /// For a program that must pass its own checks, and have no race.
    Recording record(const std::string& scenario) const
    {
        SCOPED_TRACE(scenario);
        Recording recording = run(scenario).recording;
        const Execution& execution = recording.execution;
        EXPECT_EQ(execution.exitStatus, 0) << execution.endingMessage << execution.output;
        EXPECT_TRUE(findRaces(recording.program).empty());
        for (const SourceLocation& location : recording.program.locations)
            EXPECT_GT(location.line, 0);
        return recording;
    }

    void checkStreams() const
    {
        const auto [program, execution, notes, traffic] = record("chunks");
        EXPECT_THAT(workOf(program),
                    ElementsAre("cudaMemcpyAsync onGpu in streams 0", "cudaLaunchKernel add in streams 0",
                                "cudaMemcpyAsync host in streams 0", "cudaMemcpyAsync onGpu in streams 1",
                                "cudaLaunchKernel add in streams 1", "cudaMemcpyAsync host in streams 1"));
        for (const Call& call : program.calls) {
            const bool isLaunch = std::holds_alternative<program::Launch>(call.action);
            EXPECT_THAT(lineAt(execution, program.locations[call.statement]),
                        HasSubstr(isLaunch ? "add<<<n / 256" : std::string(program.functionOf(call))));
        }
        ASSERT_EQ(execution.kernels.size(), 1U);
        EXPECT_EQ(execution.kernels[0].launches, 2);
        EXPECT_EQ(execution.kernels[0].total.loads.sectors, 2 * 4096 / 32);

        const Program polled = record("polling").program;
        EXPECT_EQ(countOf<program::QueryEvent>(polled), 8);
        EXPECT_EQ(countOf<program::SyncEvent>(polled), 1);
        record("timedWaits");
        record("reset");
        EXPECT_EQ(record("environment").program.options.connections, 2);
        EXPECT_GE(record("threads").program.threadCount(), 3);
    }

    void checkMemory() const
    {
        EXPECT_THAT(buffersOf(record("pageable").program),
                    ElementsAre("device onGpu 12288", "pageable array 12288", "pageable pinned 4096"));
        EXPECT_THAT(buffersOf(record("symbols").program),
                    testing::UnorderedElementsAre("device step 4", "device total 0 4", "device total 1 4",
                                                  "pageable value 4"));
        const Program managed = record("managed").program;
        EXPECT_THAT(workOf(managed), testing::Contains("cudaMemPrefetchAsync shared in prefetches"));
        EXPECT_THAT(buffersOf(managed), ElementsAre("managed counters 128", "managed shared 4096"));
        EXPECT_EQ(countOf<program::Memset>(record("pitched").program), 2);
        EXPECT_EQ(countOf<program::PeerCopy>(record("peers").program), 1);

        // Memory that is only zeroed takes none of the host's.
        const CpuRun pools = run("pools");
        EXPECT_THAT(buffersOf(pools.recording.program), ElementsAre("device scratch 8589934592"));
        EXPECT_LT(pools.peakMemory, 4 * gib);
    }

    void checkGraphs() const
    {
        const Program captured = record("capture").program;
        EXPECT_EQ(captured.graphSpans().size(), 2U);
        EXPECT_THAT(workOf(captured), ElementsAre("cudaLaunchKernel add in graph steps (trunk)",
                                                  "cudaLaunchKernel add in graph steps (branch)",
                                                  "cudaLaunchKernel add in graph steps (trunk)",
                                                  "cudaLaunchKernel add in graph steps (branch)",
                                                  "cudaMemcpy values in default stream"));
        EXPECT_THAT(workOf(record("nodes").program),
                    ElementsAre("cudaMemsetAsync onGpu in graph", "cudaLaunchKernel add in graph",
                                "cudaMemcpyAsync value in graph"));
    }

    void checkAnswers() const
    {
        const Recording timed = record("clocks");
        const Simulated timeline = simulate(timed.program, device);
        ASSERT_EQ(timeline.trace.ranges.size(), 1U);
        const Nanoseconds range = timeline.trace.ranges[0].end - timeline.trace.ranges[0].start;
        EXPECT_GT(range, 5 * millisecond);
        const std::vector<std::string_view> readings = split(trimmed(timed.execution.output), '\n');
        ASSERT_EQ(readings.size(), 5U);
        for (const std::string_view reading : readings)
            EXPECT_NEAR(parseInteger(reading).value(), range, 20 * microsecond);
        EXPECT_EQ(parseInteger(readings.back()), timeline.readings.at(0).time);

        EXPECT_EQ(run("properties").recording.execution.output,
                  "2 of NVIDIA H200, 9.0, 264 blocks of 1024\n");
        EXPECT_EQ(run("misuse::run").recording.execution.output,
                  readFile(WARPLINE_TEST_DATA "/recorder/misuse.txt", mib));
        const Execution failed = record("printing").execution;
        EXPECT_THAT(lineAt(failed, failed.kernelFailure.value().location), HasSubstr("assert(limit > 0)"));
        const std::string& printed = failed.output;
        EXPECT_THAT(printed, testing::StartsWith("host\nkernel\nkernel\n"));
        EXPECT_THAT(printed, HasSubstr("thread: [0,0,0] Assertion"));
        EXPECT_THAT(printed, HasSubstr("thread: [1,0,0] Assertion"));
        EXPECT_THAT(printed, testing::EndsWith("cudaErrorAssert\n"));
    }

    void checkBudget() const
    {
        // The first launch spends the budget, and stands for the others.
        const Execution execution = run("repeats", 1).recording.execution;
        EXPECT_TRUE(execution.isSampled);
        EXPECT_EQ(execution.output, "1\n");
        ASSERT_EQ(execution.kernels.size(), 1U);
        EXPECT_EQ(execution.kernels[0].total.stores.sectors, 5 * 4);
    }

    void checkEnding(const std::string& scenario, Ending ending, const char* message, const char* line) const
    {
        const Execution execution = run(scenario).recording.execution;
        EXPECT_EQ(execution.ending, ending) << scenario;
        EXPECT_THAT(execution.endingMessage, HasSubstr(message));
        EXPECT_THAT(lineAt(execution, execution.endingLocation), HasSubstr(line));
    }

    void checkFaults() const
    {
        const auto [program, execution, notes, traffic] = record("overrun");
        ASSERT_EQ(execution.outOfBounds.size(), 2U);
        EXPECT_TRUE(execution.outOfBounds[1].writes);
        const OutOfBounds& access = execution.outOfBounds[0];
        EXPECT_EQ(access.buffer, "onGpu");
        EXPECT_EQ(access.offset, 4096);
        EXPECT_THAT(lineAt(execution, program.locations[program.calls[access.launch].statement]),
                    HasSubstr("onGpu + 1"));

        const Recording exited = run("exiting").recording;
        EXPECT_EQ(exited.execution.exitStatus, 3);
        EXPECT_EQ(exited.execution.output, "0\n");
        EXPECT_EQ(countOf<program::SyncDevice>(exited.program), 1);

        checkEnding("devicePointer", Ending::Crashed, "pointer to device memory", "onGpu[1] = 1");
        checkEnding("library", Ending::Unsupported, "cublasCreate (cuBLAS)", "cublasCreate_v2(&handle)");
        checkEnding("texture", Ending::Unsupported, "real or remote GPU", "cudaDestroyTextureObject");
    }

    DeviceProfile device = builtInProfile("h200");
};

TEST_F(Runtime, RunsAndRecordsEachScenario)
{
    checkStreams();
    checkMemory();
    checkGraphs();
    checkAnswers();
    checkBudget();
    checkFaults();
}

// It takes too long for every run of the tests.
TEST_F(Runtime, DISABLED_EndsPastTheLimitOfCalls)
{
    checkEnding("endless", Ending::Unsupported, "at most 1,100,000 CUDA calls", "cudaDeviceSynchronize");
}

} // namespace
} // namespace warpline::test
