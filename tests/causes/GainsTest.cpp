#include "engine/analysis/whatif/WhatIf.h"
#include "tests/causes/MadeUpCapture.h"
#include "tests/support/Experiments.h"

// Each made-up program has one fault. Its first finding must name the change that mends that.
namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// `addRound` adds a round that begins at the given time.
MadeUpCapture inRounds(int period, const std::function<void(MadeUpCapture&, int)>& addRound)
{
    MadeUpCapture capture;
    for (int round = 0; round < 20; ++round)
        addRound(capture, round * period);
    return capture;
}

MadeUpCapture withItemInEachStep(int hostWork)
{
    return inRounds(2020 + hostWork, [](MadeUpCapture& capture, int time) {
        capture.launch("gemm", time, time + 6, 2000);
        capture.range("aten::item", time + 5, 2010).call("cudaStreamSynchronize", time + 6, 2004);
    });
}

void expectFirst(const MadeUpCapture& capture, std::string_view id, const std::string& change, double share)
{
    const ResultPtr result = capture.result();
    const Finding& first = result->analysis.findings.at(0);
    EXPECT_EQ(first.id, id);
    EXPECT_THAT(changesOf(first), ElementsAre(change)) << joined(result->analysis.caveats, " ");
    EXPECT_NEAR(first.gain.value().share(), share, 0.1 * share + 0.01);
    EXPECT_EQ(first.gain->time, whatIf(*result->run, {}, first.changes).prediction.gain());
}

TEST(FirstFinding, NamesASyncThatExposesTheHostsWork)
{
    expectFirst(withItemInEachStep(500), "host-sync", "no-sync", 0.2);
    EXPECT_THAT(withItemInEachStep(500).result()->analysis.findings.at(0).text,
                HasSubstr("cudaStreamSynchronize, which .item() calls"));
}

TEST(FirstFinding, NamesASmallBlockingDownloadAsASync)
{
    const auto addRound = [](MadeUpCapture& capture, int time) {
        capture.launch("relax", time, time + 6, 2000);
        capture.call("cudaMemcpy", time + 6, 2014).work(MadeUpCapture::pageableDownload, time + 2010, 2);
    };
    expectFirst(inRounds(3000, addRound), "host-sync", "no-sync", 0.32);
}

TEST(FirstFinding, NamesAFreeInTheLoop)
{
    const auto addRound = [](MadeUpCapture& capture, int time) {
        capture.call("cudaMalloc", time, 300).launch("relax", time + 300, time + 306, 1000);
        capture.call("cudaFree", time + 306, 1390);
    };
    expectFirst(inRounds(1700, addRound), "implicit-sync", "no-free", 0.4);
}

TEST(FirstFinding, NamesAGraphForTinyKernels)
{
    MadeUpCapture capture;
    for (int time = 0; time < 2000; time += 5)
        capture.launch("tiny", time, time + 6, 1);
    const Finding first = capture.result()->analysis.findings.at(0);
    EXPECT_EQ(first.id, "launch-bound");
    EXPECT_TRUE(first.isWarning);
    EXPECT_THAT(changesOf(first), ElementsAre("graph"));
}

TEST(FirstFinding, NamesChunksForOneStreamAfterASetUpInAnother)
{
    MadeUpCapture capture;
    capture.launch(MadeUpCapture::upload, 0, 6, 100, 7).call("cudaDeviceSynchronize", 6, 104);
    capture.launch(MadeUpCapture::upload, 200, 206, 8000).launch("filter", 210, 8208, 8000);
    capture.launch(MadeUpCapture::download, 220, 16'210, 8000).call("cudaStreamSynchronize", 230, 24'000);
    expectFirst(capture, "one-stream", "chunks=8", 0.56);
}

TEST(FirstFinding, NamesTheDominantKernelWhereNothingElseIsWrong)
{
    MadeUpCapture capture;
    for (int i = 0; i < 20; ++i) {
        capture.launch("stencil", 20 * i, 6 + 1004 * i, 900);
        capture.launch("norm", 20 * i + 10, 908 + 1004 * i, 100);
    }
    expectFirst(capture, "kernel-bound", "faster=stencil:1.1", 0.082);
}

TEST(Gains, AFaultBeforeTheSteadyWorkKeepsItsGain)
{
    MadeUpCapture capture;
    capture.call("cudaMemcpy", 0, 100'010).work(MadeUpCapture::pageableUpload, 5, 100'000);
    for (int i = 0; i < 100; ++i)
        capture.launch("relax", 150'000 + 5 * i, 150'008 + 1002 * i, 1000);
    const Finding pageable = findingIn(capture.result(), "pageable-memory").value();
    EXPECT_TRUE(pageable.isWarning);
    EXPECT_GT(pageable.gain.value().time, 20 * millisecond);
}

TEST(Gains, AFaultThatCostsUnderFivePercentIsNoWarning)
{
    EXPECT_TRUE(findingIn(withItemInEachStep(150).result(), "host-sync").value().isWarning);
    const Finding slight = findingIn(withItemInEachStep(50).result(), "host-sync").value();
    EXPECT_FALSE(slight.isWarning);
    EXPECT_GT(slight.gain.value().time, 0);
}

TEST(Gains, AreUpperBoundsWhereTheWhatIfRefuses)
{
    const ResultPtr result =
        MadeUpCapture().work(MadeUpCapture::upload, 0, 300).work("gemm", 300, 700).result();
    const Finding serial = findingIn(result, "one-stream").value();
    EXPECT_EQ(serial.gain.value().basis, Gain::Basis::UpperBound);
    EXPECT_EQ(describe(*serial.gain), "The gain is 300 µs (30%) at most.");
    EXPECT_THAT(serial.changes, testing::IsEmpty());
    EXPECT_THAT(result->analysis.caveats, testing::Contains(HasSubstr("No gain could be predicted")));
}

TEST(Gains, WhatHappensOnlyBeforeTheStepsIsNoWarning)
{
    MadeUpCapture capture;
    capture.call("cudaMemcpy", 0, 30'000).work(MadeUpCapture::pageableUpload, 20, 29'970);
    for (int step = 0; step < 5; ++step) {
        const int time = 30'100 + step * 2000;
        capture.range(fmt::format("ProfilerStep#{}", step), time, 2000)
            .launch("gemm", time + 1, time + 7, 1985);
        capture.call("cudaDeviceSynchronize", time + 7, 1990);
    }
    const Finding pageable = findingIn(capture.result(), "pageable-memory").value();
    EXPECT_FALSE(pageable.isWarning);
    EXPECT_THAT(pageable.text, HasSubstr("This happens in the set-up"));
}

TEST(Gains, OfKnobsAreThoseOfTheirSuggestions)
{
    const ResultPtr result = analyzeRun(simulated("memory=pageable"));
    const Nanoseconds mended = analyzeRun(simulated("memory=pinned"))->run->totalTime();
    const Gain gain = result->analysis.findings.at(0).gain.value();
    EXPECT_EQ(gain.basis, Gain::Basis::Knobs);
    EXPECT_NEAR(gain.time, result->run->totalTime() - mended, 1);
}

TEST(Gains, OrderTheFindingsOfEveryKindOfRun)
{
    for (const std::string& knobs : everyKindOfExperiment()) {
        const ResultPtr result = analyzeRun(simulated(knobs));
        std::vector<Nanoseconds> gains;
        for (const Finding& finding : result->analysis.findings) {
            if (!finding.gain)
                continue;
            gains.push_back(finding.gain->time);
            EXPECT_TRUE(!finding.isWarning || finding.gain->share() >= minWarningGain) << knobs;
        }
        EXPECT_TRUE(std::ranges::is_sorted(gains, std::greater<>())) << knobs;
    }
}

} // namespace
} // namespace warpline::test
