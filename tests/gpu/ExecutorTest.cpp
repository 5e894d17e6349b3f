#include "engine/analysis/Analysis.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/add/Add.h"
#include "tests/gpu/GpuTest.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The most kernels that ran at one time.
int maxAtOnce(const Trace& trace)
{
    int most = 0;
    for (const Operation& kernel : trace.operations) {
        const Nanoseconds middle = (kernel.start + kernel.end) / 2;
        most = std::max(
            most, static_cast<int>(std::ranges::count_if(trace.operations, [&](const Operation& other) {
                return other.kind == OpKind::Kernel && other.start <= middle && middle < other.end;
            })));
    }
    return most;
}

class EachTimer : public GpuTest, public testing::WithParamInterface<const char*> {};

TEST_P(EachTimer, GivesEveryOperationItsBarInOrder)
{
    for (const char* knobs :
         {"layout=depth-first", "layout=per-engine", "layout=serial memory=pageable size=16MiB", "graph=on",
          "graph=on layout=per-engine", "gpus=0,0", "gpus=0,0 host-threads=per-gpu"}) {
        SCOPED_TRACE(knobs);
        const RunPtr run = measured(fmt::format("timing={} work=2000 repeats=1 {}", GetParam(), knobs));
        const Trace& trace = run->trace;
        EXPECT_FALSE(run->failedVerification());
        EXPECT_EQ(nameOf(run->timing), GetParam());
        ASSERT_EQ(trace.operations.size(), 32U);
        for (int chunk = 0; chunk < 8; ++chunk) {
            Nanoseconds reached = 0;
            for (const char* stage : {"A", "B", "K", "C"}) {
                const Operation& operation =
                    trace.operations[findOperation(trace, stage + std::to_string(chunk))];
                EXPECT_GE(operation.start, reached - 2 * microsecond) << stage << chunk;
                EXPECT_GE(operation.start, trace.hostCalls[operation.hostCall].start);
                reached = operation.end;
            }
        }
    }
}

TEST_P(EachTimer, ShowsOverlapOnlyWhereThereIsSome)
{
    const auto overlap = [&](const char* layout) {
        return summarize(measured(fmt::format("timing={} work=2000 layout={}", GetParam(), layout))->trace)
            .overlapShare();
    };
    EXPECT_LT(overlap("serial"), 0.01);
    EXPECT_GT(std::max(overlap("depth-first"), overlap("breadth-first")), 0.3);
}

INSTANTIATE_TEST_SUITE_P(Gpu, EachTimer, testing::Values("cupti", "events"));

TEST_F(GpuTest, TimingNoneHasATotalAndAnOccupancyButNoBars)
{
    const RunPtr run = measured("timing=none repeats=3");
    EXPECT_EQ(run->repeatTimes.size(), 3U);
    EXPECT_TRUE(run->trace.operations.empty());
    EXPECT_TRUE(mainOccupancy(run->trace).has_value());
}

TEST_F(GpuTest, RefusesWhatDoesNotFitBeforeAllocating)
{
    EXPECT_THAT([&] { measured("size=1TiB layout=per-engine"); },
                ThrowsMessage<Error>(HasSubstr("3 TiB on GPU 0")));
    EXPECT_THAT([&] { measured("size=1TiB chunks=4096"); },
                ThrowsMessage<Error>(HasSubstr("3 TiB on the host")));
    EXPECT_THAT([&] { measured("gpus=63"); }, ThrowsMessage<Error>(HasSubstr("--gpus names GPU 63")));
    EXPECT_FALSE(measured("size=1MiB")->failedVerification());
}

TEST_F(GpuTest, ACancelledRunLeavesTheNextOneWorking)
{
    std::stop_source source;
    const auto cancelInARepeat = [&](const Progress& progress) {
        if (progress.stage.starts_with("Repeat 2"))
            source.request_stop();
    };
    EXPECT_THAT([&] { backend.run({experimentOf("")}, source.get_token(), cancelInARepeat); },
                ThrowsMessage<Error>(HasSubstr("Cancelled")));
    EXPECT_FALSE(measured("work=5")->failedVerification());
}

TEST_F(GpuTest, EveryHazardVerifiesWithEitherDefaultStream)
{
    for (const Choice& hazard : knobs::hazard.choices) {
        for (const char* stream : {"legacy", "per-thread"}) {
            const RunPtr run =
                measured(fmt::format("size=4MiB repeats=2 hazard={} default-stream={}", hazard.name, stream));
            EXPECT_FALSE(run->failedVerification()) << hazard.name;
            EXPECT_THAT(run->notes, testing::IsEmpty()) << hazard.name;
        }
    }
}

TEST_F(GpuTest, OnlyTheLegacyDefaultStreamSerializesKernels)
{
    const std::string chains =
        "workload=spin chunks=1 streams=3 hazard=default-stream repeats=1 default-stream=";
    EXPECT_EQ(maxAtOnce(measured(chains + "legacy")->trace), 1);
    EXPECT_GE(maxAtOnce(measured(chains + "per-thread")->trace), 3);
}

TEST_F(GpuTest, OneConnectionBringsBackTheSingleQueue)
{
    const std::string chains = "workload=spin chunks=3 streams=3 repeats=1 connections=";
    EXPECT_EQ(maxAtOnce(measured(chains + "8")->trace), 3);
    const RunPtr queued = measured(chains + "1");
    EXPECT_FALSE(queued->failedVerification());
    EXPECT_EQ(maxAtOnce(queued->trace), 2);
    EXPECT_EQ(analyze(queued->trace).waits[findOperation(queued->trace, "P")].cause, CauseKind::QueueHead);
    EXPECT_EQ(maxAtOnce(measured(chains + "32")->trace), 3);
}

TEST_F(GpuTest, AColdRunShowsItsSetUp)
{
    const RunPtr run = measured("cold=on size=16MiB");
    std::vector<std::string> steps;
    for (const HostCall& call : run->trace.hostCalls) {
        if (call.role == CallRole::Setup)
            steps.push_back(run->trace.names[call.name]);
    }
    EXPECT_THAT(steps, testing::IsSupersetOf({"create context", "cudaMallocHost A", "cudaMalloc device A"}));
    EXPECT_EQ(std::ranges::count(analyze(run->trace).findings, "cold-start", &Finding::id), 1);
    EXPECT_FALSE(run->failedVerification());
}

TEST_F(GpuTest, BalancingMakesTheKernelsAsLongAsTheCopies)
{
    const Experiment balanced = balanceStages(backend, {experimentOf("layout=serial")}, {}, ignoreProgress);
    const Summary summary = summarize(backend.run({balanced}, {}, ignoreProgress)->trace);
    EXPECT_NEAR(ratio(summary.kernelTime, summary.engines.front().busy), 1, 0.25);
}

} // namespace
} // namespace warpline::test
