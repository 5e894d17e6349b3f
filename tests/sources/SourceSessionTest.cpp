#include "engine/files/session/SessionFile.h"
#include "tests/sources/SourceTest.h"
#include "tests/support/SourceRuns.h"

namespace warpline::test {
namespace {

class SourceSessions : public FolderTest {
protected:
    StoredRun savedAndOpened(warpline::Run run) const
    {
        saveSession({{{std::make_shared<const warpline::Run>(std::move(run))}}}, folder.file("a.warpline"));
        return openFile(folder.file("a.warpline")).session.runs.at(0).run;
    }
};

TEST_F(SourceSessions, HoldTheSourcesAndAllThatTheRunGave)
{
    const StoredRun stored = savedAndOpened(madeUpSourceRun());
    EXPECT_EQ(stored.outline().execution->exitStatus, 139);
    EXPECT_TRUE(stored.outline().execution->files.empty());

    const RunPtr run = stored.load();
    EXPECT_EQ(*run->sourceProgram(), *madeUpSourceRun().sourceProgram());
    EXPECT_EQ(run->execution->files.at(0).text, madeUpExecution().files[0].text);
    EXPECT_EQ(run->execution->output, "one\n\ttwo \n");
    EXPECT_EQ(run->execution->kernels.at(0).lines.at(0).branchSample.at(1), 0xFFFF0000);
    EXPECT_EQ(run->execution->outOfBounds.at(0).offset, -4);
    EXPECT_EQ(run->program.locations.begin()->file, 1);
    EXPECT_TRUE(run->program.options.isRecorded);
    const CallId launch = watchedLaunches(run->program).at(0);
    EXPECT_TRUE(std::get<program::Launch>(run->program.calls[launch].action).touches.at(0).isAtomic);
}

TEST_F(SourceSessions, TheirTextCannotSteerATerminal)
{
    Execution execution = madeUpExecution();
    execution.output = "a\x1b]0;title\a\r\nb";
    execution.kernels[0].name = "two\nlines";
    const RunPtr run = savedAndOpened(madeUpSourceRun(execution)).load();
    EXPECT_EQ(run->execution->output, "a]0;title \nb");
    EXPECT_EQ(run->execution->kernels.at(0).name, "two lines");
}

TEST_F(SourceSessions, AnImpossibleResultIsRefused)
{
    const std::vector<std::pair<std::string, std::function<void(Execution&)>>> faults{
        {"source location", [](Execution& it) { it.files.pop_back(); }},
        {"source location", [](Execution& it) { it.diagnostics[0].location.file = -1; }},
        {"ending", [](Execution& it) { it.ending = Ending{200}; }},
        {"count", [](Execution& it) { it.kernels[0].total.loads.sectors = -1; }},
        {"count", [](Execution& it) { it.kernels[0].lines[0].counts.branches = std::int64_t{1} << 62; }},
        {"access", [](Execution& it) { it.kernels[0].lines[0].globalSample.addresses.resize(33); }},
        {"kernel", [](Execution& it) { it.kernels[0].limit = KernelLimit{99}; }},
        {"access outside", [](Execution& it) { it.outOfBounds[0].launch = CallId{1'000'000}; }},
    };
    for (const auto& fault : faults) {
        Execution execution = madeUpExecution();
        fault.second(execution);
        EXPECT_THAT([&] { savedAndOpened(madeUpSourceRun(execution)).load(); },
                    failsWith("impossible " + fault.first));
    }
    warpline::Run withoutResult = madeUpSourceRun();
    withoutResult.execution = nullptr;
    EXPECT_THAT([&] { savedAndOpened(withoutResult); }, failsWith("contradict"));
}

} // namespace
} // namespace warpline::test
