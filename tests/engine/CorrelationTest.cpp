#include "engine/analysis/Correlation.h"
#include "engine/base/Files.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/Profiling.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

using testing::HasSubstr;

/// A run on an H100 at the default knobs, and nsys's capture of it.
class Correlating : public testing::Test {
protected:
    RunPtr captureAfter(const std::string& sql) const
    {
        const std::string path = folder.file("capture.sqlite");
        writeFile(path, unzipped(readFile(dataFile("traces/h100-profile.sqlite.gz"), mib)));
        runSql(path, sql);
        return opened(path);
    }

    TemporaryFolder folder;
    RunPtr run = opened(dataFile("sessions/h100-profile.warpline"));
};

TEST_F(Correlating, EveryOperationHasItsTwinAndTheBarsAgree)
{
    const Correlation correlation = correlate(run, *captureAfter(""));
    EXPECT_EQ(std::tuple(correlation.matched(), correlation.unmatched.size(), correlation.onlyInNsys),
              std::tuple(32, 0, 0));
    for (const Twin& twin : correlation.twins) {
        const Operation& own = run->trace.operations[twin.own];
        const Operation& theirs = correlation.aligned->trace.operations[twin.theirs];
        EXPECT_EQ(std::tuple(own.kind, own.bytes), std::tuple(theirs.kind, theirs.bytes));
        EXPECT_THAT(correlation.aligned->trace.streams[theirs.stream].name,
                    testing::StartsWith(run->trace.streams[own.stream].name));
        EXPECT_NEAR(own.start, theirs.start, 100 * microsecond);
    }
    ASSERT_EQ(correlation.errors.size(), 3);
    for (const KindError& error : correlation.errors)
        EXPECT_TRUE(error.relativeError <= 0.1 || error.durationError <= 10 * microsecond)
            << nameOf(error.kind);
}

TEST_F(Correlating, TheJoinIgnoresWhenTheOperationsRan)
{
    // The GPU's records now run backwards in time.
    const Correlation straight = correlate(run, *captureAfter(""));
    const Correlation mirrored = correlate(
        run,
        *captureAfter(
            R"(UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET start = 900000000 - "end", "end" = 900000000 - start;)"));
    ASSERT_EQ(mirrored.twins.size(), 32);
    for (std::size_t i = 0; i < mirrored.twins.size(); ++i) {
        EXPECT_EQ(mirrored.aligned->trace.operations[mirrored.twins[i].theirs].duration(),
                  straight.aligned->trace.operations[straight.twins[i].theirs].duration());
    }
}

TEST_F(Correlating, WhatTheCaptureLacksIsUnmatchedWithTheReason)
{
    const Correlation correlation = correlate(
        run, *captureAfter(
                 "DELETE FROM NVTX_EVENTS WHERE text = 'op 1 B0'; DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL "
                 "WHERE start = (SELECT max(start) FROM CUPTI_ACTIVITY_KIND_KERNEL);"));
    ASSERT_EQ(correlation.unmatched.size(), 2);
    EXPECT_EQ(correlation.unmatched[0].label, "B0");
    EXPECT_THAT(correlation.unmatched[0].reason, HasSubstr("NVTX range"));
    EXPECT_EQ(correlation.unmatched[1].label, "K7");
    EXPECT_EQ(correlation.onlyInNsys, 1);
    EXPECT_THAT([&] { correlate(run, *captureAfter("DELETE FROM NVTX_EVENTS WHERE text LIKE '%traced'")); },
                failsWith("not the repeat"));
}

TEST_F(Correlating, ACaptureByHandHoldsManyRunsAndNoOthers)
{
    const RunPtr capture = opened(dataFile("traces/h100-sweep.sqlite.gz"));
    std::vector<std::pair<std::int64_t, bool>> found;
    for (const SessionRun& entry : openFile(dataFile("sessions/h100-sweep.warpline")).session.runs) {
        const Correlation correlation = correlate(entry.run.load(), *capture);
        found.emplace_back(correlation.matched(), correlation.graph.has_value());
    }
    EXPECT_EQ(found, (decltype(found){{8, false}, {16, false}, {8, true}, {16, true}}));
    EXPECT_THAT([&] { correlate(run, *capture); }, failsWith("a trace of some other run"));
    EXPECT_THAT([&] { correlate(simulated(""), *capture); }, failsWith("was simulated"));
}

TEST_F(Correlating, ARunWithoutBarsTakesThemFromNsys)
{
    warpline::Run bare = *run;
    bare.timing = BarTiming::None;
    bare.trace.operations = {};
    bare.trace.hostCalls = {};
    const RunPtr capture = captureAfter("");
    const RunPtr filled = withBarsFromNsys(correlate(std::make_shared<warpline::Run>(bare), *capture));
    EXPECT_EQ(operationOf(filled->trace, "K3").duration(),
              operationOf(correlate(run, *capture).aligned->trace, "K3").duration());
    EXPECT_TRUE(correlate(filled, *capture).errors.empty()) << "nsys is not compared with itself.";
}

TEST_F(Correlating, ProfilingPassesTheFlagsAndKeepsTheReport)
{
    if (!isPosix())
        GTEST_SKIP() << "The stand-in for nsys is a shell script.";
    const ScopedVariable nsys("WARPLINE_NSYS", makePretendNsys(folder.path()));
    const auto arguments = [&] { return readFile(folder.file("arguments"), mib); };
    const ProfileResult own = profileExperiment(experimentOf("chunks=8"), "/bin/true",
                                                folder.file("100%p.nsys-rep"), {}, ignoreProgress);
    EXPECT_THAT(arguments(),
                testing::AllOf(HasSubstr("--capture-range=cudaProfilerApi\n--capture-range-end=stop\n"),
                               HasSubstr("--cuda-graph-trace=node\n"), HasSubstr("--chunks=8\n")));
    EXPECT_TRUE(std::filesystem::exists(folder.file("100%p.nsys-rep")));
    EXPECT_TRUE(holdsRun(own.capture.run, *own.run));

    profileProgram({"true", {"a b", "$(x)"}}, folder.file("other.nsys-rep"), {}, ignoreProgress);
    EXPECT_THAT(arguments(), testing::AllOf(testing::Not(HasSubstr("capture-range")),
                                            testing::EndsWith("/true\na b\n$(x)\n")));
    EXPECT_THAT([&] { profileProgram({"--help"}, folder.file("r"), {}, ignoreProgress); },
                failsWith("There is no program --help"));
}

TEST_F(Correlating, AReportSaysWhenNsysIsMissingOrTooOld)
{
    if (!isPosix())
        GTEST_SKIP() << "The stand-in for nsys is a shell script.";
    {
        const ScopedVariable nsys("WARPLINE_NSYS", folder.file("absent"));
        EXPECT_THAT([] { openedBytes("NVIDIA Tegra Profiler Report 1."); }, failsWith("This needs nsys"));
    }
    const ScopedVariable nsys("WARPLINE_NSYS", makePretendNsys(folder.path()));
    EXPECT_THAT([] { openedBytes("NVIDIA Tegra Profiler Report 2026@1@1@204-261137176666v0."); },
                failsWith("newer nsys 2026.1, and this machine's nsys 2025.3 is too old"));
    EXPECT_THAT([] { openedBytes("NVIDIA Tegra Profiler Report 1."); },
                failsWith("nsys says: Invalid section table."));
}

} // namespace
} // namespace warpline::test
