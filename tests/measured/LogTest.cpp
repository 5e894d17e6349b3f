// Runs that are made of recorded logs alone.

#include "engine/analysis/Result.h"
#include "engine/process/Messages.h"
#include "tests/measured/Logs.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::Not;

/// As for a program that the CPU refuses.
Run runOfLog(std::string_view log, const SourceProgram& source = {{"/a.cu"}})
{
    recorder::Recording refused;
    refused.execution.ending = Ending::Unsupported;
    refused.execution.endingMessage = "It calls cublasSgemm. Run it on a real GPU.";
    return measured::joinRuns(source, {{.output = "real"}, measured::parseActivityLog(log)}, refused,
                              builtInProfile("h200"));
}

TEST(MeasuredLog, BarsKeepTheirMeasuredTimesStreamsAndCalls)
{
    const warpline::Run run = runOfLog(recordedLog("pipeline"));
    const Trace& trace = run.trace;
    EXPECT_EQ(trace.source, Source::Measured);
    ASSERT_THAT(kindsIn(trace), testing::ElementsAreArray(pipelineKinds));
    EXPECT_EQ(summarize(trace).span, 2'144'319);

    const Operation& upload = trace.operations[OpId{1}];
    EXPECT_EQ(upload.duration(), 10'272);
    EXPECT_EQ(upload.bytes, 128 * kib);
    EXPECT_EQ(upload.memory, MemoryKind::Pinned);
    EXPECT_EQ(trace.names[trace.hostCalls[upload.hostCall].name], "cudaMemcpyAsync");
    const Operation& kernel = trace.operations[OpId{2}];
    EXPECT_EQ(trace.labelOf(kernel), "scale");
    EXPECT_EQ(trace.shapes[kernel.shape].grid, 128);
    EXPECT_EQ(trace.shapes[kernel.shape].block.registersPerThread, 16);

    std::vector<StreamKind> streams;
    for (const Stream& stream : trace.streams)
        streams.push_back(stream.kind);
    EXPECT_THAT(streams,
                ElementsAre(StreamKind::LegacyDefault, StreamKind::Blocking, StreamKind::NonBlocking));
}

TEST(MeasuredLog, TheStartOfCudaAndTheHostsTimeAroundTheWorkAreLeftOut)
{
    const warpline::Run run = runOfLog("context 1000000\n"
                                       "runtime 10 1000500 1 1 0 cudaMalloc_v3020\n"
                                       "runtime 5000000 5000100 1 2 0 cudaMemset_v3020\n"
                                       "memset 5000200 5000300 0 7 2 0 64\n"
                                       "runtime 6000300 6000400 1 3 0 cudaMemset_v3020\n"
                                       "memset 6000500 6000600 0 7 3 0 64\n"
                                       "runtime 9000000 9000050 1 4 0 cudaFree_v3020\n");
    ASSERT_EQ(run.trace.operations.size(), 2U);
    EXPECT_EQ(run.trace.operations[OpId{0}].start, 700);
    EXPECT_EQ(run.trace.operations[OpId{1}].start, 1'001'000);
    EXPECT_EQ(run.totalTime(), 1'001'150);
    EXPECT_THAT(run, hasNote("the GPU waited 1.00 ms for the host's own computing"));
}

TEST(MeasuredLog, ALibrarysKernelsStandAloneAndANoteSaysWhy)
{
    const warpline::Run run = runOfLog(recordedLog("blas"));
    EXPECT_THAT(kindsIn(run.trace),
                ElementsAre(OpKind::Upload, OpKind::Kernel, OpKind::Kernel, OpKind::Download));
    EXPECT_FALSE(run.hasProgram());
    EXPECT_EQ(run.execution->ending, Ending::Exited);
    EXPECT_EQ(run.execution->output, "real");
    EXPECT_THAT(run, hasNote("the CPU could not follow the program. It calls cublasSgemm."));
    EXPECT_THAT(run, Not(hasNote("Run it on a real GPU")));
}

TEST(MeasuredLog, AccessesOutsideABufferAreKeptUnlessTheCpuSampled)
{
    for (const bool isSampled : {false, true}) {
        recorder::Recording onCpu;
        onCpu.execution.outOfBounds = {{.kernel = "scale", .count = 1}};
        onCpu.execution.isSampled = isSampled;
        const warpline::Run run =
            measured::joinRuns({{"/a.cu"}}, {{}, measured::parseActivityLog(recordedLog("pipeline"))}, onCpu,
                               builtInProfile("h200"));
        EXPECT_EQ(run.execution->outOfBounds.empty(), isSampled);
    }
}

TEST(MeasuredLog, NotesSayWhatIsMissing)
{
    EXPECT_THAT(runOfLog(recordedLog("crash")), Not(hasNote("bars may be missing")));
    EXPECT_THAT(runOfLog(recordedLog("pipeline")), hasNote("first time held the host for 229 µs"));
    EXPECT_THAT(runOfLog(recordedLog("vanish")), hasNote("bars may be missing"));
    EXPECT_THAT(runOfLog(recordedLog("copies")), hasNote("failed was cudaLaunchKernel, with error 1."));
    EXPECT_THAT(runOfLog(recordedLog("copies")), hasNote("Host functions have no bars"));
    EXPECT_THAT(runOfLog("start\nkernel 0 0 0 7 2 0 1 1 1 1 1 1 16 0 _Z4spinv\nend\n"),
                hasNote("the kernel spin had not finished"));
    EXPECT_THAT(runOfLog("start\nfull\nend\n"), hasNote("only the first part of its run"));
    EXPECT_THAT(runOfLog("start\nerror CUPTI_ERROR_NOT_SUPPORTED\n"), hasNote("CUPTI_ERROR_NOT_SUPPORTED"));
}

TEST(MeasuredLog, AKernelInThePipelineKeepsOnlyTheProfiledRange)
{
    const warpline::Run run = runOfLog("runtime 10 20 1 1 0 cudaMemset_v3020\n"
                                       "memset 20 30 0 7 1 0 1\n"
                                       "runtime 40 50 1 2 0 cudaProfilerStart_v4000\n"
                                       "runtime 60 70 1 3 0 cudaMemset_v3020\n"
                                       "memset 70 80 0 7 3 0 2\n"
                                       "runtime 90 95 1 4 0 cudaProfilerStop_v4000\n"
                                       "runtime 96 97 1 5 0 cudaMemset_v3020\n"
                                       "memset 98 99 0 7 5 0 3\n",
                                       {.files = {"/a.cu"}, .pipeline = {{"chunks", "2"}}});
    ASSERT_EQ(run.trace.operations.size(), 1U);
    EXPECT_EQ(run.trace.operations[OpId{0}].bytes, 2);
    EXPECT_EQ(run.trace.hostCalls.size(), 1U);
}

TEST(MeasuredLog, ADamagedLineIsLeftOut)
{
    const std::string good = "memset 20 30 0 7 1 0 64\n";
    for (const char* bad : {"memset 40 50 0 7 2 0\n", "memset 40 x 0 7 2 0 64\n", "memset 40 50 0 7 2 0 -1\n",
                            "kernel 40 50 0 7 2 0 0 1 1 1 1 1 16 0 k\n", "stream 7 9 0\n", "\n", "what 1\n",
                            "memset 40 50 0 7 2 0 6"})
        EXPECT_EQ(runOfLog(good + bad).trace.operations.size(), 1U) << bad;
}

TEST(MeasuredLog, EachRunCanBeAnalyzedAndSent)
{
    for (const char* scenario : {"pipeline", "graph", "copies", "threads", "crash", "vanish", "blas"}) {
        const auto run = std::make_shared<const warpline::Run>(runOfLog(recordedLog(scenario)));
        const RunPtr sent = std::get<RunPtr>(messages::decode(messages::encode(run)));
        EXPECT_EQ(kindsIn(sent->trace), kindsIn(run->trace)) << scenario;
        EXPECT_EQ(analyzeRun(sent)->whole.span, summarize(run->trace).span) << scenario;
    }
}

} // namespace
} // namespace warpline::test
