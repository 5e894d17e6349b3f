#include "tests/causes/MadeUpCapture.h"

// The conclusions that a performance engineer would draw from other people's captures.
namespace warpline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class RealCaptures : public testing::Test {
protected:
    void SetUp() override
    {
        if (!std::filesystem::exists(pathOf("")))
            GTEST_SKIP() << "The traces are not beside this checkout.";
    }

    static std::string pathOf(const std::string& name) { return publicTrace(name); }

    /// Also checks what must hold of every capture.
    static ResultPtr analyzed(const std::string& name)
    {
        const ResultPtr result = analyzeRun(opened(pathOf(name)));
        const Analysis& analysis = result->analysis;
        EXPECT_EQ(analysis.breakdown.total(), analysis.summary.span);
        EXPECT_EQ(analysis.criticalPath.work.total(), analysis.summary.span);
        Nanoseconds previous = analysis.summary.span;
        for (const Finding& finding : analysis.findings) {
            EXPECT_TRUE(!finding.isWarning || finding.gain.value().share() >= minWarningGain) << finding.id;
            if (finding.gain) {
                EXPECT_LE(finding.gain->time, previous) << finding.id;
                previous = finding.gain->time;
            }
        }
        return result;
    }

    static bool warnsOf(const ResultPtr& result, std::string_view id)
    {
        const std::optional<Finding> finding = findingIn(result, id);
        return finding && finding->isWarning;
    }
};

TEST_F(RealCaptures, EagerPyTorchIsLaunchBoundAndItsGraphIsNot)
{
    const Finding first = analyzed("kineto/2026-rtx5080-eager.json.gz")->analysis.findings.at(0);
    EXPECT_EQ(first.id, "launch-bound");
    EXPECT_TRUE(first.isWarning);
    EXPECT_THAT(changesOf(first), ElementsAre("graph"));
    const ResultPtr graphs = analyzed("kineto/2026-rtx5080-graphs.json");
    EXPECT_EQ(graphs->analysis.findings.at(0).id, "kernel-bound");
    EXPECT_FALSE(findingIn(graphs, "launch-bound"));
    EXPECT_FALSE(findingIn(graphs, "low-occupancy")) << "CUTLASS keeps its occupancy low on purpose.";
}

TEST_F(RealCaptures, NcclIsCommunicationAndNotASmallGrid)
{
    const ResultPtr result = analyzed("kineto/v100-nccl-exposed.json.gz");
    EXPECT_THAT(result->analysis.breakdown.times, ElementsAre(548'148 * microsecond, 73'298 * microsecond,
                                                              96'497 * microsecond, 27'296 * microsecond));
    EXPECT_EQ(result->analysis.findings.at(0).id, "exposed-communication");
    EXPECT_FALSE(findingIn(result, "small-grid"));
}

TEST_F(RealCaptures, KernelsThatFaultAreNotToldToChunkTheirCopies)
{
    const ResultPtr result = analyzed("nsys-sqlite/2025.5-rtx3090-unified.sqlite");
    const Finding& first = result->analysis.findings.at(0);
    EXPECT_EQ(first.id, "page-faults");
    EXPECT_THAT(first.text, HasSubstr("The 31 kernels with a migration hold 97% of the kernel time."));
    EXPECT_FALSE(findingIn(result, "default-stream"));
}

TEST_F(RealCaptures, PrefetchesDoNotHideThatThePathIsTheHosts)
{
    const CriticalPath path = analyzed("nsys-sqlite/2023.2-t4-unified.sqlite")->analysis.criticalPath;
    EXPECT_NEAR(path.shareOf(CauseKind::Host), 0.89, 0.03);
    EXPECT_LT(path.shareOf(CauseKind::Unknown), 0.02);
}

TEST_F(RealCaptures, OneCopyEngineCallsForBreadthFirstOrder)
{
    const ResultPtr result = analyzed("nsys-sqlite/2026.1-rtx4060ti-4streams-a.sqlite");
    const Finding order = findingIn(result, "issue-order").value();
    EXPECT_THAT(order.text, AllOf(HasSubstr("one copy engine"), HasSubstr("breadth-first")));
    EXPECT_FALSE(order.isWarning) << "The kernels that it would hide take under 1% of the time.";
}

TEST_F(RealCaptures, IdleTimeIsPutDownToTheRangesThatHoldIt)
{
    const ResultPtr result = analyzed("nsys-sqlite/2025.3-t4-cupy-nvtx.sqlite");
    EXPECT_THAT(findingIn(result, "idle-gpu").value().text,
                AllOf(HasSubstr("(659 ms)"), HasSubstr("644 ms lie in the 44 “IO N” ranges")));
    EXPECT_THAT(findingIn(result, "pageable-memory").value().text,
                HasSubstr("spends 1.03 s in pageable copies"));
}

TEST_F(RealCaptures, UploadsThatFillTheLinkComeBeforeTheirOneStream)
{
    const ResultPtr result = analyzed("nsys-sqlite/2026.2-h100-2gpu-nvtx.sqlite");
    const Finding& first = result->analysis.findings.at(0);
    EXPECT_EQ(first.id, "link-bound");
    EXPECT_THAT(first.text, HasSubstr("23.73 GiB"));
    EXPECT_FALSE(warnsOf(result, "one-stream"));
    EXPECT_THAT(findingIn(result, "launch-queue").value().text,
                HasSubstr("198 “Command Buffer Full” records, which take 912 ms"));
}

TEST_F(RealCaptures, AnItemInEachStepComesBeforeTheDefaultStream)
{
    const ResultPtr whole = analyzed("pairs/h100-torch-sync-before.json.gz");
    for (const ResultPtr& result : {whole, focused(*whole, focusOnRange(whole->run->trace, "work", 2))}) {
        const Finding& first = result->analysis.findings.at(0);
        EXPECT_THAT(first.text, HasSubstr(".item()"));
        EXPECT_THAT(changesOf(first), ElementsAre("no-sync"));
        EXPECT_NEAR(first.gain.value().share(), 0.12, 0.025);
        EXPECT_FALSE(warnsOf(result, "default-stream"));
    }
}

TEST_F(RealCaptures, SmallKernelsCallForAGraph)
{
    const ResultPtr whole = analyzed("pairs/h100-graph-before.sqlite.gz");
    for (const ResultPtr& result : {whole, focused(*whole, focusOnRange(whole->run->trace, "work", 2))})
        EXPECT_THAT(changesOf(result->analysis.findings.at(0)), ElementsAre("graph"));
}

TEST_F(RealCaptures, AKernelBoundProgramsPathIsKernels)
{
    const ResultPtr result = analyzed("nsys-sqlite/2021.2-rtx6000.sqlite");
    EXPECT_NEAR(result->analysis.criticalPath.work.shareOf(Activity::Compute), 0.57, 0.02);
}

} // namespace
} // namespace warpline::test
