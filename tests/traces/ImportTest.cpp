#include "engine/analysis/Analysis.h"
#include "engine/analysis/Search.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/reports/JsonReport.h"
#include "tests/engine/Captures.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Import, OtherPeoplesTracesGiveTheKnownFigures)
{
    const std::filesystem::path folder = publicTrace("");
    if (!std::filesystem::exists(folder / "EXPECTED.tsv"))
        GTEST_SKIP() << "The traces are not beside this checkout.";
    const std::string table = readFile(folder / "EXPECTED.tsv", mib);
    const std::vector<std::string_view> lines = split(trimmed(table), '\n');
    const std::vector<std::string_view> fields = split(lines.front(), '\t');
    ASSERT_GT(lines.size(), 20);
    for (const std::string_view line : std::span(lines).subspan(1)) {
        const std::vector<std::string_view> cells = split(line, '\t');
        const auto report =
            nlohmann::json::parse(json::fileReport(*analyzeRun(opened(folder / cells.front())), nullptr, {}));
        for (std::size_t i = 1; i < fields.size(); ++i)
            EXPECT_EQ(report.at(std::string(fields[i])).dump(), cells[i])
                << cells.front() << ' ' << fields[i];
    }
}

TEST(Import, ARangeLimitsTheFiguresToTheWorkThatItIssued)
{
    const ResultPtr whole = capture("depth-pinned.sqlite.gz");
    const Trace& trace = whole->run->trace;
    const ResultPtr pipeline = focused(*whole, focusOnRange(trace, "pipeline", 1));
    EXPECT_EQ(pipeline->analysis.summary.kernels, 8);
    EXPECT_EQ(pipeline->analysis.summary.copies, 24);
    EXPECT_THAT(findingsOfCapture(*pipeline), ElementsAre("link-bound"));
    for (const OpId id : pipeline->analysis.findings.front().operations)
        EXPECT_GE(trace.operations[id].start, pipeline->part->extent.start);

    // The range ends milliseconds before its kernel starts.
    const ResultPtr launch = focused(*whole, focusOnRange(trace, "chunk 7 k", 1));
    EXPECT_EQ(launch->analysis.summary.kernels, 1);
    EXPECT_EQ(launch->analysis.summary.copies, 0);
    EXPECT_EQ(launch->analysis.summary.shareOf(launch->analysis.summary.kernelTime), 1);
    EXPECT_THAT([&] { focusOnRange(trace, "pipe", 1); }, failsWith("\"pipeline\""));
    EXPECT_THAT([&] { focusOnRange(trace, "pipeline", 2); }, failsWith("has 1 range called"));
}

TEST(Import, AWrongRangeNameListsOperatorsWhereThereIsNothingElse)
{
    const RunPtr run = openedBytes(R"({"traceEvents": [
        {"ph": "X", "cat": "cpu_op", "name": "aten::add", "pid": 9, "tid": 9, "ts": 0, "dur": 10},
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 5, "dur": 10}]})");
    EXPECT_THAT([&] { focusOnRange(run->trace, "add", 1); }, failsWith("It has \"aten::add\""));
}

TEST(Import, AnIntervalCutsWhatCrossesItsEnds)
{
    const ResultPtr whole = capture("depth-pinned.sqlite.gz");
    const Nanoseconds first = whole->whole.spanStart;
    const Analysis part = focused(*whole, {{first + millisecond, first + 2 * millisecond}})->analysis;
    EXPECT_EQ(part.summary.copyTime, millisecond);
    EXPECT_NEAR(part.totals[indexOf(Grouping::Copies)].at(0).bytes, 268435456 / 5.078333, 1);
}

TEST(Import, TotalsAndSearchGoByName)
{
    const ResultPtr result = capture("depth-pinned.sqlite.gz");
    const Total& kernel = result->analysis.totals[indexOf(Grouping::Kernels)].at(0);
    EXPECT_EQ(std::tuple(kernel.count, kernel.time, kernel.occupancy), std::tuple(16, 4985533, 1.0));
    const Total& uploads = result->analysis.totals[indexOf(Grouping::Copies)].at(0);
    EXPECT_EQ(std::tuple(uploads.name, uploads.count, uploads.bytes),
              std::tuple("upload, pinned", 35, 1280 * mib));
    EXPECT_EQ(result->analysis.totals[indexOf(Grouping::Calls)].at(0).name, "cudaHostAlloc");
    EXPECT_EQ(search(result->run->trace, "MEMCPYasync").items.size(), 48);
    EXPECT_EQ(search(result->run->trace, "cudaMemcpy", true).items.size(), 3);
    EXPECT_EQ(search(result->run->trace, "download").items.size(), 16);
}

TEST(Import, NsysOdditiesAreReadRightly)
{
    const ResultPtr result = analyzeRun(openedBytes(databaseBytes("odd-nsys.sql")));
    const Trace& trace = result->run->trace;
    const Summary& summary = result->analysis.summary;
    EXPECT_EQ(std::tuple(summary.kernels, summary.copies, summary.devices, summary.streams),
              std::tuple(2, 4, 2, 4));
    EXPECT_EQ(summary.span, 1'085'000);
    EXPECT_EQ(summary.copyKernelOverlap, 10'000) << "The peer copy counts, and migrations do not.";
    EXPECT_EQ(trace.hostCalls.size(), 6) << "A call that is repeated with its backtrace counts once.";
    EXPECT_EQ(result->run->captureFile()->clock, 100'000);
    EXPECT_EQ(result->run->captureFile()->skipped.size(), 2);
    EXPECT_EQ(trace.device(0).name, "First GPU");

    const OpId kernel = findOperation(trace, "scale");
    EXPECT_EQ(result->analysis.waits[kernel], (Wait{CauseKind::Event, findOperation(trace, "HtoD")}));
    EXPECT_EQ(result->analysis.occupancy->occupancy.share(), 0.5);
    const Operation& upload = operationOf(trace, "HtoD");
    EXPECT_EQ(trace.names[trace.hostCalls[upload.hostCall].name], "cudaMemcpyAsync")
        << "Another process has its id too.";
    EXPECT_EQ(trace.streams[upload.stream].priority, -5);

    ASSERT_EQ(trace.ranges.size(), 3);
    EXPECT_EQ(trace.names[trace.ranges[0].domain], "library");
    EXPECT_EQ(trace.ranges[2].end, trace.end());
    ASSERT_EQ(trace.projections.size(), 2);
    EXPECT_EQ(trace.projections[0].time, (Interval{15'000, 905'000}));
}

TEST(Import, RanksThatEachCallTheirGpuZeroStayApart)
{
    const ResultPtr result = analyzeRun(openedBytes(
        databaseBytes("odd-nsys.sql", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 0; CREATE TABLE "
                                      "TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);"
                                      "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 5), (0, 0, 9);")));
    const Trace& trace = result->run->trace;
    EXPECT_EQ(std::tuple(result->whole.devices, result->whole.copyKernelOverlap), std::tuple(2, 10'000));
    EXPECT_EQ(trace.device(operationOf(trace, "scale").gpu).name, "First GPU");
}

TEST(Import, NvprofKeepsEveryNanosecond)
{
    const RunPtr run = openedBytes(databaseBytes("odd-nvprof.sql"));
    const Trace& trace = run->trace;
    const Operation& kernel = operationOf(trace, "saxp");
    EXPECT_EQ(std::tuple(kernel.start, kernel.end), std::tuple(4001, 4004));
    EXPECT_EQ(trace.names[trace.shapes[kernel.shape].kernel], "saxp(float*, int)");
    EXPECT_EQ(trace.names[trace.hostCalls[kernel.hostCall].name], "cuLaunchKernel");
    EXPECT_EQ(operationOf(trace, "HtoD").memory, MemoryKind::Pageable);
    EXPECT_EQ(summarize(trace).copies, 2);
    EXPECT_EQ(trace.projections.at(0).time, (Interval{4001, 4004}));
    EXPECT_EQ(run->captureFile()->skipped.at("operation with no time"), 1);
}

TEST(Import, KinetoKeepsDigitsThatADoubleWouldLose)
{
    const std::string text = R"json({"traceEvents": [
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 1712195495505582.988, "dur": 0.001,
         "args": {"device": 1, "stream": 9, "grid": [4, 2, 1], "block": [64, 1, 1], "Comms Id": 18446744073709551615}},
        {"args": {"bytes": 8}, "dur": 0, "ts": 1712195495505582, "tid": "stream 7", "pid": 1,
         "name": "Memcpy DtoH (Device -> Pageable)", "cat": "Memcpy", "ph": "X"},
        {"ph": "X", "cat": "gpu_user_annotation", "name": "no work", "pid": 1, "tid": 9, "ts": 1712195495505582, "dur": 5}],
        "deviceProperties": [{"id": 1, "name": "MI250", "computeMajor": 9, "computeMinor": 0, "numSms": 104, "warpSize": 64}]})json";
    for (const std::string& bytes :
         {text, "\xEF\xBB\xBF" + text, gzipped(text.substr(0, 99)) + gzipped(text.substr(99))}) {
        const ResultPtr result = analyzeRun(openedBytes(bytes));
        const Trace& trace = result->run->trace;
        ASSERT_EQ(trace.operations.size(), 2);
        EXPECT_EQ(std::tuple(operationOf(trace, "k").start, operationOf(trace, "k").end),
                  std::tuple(988, 989));
        EXPECT_EQ(trace.shapes[operationOf(trace, "k").shape].grid, 8);
        EXPECT_EQ(operationOf(trace, "DtoH").memory, MemoryKind::Pageable);
        EXPECT_EQ(result->whole.devices, 1);
        EXPECT_FALSE(result->analysis.occupancy) << "An AMD GPU is no Hopper.";
    }
}

TEST(Import, ATraceWithNoGpuWorkSaysWhy)
{
    const std::string noWork = "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;"
                               "DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE;";
    const auto noteOf = [](const std::string& bytes) { return openedBytes(bytes)->notes.at(0); };
    EXPECT_EQ(noteOf(databaseBytes("odd-nsys.sql", noWork)),
              "This trace has no GPU work. nsys reported that the CUDA driver is newer than it supports. "
              "Capture with a newer nsys.");
    EXPECT_THAT(noteOf(databaseBytes("odd-nsys.sql", noWork + "DROP TABLE DIAGNOSTIC_EVENT;")),
                HasSubstr("3 calls of a launch function"));
    EXPECT_THAT(noteOf(R"([{"ph":"X","cat":"cpu_op","name":"aten::mm","ts":1,"dur":2}])"),
                HasSubstr("only CPU operators"));
}

TEST(Import, ReadingChangesNothingAndLeavesNothingBeside)
{
    const TemporaryFolder folder;
    // Windows allows no question mark in a name.
    const std::string path = folder.file(isPosix() ? "odd name?#%41.sqlite" : "odd name#%41.sqlite");
    const std::string bytes = databaseBytes("odd-nsys.sql", "PRAGMA journal_mode = WAL;");
    writeFile(path, bytes);
    EXPECT_EQ(opened(path)->trace.operations.size(), 7);
    EXPECT_EQ(readFile(path, mib), bytes);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Import, LoadingShowsProgressAndCanBeCancelled)
{
    const TemporaryFolder folder;
    writeFile(
        folder.file("long"),
        databaseBytes("odd-nsys.sql",
                      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) "
                      "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY SELECT i * 10, i * 10 + 5, 0, 20, 0, 0, 1, 1, "
                      "1, 2, NULL FROM n;"));
    std::stop_source stop;
    std::vector<double> seen;
    const auto watch = [&](const Progress& step) {
        seen.push_back(step.fraction);
        if (step.fraction > 0.5)
            stop.request_stop();
    };
    EXPECT_THAT([&] { openFile(folder.file("long"), stop.get_token(), watch); }, failsWith("Cancelled."));
    EXPECT_THAT(seen, ElementsAre(testing::DoubleNear(0.33, 0.01), testing::DoubleNear(0.66, 0.01)));
}

TEST(Import, KernelNamesShorten)
{
    EXPECT_EQ(shortKernelName(
                  "void at::native::(anonymous namespace)::fill<(int)4, std::array<char *, 1>>(int, T2)"),
              "fill");
    EXPECT_EQ(plainKernelName("void cutlass::Kernel2<a::(anonymous namespace)::gemm, (int)4>(T1::Params)"),
              "Kernel2<gemm, (int)4>");
    EXPECT_EQ(shortKernelName("ampere_sgemm_128x64_nn"), "ampere_sgemm_128x64_nn");
    EXPECT_EQ(shortKernelName("upload, pinned"), "upload, pinned");
}

} // namespace
} // namespace warpline::test
