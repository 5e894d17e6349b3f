#include "engine/base/Files.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/run/EventRecords.h"
#include "tests/engine/CommandLineTest.h"
#include "tests/traces/Samples.h"

namespace warpline::test {
namespace {

std::tuple<std::int64_t, std::int64_t> kernelsAndCopies(const RunPtr& run)
{
    const Summary summary = summarize(run->trace);
    return {summary.kernels, summary.copies};
}

std::tuple<int, Nanoseconds> fullBuffersIn(const Trace& trace)
{
    int count = 0;
    Nanoseconds time = 0;
    for (const HostRange& range : trace.ranges) {
        if (range.kind == RangeKind::Overhead && trace.names[range.name] == commandBufferFullName) {
            ++count;
            time += range.end - range.start;
        }
    }
    return {count, time};
}

TEST(OtherFormats, NvprofsTableAndItsCsvGiveTheSameOperations)
{
    for (const std::string name : {"made-up-nvprof.txt", "made-up-nvprof.csv"}) {
        const RunPtr run = opened(dataFile("traces/" + name));
        const Trace& trace = run->trace;
        EXPECT_EQ(kernelsAndCopies(run), std::tuple(1, 2)) << name;
        EXPECT_TRUE(run->captureFile()->skipped.empty());
        const Operation& upload = operationOf(trace, "HtoD");
        EXPECT_EQ(std::tuple(upload.end, upload.bytes, upload.memory),
                  std::tuple(1'500'000, 4 * mib, MemoryKind::Pageable));
        const Operation& kernel = operationOf(trace, "saxpy");
        const LaunchShape& shape = trace.shapes[kernel.shape];
        EXPECT_EQ(trace.names[shape.kernel], "saxpy(int, float*)");
        EXPECT_EQ(std::tuple(kernel.start, shape.grid, shape.block.threads, shape.block.shared),
                  std::tuple(1'600'000, 8192, 256, 1536));
        EXPECT_EQ(operationOf(trace, "pages HtoD").bytes, 64 * kib);
    }
}

TEST(OtherFormats, NvprofsSummaryAndNcusDetailsSayWhatToDoInstead)
{
    EXPECT_THAT([] { openedBytes("==7== Profiling result:\n Type  Time(%)  Time  Calls\n"); },
                failsWith("--print-gpu-trace"));
    EXPECT_THAT([] { opened(dataFile("tools/made-up-ncu.txt")); }, failsWith("occupancy --from"));
}

TEST(OtherFormats, TensorFlowsRepeatedTracksCountOnce)
{
    const RunPtr run = opened(dataFile("traces/made-up-tensorflow.json"));
    EXPECT_EQ(kernelsAndCopies(run), std::tuple(1, 1));
    EXPECT_EQ(operationOf(run->trace, "DtoH").gpu, 1);
    EXPECT_EQ(run->trace.ranges.size(), 1);

    const RunPtr second = openedBytes(R"json([
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "/device:GPU:0"}},
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 14, "args": {"name": "Stream #14(Compute)"}},
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 99, "args": {"name": "TensorFlow Ops"}},
        {"ph": "X", "name": "volta_sgemm", "pid": 1, "tid": 14, "ts": 1.5, "dur": 8},
        {"ph": "X", "name": "MemcpyH2D", "pid": 1, "tid": 14, "ts": 10, "dur": 2},
        {"ph": "X", "name": "dense/MatMul", "pid": 1, "tid": 99, "ts": 1.5, "dur": 8}])json");
    EXPECT_EQ(kernelsAndCopies(second), std::tuple(1, 1));
    EXPECT_EQ(operationOf(second->trace, "HtoD").start, 8500);
}

TEST(OtherFormats, NcuGivesTheLaunchInTextAndInCsv)
{
    std::string csv = R"("ID","Kernel Name","CC","Metric Name","Metric Unit","Metric Value")";
    for (const char* metric : {R"("Block Size","","512")", R"("Registers Per Thread","register/thread","40")",
                               R"("Shared Memory Configuration Size","byte","102,400")",
                               R"("Static Shared Memory Per Block","byte/block","33,024")"})
        csv += fmt::format("\n\"0\",\"void tiled<(int)32>(float *)\",\"8.6\",{}", metric);
    const CompiledKernel expected{
        "void tiled<(int)32>(float *)", ComputeCapability{8, 6}, {512, 40, 33'024}, 0, 100 * kib};
    const std::string text = readFile(dataFile("tools/made-up-ncu.txt"), mib);
    for (const std::string& output : {text, text + text, csv})
        EXPECT_THAT(parseToolOutput(output).kernels, testing::ElementsAre(expected));
}

TEST(OtherFormats, AnEmptyRowHidesNoGpu)
{
    for (const char* rows : {"(1, 0, '', 0, 0, 0, 0)", "(-1, 0, NULL, NULL, NULL, NULL, NULL)",
                             "(-1, 0, 'Display adapter', NULL, NULL, NULL, NULL)"}) {
        const RunPtr run = openedBytes(
            databaseBytes("odd-nsys.sql", fmt::format("INSERT INTO TARGET_INFO_GPU VALUES {};", rows)));
        EXPECT_EQ(std::tuple(run->trace.device(0).name, run->trace.device(0).sms),
                  std::tuple("First GPU", 108))
            << rows;
    }
}

TEST(OtherFormats, AFullCommandBufferGoesToTheThreadThatItHeld)
{
    MadeUpCapture capture;
    capture.add({"k", 0, 5, 900});
    capture.slice("cuda_runtime", "cudaLaunchKernel", 10, 500, 2);
    capture.add({"k", 15, 905, 10});
    capture.slice("overhead", "Command Buffer Full", 20, 480, 0);
    capture.slice("overhead", "Activity Buffer Request", 20, 5, 0);
    const RunPtr run = openedBytes(capture.text());
    ASSERT_EQ(run->trace.ranges.size(), 1);
    EXPECT_EQ(fullBuffersIn(run->trace), std::tuple(1, 480 * microsecond));
    EXPECT_EQ(run->trace.threads[run->trace.ranges[0].thread].name, "2");
}

TEST(OtherFormats, ACaptureSaysWhetherItLacksEventRecords)
{
    const auto recordsAfter = [](const std::string& sql) {
        return eventRecordsOf(openedBytes(databaseBytes("odd-nsys.sql", sql))->trace);
    };
    EXPECT_EQ(recordsAfter("").linkedWaits, 1);
    EXPECT_FALSE(recordsAfter("").areLacking);
    EXPECT_TRUE(recordsAfter("DROP TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT;").areLacking);
    EXPECT_FALSE(recordsAfter("DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE nameId IN (6, 7);").areLacking);
}

TEST_F(SharedTraces, OtherToolsFilesAreRead)
{
    EXPECT_EQ(kernelsAndCopies(opened(pathOf("other/tensorflow-timeline.json"))), std::tuple(7, 2));
    EXPECT_EQ(kernelsAndCopies(opened(pathOf("other/nvprof-gpu-trace.txt"))), std::tuple(501, 103));
    const RunPtr rocprof = opened(pathOf("other/rocprof.json"));
    EXPECT_EQ(kernelsAndCopies(rocprof), std::tuple(1, 3));
    EXPECT_EQ(operationOf(rocprof->trace, "vector_add").duration(), 3'431'611);

    const Summary pasted = analyzed("../cases/files/pasted-table.txt")->whole;
    EXPECT_EQ(std::tuple(pasted.kernels, pasted.copies, pasted.span), std::tuple(1, 3, 1'192'760));
}

TEST_F(SharedTraces, OverheadsAndEventRecordsAreRead)
{
    const RunPtr ranks = opened(pathOf("nsys-sqlite/2026.2-h100-2gpu-nvtx.sqlite"));
    EXPECT_EQ(fullBuffersIn(ranks->trace), std::tuple(198, 911'969'806));
    EXPECT_TRUE(eventRecordsOf(ranks->trace).areLacking);
    EXPECT_EQ(eventRecordsOf(opened(pathOf("kineto/2023-a100-alexnet-sync.json.gz"))->trace).linkedWaits, 20);
}

TEST_F(CommandLine, OccupancyTakesTheLaunchFromNcu)
{
    const std::string details = publicTrace("other/ncu-details.txt");
    if (!std::filesystem::exists(details))
        GTEST_SKIP() << "The traces are not beside this checkout.";
    const nlohmann::json kernels = json(fmt::format("occupancy --from '{}'", details))["kernels"];
    EXPECT_EQ(kernels[0]["compute_capability"], "8.0");
    EXPECT_EQ(kernels[0]["block"], 256);
    EXPECT_EQ(kernels[0]["registers"], 38);
    EXPECT_EQ(kernels[0]["blocks_per_sm"], 6);
    EXPECT_EQ(kernels[0]["occupancy"], 0.75);
    EXPECT_EQ(kernels[1]["block"], 128);
}

} // namespace
} // namespace warpline::test
