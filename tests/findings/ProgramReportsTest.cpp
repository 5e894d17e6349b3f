#include "engine/analysis/LineCosts.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/Headline.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/ProgramReport.h"
#include "engine/reports/TextReport.h"
#include "engine/reports/TraceExport.h"
#include "engine/simulator/Simulator.h"
#include "tests/findings/Recorded.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A run of a person's own program that is made by hand, so that it needs no compiler.
class ProgramReports : public testing::Test, protected Recorded {
protected:
    ProgramReports() { execution.files = {{"/home/me/main.cu", ""}}; }

    /// Its one line loads with a stride of 32 floats.
    KernelCounts& addStridedKernel(KernelLimit limit)
    {
        launch({}, {}, millisecond);
        const WarpCounts counts{.warpInstructions = 100,
                                .threadInstructions = 3200,
                                .loads = {10, 320, 40},
                                .stores = {10, 40, 40},
                                .atomics = {}};
        return execution.kernels.emplace_back(
            KernelCounts{"work", {5}, 1, {128, 16}, limit, counts, {{{7}, counts}}});
    }

    ResultPtr analyzed(Source source = Source::Simulated) const
    {
        warpline::Run run{.id = "1",
                          .origin = SourceProgram{{"/home/me/main.cu"}},
                          .program = program,
                          .device = builtInProfile("h100"),
                          .repeatTimes = {0},
                          .execution = std::make_shared<Execution>(execution)};
        if (run.hasProgram()) {
            Simulated simulated = simulate(program, run.device);
            run.trace = std::move(simulated.trace);
            run.repeatTimes = {simulated.total};
        }
        run.trace.source = source;
        return analyzeRun(std::make_shared<const warpline::Run>(std::move(run)));
    }

    std::optional<Finding> finding(std::string_view id) const
    {
        const ResultPtr result = analyzed();
        const auto found = std::ranges::find(result->analysis.findings, id, &Finding::id);
        return found != result->analysis.findings.end() ? std::optional(*found) : std::nullopt;
    }
    std::string report() const { return text::runReport(*analyzed(), nullptr); }
    nlohmann::json parsed() const { return nlohmann::json::parse(json::runReport(*analyzed(), nullptr)); }

    Execution execution;
};

TEST_F(ProgramReports, ARaceNamesItsFilesLinesBufferAndMend)
{
    execution.files.push_back({"/home/me/steps.cuh", ""});
    const program::Range data{buffer(MemoryKind::Device, mib), 0, mib};
    launch(stream(StreamKind::NonBlocking), {{data, true}});
    launch({}, {{data, false}});
    program.locations[StatementId{1}].file = 1;
    const Finding race = finding("data-race").value();
    EXPECT_THAT(race.text, HasSubstr("in stream s1 (line 1 of main.cu) writes b0"));
    EXPECT_THAT(race.text,
                HasSubstr("cudaEventRecord in stream s1 after line 1 of main.cu, and cudaStreamWaitEvent "
                          "for that event in the default stream before line 2 of steps.cuh."));
    EXPECT_THAT(race.text, HasSubstr("cudaStreamNonBlocking"));
    EXPECT_THAT(race.text, HasSubstr("printed results can still be right"));
    EXPECT_EQ(race.locations, (std::vector<SourceLocation>{{2, 0, 1}, {1, 0, 0}}));
}

TEST_F(ProgramReports, WasteIsAFindingOnlyWhereItCostsTime)
{
    KernelCounts& kernel = addStridedKernel(KernelLimit::DeviceMemory);
    EXPECT_THAT(finding("uncoalesced").value().text,
                HasSubstr("at line 7, a warp's load touches 32.0 sectors on average, where 4.0 would do"));
    kernel.limit = KernelLimit::Instructions;
    EXPECT_FALSE(finding("uncoalesced"));
    EXPECT_THAT(report(), HasSubstr("Costly lines\n  work, line 7"));

    kernel.limit = KernelLimit::DeviceMemory;
    add(program::Copy{{buffer(MemoryKind::Device, 4 * gib), 0, 4 * gib},
                      {buffer(MemoryKind::Pinned, 4 * gib), 0, 4 * gib}});
    EXPECT_FALSE(finding("uncoalesced").value().isWarning);
    program.kernels.add({.name = "other", .key = "", .parameters = {}, .registers = 16});
    add(program::Launch{
        .kernel = KernelId{1}, .grid = 1, .block = 32, .arguments = {}, .statedTime = second});
    EXPECT_FALSE(finding("uncoalesced"));
}

TEST_F(ProgramReports, AnAccessOutOfBoundsNamesItsLineThreadAndBlock)
{
    addStridedKernel(KernelLimit::Launch);
    execution.outOfBounds = {{"work", {7}, 24, CallId{}, {3, 0, 0}, {8, 2, 0}, true, 4, "out", 4000, 4000}};
    EXPECT_THAT(
        finding("out-of-bounds").value().text,
        HasSubstr(
            "Line 7, in work, writes 4 bytes at offset 4,000 of out, which has 4,000 bytes. The first to do "
            "so is thread (8, 2, 0) of block 3, in the launch at line 1; there are 24 such accesses."));
    EXPECT_EQ(parsed()["out_of_bounds"][0]["thread"], nlohmann::json({8, 2, 0}));
}

TEST_F(ProgramReports, JsonHasTheOutputTheExitAndTheCounts)
{
    addStridedKernel(KernelLimit::DeviceMemory);
    execution.output = "FAILED\n";
    execution.exitStatus = 3;
    const nlohmann::json object = parsed();
    EXPECT_EQ(object["program_exit"], 3);
    EXPECT_EQ(object["program_output"], "FAILED\n");
    EXPECT_EQ(object["findings"][0]["id"], "bad-ending");
    EXPECT_FALSE(object.contains("knobs"));
    const nlohmann::json& kernel = object["by_kernel"].at(0);
    EXPECT_EQ(kernel["registers"], 16);
    EXPECT_EQ(kernel["load_sectors"], 320);
    EXPECT_EQ(kernel["store_sectors"], 40);
    EXPECT_EQ(kernel["shared_passes"], 0);
    EXPECT_EQ(kernel["time_is_estimate"], true);
    EXPECT_EQ(kernel["lines"][0]["line"], 7);
}

TEST_F(ProgramReports, AProgramThatDoesNotCompileHasAReport)
{
    execution.ending = Ending::CompileError;
    execution.endingMessage = "nvcc found 1 error.";
    execution.diagnostics = {{{3, 0}, false, "unused"}, {{12, 5}, true, "expected a \";\""}};
    EXPECT_THAT(report(), HasSubstr("main.cu:12:5: error: expected a \";\"\n  main.cu:3: warning: unused\n"));
    EXPECT_EQ(finding("bad-ending").value().locations.at(0).line, 12);
    EXPECT_TRUE(parsed()["program_exit"].is_null());
    EXPECT_EQ(parsed()["ending"]["kind"], "compile-error");
    EXPECT_EQ(headlineOf(*analyzed(), analyzed().get()).at(1).caption, "speed-up: nothing to compare");
}

TEST_F(ProgramReports, TheProgramsTextStaysText)
{
    execution.output = "a\tb\x1b[2J\xff\nc";
    EXPECT_THAT(report(), HasSubstr("  a\tb [2J\ufffd\n  c\n"));
    EXPECT_EQ(parsed()["program_output"], "a\tb\x1b[2J\ufffd\nc");
}

TEST_F(ProgramReports, EveryReportOfASampledRunSaysSo)
{
    addStridedKernel(KernelLimit::Launch);
    execution.isSampled = true;
    const ResultPtr result = analyzed();
    const std::string warning(sampledWarning);
    EXPECT_THAT(describeTiming(*result), HasSubstr(warning));
    EXPECT_THAT(report(), HasSubstr("Results and races are unchecked"));
    EXPECT_EQ(parsed()["sampled"], true);

    execution.exitStatus = 1;
    SweepPoint point;
    point.settings = {{"N", "4"}};
    point.result = analyzed();
    EXPECT_FALSE(hasWrongResult(*point.result->run));
    EXPECT_THAT(text::sweepCsv({}, {point}),
                testing::AllOf(HasSubstr(",sampled\r\n"), testing::EndsWith(",true\r\n")));

    const TemporaryFolder folder;
    exportCsv(*result->run, folder.file("a.csv"), {});
    exportChromeTrace(*result->run, folder.file("a.json"), {});
    const std::string csv = readFile(folder.file("a.csv"), mib);
    EXPECT_THAT(csv, HasSubstr(warning));
    EXPECT_THAT(csv, HasSubstr(",main.cu,1\r\n"));
    const std::vector<std::string_view> rows = split(csv, '\n');
    // The warning has a comma of its own.
    EXPECT_EQ(std::ranges::count(rows[1], ','), std::ranges::count(rows[0], ',') + 1);
    EXPECT_EQ(std::ranges::count(rows[2], ','), std::ranges::count(rows[0], ','));
    EXPECT_THAT(readFile(folder.file("a.json"), mib), HasSubstr(warning));
}

TEST_F(ProgramReports, FindingsNameLinesAndSuggestNoKnobs)
{
    const BufferId pinned = buffer(MemoryKind::Pinned, gib);
    add(program::Allocate{pinned});
    add(program::Copy{{buffer(MemoryKind::Device, 64 * mib), 0, 64 * mib},
                      {buffer(MemoryKind::Pageable, 64 * mib), 0, 64 * mib},
                      false});
    launch({}, {}, millisecond);
    add(program::Free{pinned});
    EXPECT_THAT(finding("pageable-memory").value().text,
                testing::EndsWith("from cudaMallocHost. See line 2."));
    EXPECT_FALSE(finding("pinning"));
    EXPECT_THAT(report(), Not(HasSubstr("Try ")));
    EXPECT_THAT(report(), HasSubstr("estimated span"));
}

TEST_F(ProgramReports, AMeasuredRunGetsItsPredictionFromItsProgram)
{
    addStridedKernel(KernelLimit::Launch);
    const ResultPtr result = analyzed(Source::Measured);
    EXPECT_EQ(result->predictedTime, result->run->totalTime());
    EXPECT_EQ(result->predictedSpan, result->whole.span);
    const KernelTable table = kernelTableOf(*result);
    EXPECT_THAT(table.headings, testing::IsSupersetOf({"Measured time", "Estimated time"}));
    EXPECT_EQ(table.rows.at(0).cells.size(), table.headings.size());
}

TEST(LineSamples, BecomeTheLabsPictures)
{
    LineCounts line;
    EXPECT_FALSE(mechanismOf(line, Waste::Uncoalesced));
    line.globalSample = {{0, 128, 256, 384}, 4};
    line.sharedSample = {{0, 1, 128, 257}, 1};
    line.branchSample = {0xFFFF'0000, 0xFFFF};
    EXPECT_THAT(mechanismOf(line, Waste::Uncoalesced).value().text, HasSubstr("4 sectors"));
    EXPECT_EQ(std::get<BankAccess>(mechanismOf(line, Waste::BankConflicts).value().subject).passes, 3);
    const auto passes = std::get<std::vector<PathPass>>(mechanismOf(line, Waste::Divergence).value().subject);
    EXPECT_TRUE(passes.at(0).active[31] && !passes.at(0).active[0] && passes.at(1).active[0]);
}

} // namespace
} // namespace warpline::test
