#include "engine/workloads/add/Add.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

TEST(Units, ReadsSizesAsPeopleWriteThem)
{
    EXPECT_EQ(parseBytes("128MiB"), 128 * mib);
    EXPECT_EQ(parseBytes(" 100 MB "), 100'000'000);
    EXPECT_EQ(parseBytes("1.5gib"), 3 * gib / 2);
    EXPECT_EQ(parseBytes("4097"), 4097);
    for (const char* unclear : {"", "MiB", "128M", "1,5GiB", "nan", "inf", "12 34"})
        EXPECT_EQ(parseBytes(unclear), std::nullopt) << unclear;
}

TEST(Units, ATimeNeedsItsUnit)
{
    EXPECT_EQ(parseDuration("4.31ms"), 4'310'000);
    EXPECT_EQ(parseDuration("50 µs"), 50'000);
    EXPECT_EQ(parseDuration("0"), 0);
    EXPECT_EQ(parseDuration("4"), std::nullopt);
}

TEST(Units, RoundingNeverMisleads)
{
    EXPECT_EQ(formatDuration(7'295'715), "7.30 ms");
    EXPECT_EQ(formatDuration(999'700), "1.00 ms");
    EXPECT_EQ(formatDuration(99'960), "100 µs");
    EXPECT_EQ(formatPercent(0.998), ">99%");
    EXPECT_EQ(formatPercent(0.001), "<1%");
    EXPECT_EQ(formatBytes(1536 * mib), "1.5 GiB");
}

TEST(Knobs, DefaultsAreTheFixedOnes)
{
    EXPECT_EQ(describeKnobs(makeExperiment()), "workload add, size 128MiB, work 0, block 256, kernel plain, "
                                               "layout depth-first, chunks 8, streams 4, memory pinned");
}

TEST(Knobs, EverySuggestedValueSurvivesItsOwnTexts)
{
    for (const Knob* knob : allKnobs()) {
        ASSERT_EQ(knob->suggestedValues().empty(), knob->type == KnobType::Text) << knob->name;
        for (const KnobValue& value : knob->suggestedValues()) {
            EXPECT_EQ(knob->parse(knob->format(value)), value) << knob->name;
            EXPECT_TRUE(knob->type == KnobType::Choice || knob->parse(knob->display(value)) == value)
                << knob->name;
        }
    }
}

TEST(Knobs, TheSavedFormHoldsEveryValue)
{
    const Experiment experiment =
        experimentOf("size=1000003 kernel-time=4.31ms gpus=0,0,3 graph=on layout=Split");
    EXPECT_EQ(savedForm(experiment).size(), experiment.settings().size());
    EXPECT_EQ(makeExperiment(savedForm(experiment)), experiment);
}

TEST(Knobs, ABadValueNamesTheLimit)
{
    EXPECT_THAT([] { experimentOf("block=1025"); },
                failsWith("--block must be from 1 to 1024, not \"1025\""));
    EXPECT_THAT([] { experimentOf("chunks=99999999999999999999"); }, failsWith("from 1 to 4096"));
    EXPECT_THAT([] { experimentOf("streams=2.5"); }, failsWith("a whole number from 1 to 128"));
    EXPECT_THAT([] { experimentOf("size=-1MiB"); }, failsWith("from 4 B to 1 TiB"));
    EXPECT_THAT([] { experimentOf("size=1e30"); }, failsWith("from 4 B to 1 TiB"));
    EXPECT_THAT([] { experimentOf("memory=fast"); }, failsWith("mapped, managed or managed-prefetch"));
    EXPECT_THAT([] { experimentOf("gpus=0,1,2,3,4,5,6,7,0"); }, failsWith("up to 8"));
    EXPECT_THAT([] { experimentOf("size=1MiB workload=spin"); },
                failsWith("--size belongs to the add workload"));
}

TEST(Knobs, AnotherWorkloadKeepsTheSharedValues)
{
    const Experiment spin = withKnob(experimentOf("chunks=3 size=1MiB"), knobs::workload, "spin");
    EXPECT_EQ(spin.number(knobs::chunks), 3);
    EXPECT_FALSE(spin.has(knobs::size));
}

TEST(Knobs, WhatCannotRunIsRefusedWithItsReason)
{
    EXPECT_THAT([] { simulated("size=28 chunks=8"); }, failsWith("has only 7 elements"));
    EXPECT_THAT([] { simulated("size=2GiB layout=split", "gtx780"); },
                failsWith("needs 6 GiB of device memory, and GeForce GTX 780 has 3 GiB"));
    EXPECT_THAT([] { simulated("block=1024", "c1060"); }, failsWith("allows 512 threads"));
    EXPECT_THAT([] { simulated("chunks=1", "c2050"); }, failsWith("allows 65,535 blocks"));
    EXPECT_THAT([] { simulated("chunks=1 gpus=0,1"); }, failsWith("each of the 2 GPUs needs a chunk"));
    EXPECT_THAT([] { simulated("memory=managed", "c2050"); }, failsWith("has no managed memory"));
    EXPECT_THAT([] { simulated("gpus=8"); }, failsWith("GPUs 0 to 7"));
    EXPECT_THAT([] { simulated("graph=on layout=serial"); }, failsWith("cannot capture the default stream"));
    EXPECT_THAT([] { simulated("graph=on memory=pageable"); }, failsWith("pinned or mapped"));
}

TEST(Knobs, AnIntegratedGpuHoldsBothCopiesOfAnArray)
{
    EXPECT_THAT([] { simulated("size=4GiB layout=split", "orin"); }, failsWith("needs 24 GiB"));
}

TEST(Knobs, TheSerialTwinFitsItsDevice)
{
    EXPECT_EQ(baselineExperiment(makeExperiment(), builtInProfile("h200")),
              experimentOf("layout=serial chunks=1"));
    EXPECT_EQ(baselineExperiment(makeExperiment(), builtInProfile("c1060")),
              experimentOf("layout=serial chunks=4"));
    EXPECT_EQ(baselineExperiment(experimentOf("workload=spin"), builtInProfile("h200")),
              experimentOf("workload=spin layout=serial"));
}

TEST(Knobs, DeviceBuffersAreReusedWhereTheLayoutAllows)
{
    const auto needs = [](const char* knobs) { return simulated(knobs)->program.deviceBytes(0); };
    EXPECT_EQ(needs("layout=serial"), 48 * mib);
    EXPECT_EQ(needs("layout=depth-first"), 192 * mib);
    EXPECT_EQ(needs("layout=breadth-first streams=128"), 384 * mib);
    EXPECT_EQ(needs("layout=per-engine"), 384 * mib);
    EXPECT_EQ(needs("memory=mapped"), 0);
}

} // namespace
} // namespace warpline::test
