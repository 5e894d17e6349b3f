#include "engine/analysis/Result.h"
#include "engine/base/Statistics.h"
#include "tests/engine/CommandLineTest.h"
#include "tests/support/Pairs.h"

namespace warpline::test {
namespace {

/// Two pairs are over 25% off. In "signal" the link was faster than assumed, and in "resnet-batches" the host
/// stalled.
TEST(RealCaptures, ThePairsArePredicted)
{
    std::vector<double> errors;
    for (const Pair& pair : predictPairs()) {
        errors.push_back(std::abs(pair.error()));
        EXPECT_LE(errors.back(), 0.3) << pair.name;
    }
    EXPECT_GE(errors.size(), 12U);
    EXPECT_LE(median(errors), 0.1);
}

TEST(RealCaptures, BatchesThatWaitInTheDefaultStreamNeedNoChunks)
{
    const ResultPtr whole = analyzeRun(opened(dataFile("pairs/torch.json.gz")));
    const ResultPtr part = focused(*whole, focusOnRange(whole->run->trace, "convnet-prefetch before", 1));
    EXPECT_THAT(part->analysis.findings.at(0).changes,
                testing::ElementsAre(Change{ChangeKind::NoDefaultStream}));
}

TEST(RealCaptures, NineInTenOfOtherPeoplesReplayWithinThreePercent)
{
    const std::filesystem::path shared = publicTrace("");
    if (!std::filesystem::exists(shared))
        GTEST_SKIP() << "There is no " << shared;
    std::int64_t files = 0;
    std::vector<std::string> missed;
    for (const char* folder : {"kineto", "nsys-sqlite", "nvprof-sqlite", "pairs"}) {
        for (const auto& file : std::filesystem::directory_iterator(shared / folder)) {
            const RunPtr run = opened(file.path());
            if (run->trace.operations.empty() || run->trace.hostCalls.empty())
                continue;
            ++files;
            const Prediction spans = Replay(run->trace, std::nullopt, nullptr).unchanged();
            if (std::abs(ratio(spans.replay, spans.recorded) - 1) > 0.03)
                missed.push_back(file.path().filename().string());
        }
    }
    EXPECT_GE(files, 20);
    EXPECT_LE(ratio(std::ssize(missed), files), 0.1) << joined(missed, ", ");
}

class WhatIfCommand : public CommandLine {
protected:
    const std::string frames = "'" + dataFile("pairs/cuda.sqlite.gz") + "' --range 'frames before' ";
};

TEST_F(WhatIfCommand, TheJsonHasTheSpans)
{
    const nlohmann::json report = json("report " + frames + "--what-if pinned --what-if chunks=4");
    const nlohmann::json& whatIf = report["what_if"];
    EXPECT_EQ(whatIf["changes"], nlohmann::json({"pinned", "chunks=4"}));
    EXPECT_NEAR(ratio(whatIf["replay_ns"], report["span_ns"]), 1, 0.01);
    EXPECT_LT(whatIf["low_ns"], whatIf["predicted_ns"]);
    EXPECT_LT(whatIf["predicted_ns"], whatIf["high_ns"]);
    EXPECT_LT(whatIf["high_ns"], whatIf["replay_ns"]);
}

TEST_F(WhatIfCommand, TheTextHasTheRangeAndTheCaveats)
{
    using testing::HasSubstr;
    EXPECT_THAT(warpline("report " + frames + "--what-if pinned").output,
                testing::AllOf(HasSubstr("Pin the host memory"), HasSubstr(", probably "),
                               HasSubstr("Predicted by the simulator"), HasSubstr("names no buffers"),
                               HasSubstr("A profiler slows launches")));
}

TEST_F(WhatIfCommand, AnExportedPredictionOpensAsSimulated)
{
    const nlohmann::json whatIf = json("export " + frames + "--what-if pinned -o both.warpline")["what_if"];
    const nlohmann::json saved = json("report both.warpline");
    EXPECT_EQ(saved["source"], "simulated");
    EXPECT_EQ(saved["span_ns"], whatIf["predicted_ns"]);
    EXPECT_EQ(saved["runs"], 2);
}

TEST_F(WhatIfCommand, ARefusalFailsWithItsReason)
{
    const Printed refused =
        warpline("report '" + dataFile("traces/h200-depth-pinned.csv") + "' --what-if graph --json");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.errors, testing::HasSubstr("lacks the host's calls"));
    const nlohmann::json whatIf = nlohmann::json::parse(refused.output)["what_if"];
    EXPECT_TRUE(whatIf.contains("refusal"));
    EXPECT_FALSE(whatIf.contains("predicted_ns"));
    EXPECT_EQ(warpline("report " + frames + "--what-if pined").status, 2);
}

} // namespace
} // namespace warpline::test
