#include "engine/workloads/add/Add.h"
#include "tests/window/WindowTest.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QSlider>

namespace warpline::test {
namespace {

using Running = WindowTest;

TEST_F(Running, TheFirstStartShowsOverlapAgainstASerialBaseline)
{
    open();
    ASSERT_EQ(timeline().scene().size(), 2U);
    EXPECT_EQ(timeline().scene()[0].heading(), "Baseline: serial, 1 chunk, pinned");
    EXPECT_GT(models->scene.current()->result->analysis.summary.overlapShare(), 0.8);
    EXPECT_EQ(textOf("Total time"), formatDuration(simulated("work=2000")->totalTime()));
    EXPECT_THAT(textOf("Timing note"), HasSubstr("Simulated"));
    EXPECT_THAT(textOf("Status"), HasSubstr("The test took it away."));
}

TEST_F(Running, EveryKnobHasAControlThatReruns)
{
    open();
    click("More knobs");
    for (const char* workload : {"Kernel chains", "Vector add"}) {
        choose("Workload", workload);
        const Experiment experiment = models->experiment.knobs();
        for (const Experiment::Setting& setting : experiment.settings()) {
            const auto label =
                QString::fromUtf8(setting.knob->label.data(), static_cast<int>(setting.knob->label.size()));
            EXPECT_TRUE(shows(label)) << setting.knob->name;
        }
    }
    type("Size per array value", "10 MB");
    choose("Layout", "Split");
    choose("Host memory", "Pageable");
    QTest::keyClick(&find("Block size"), Qt::Key_Right);
    click("Cold start");
    settle();
    EXPECT_EQ(current().experiment(),
              experimentOf("size=10MB work=2000 layout=split memory=pageable block=320 cold=on"));
    EXPECT_FALSE(find("Streams").isEnabled());
}

TEST_F(Running, WithoutLiveOnlyRunRuns)
{
    open();
    click("Live");
    type("Chunks value", "3");
    settle();
    EXPECT_EQ(current().experiment().number(knobs::chunks), 8);
    EXPECT_THAT(textOf("Status"), HasSubstr("earlier settings"));
    QTest::keyClick(window.get(), Qt::Key_F5);
    settle();
    EXPECT_EQ(current().experiment().number(knobs::chunks), 3);
}

TEST_F(Running, TheAxisHoldsStillDuringADrag)
{
    open();
    const ui::TimeRange before = timeline().view().range;
    click("More knobs");
    settle();
    auto& slider = find<QSlider>("Size per array");
    const QPoint end = dragSlider(slider, -2);
    settle();
    EXPECT_EQ(current().experiment().number(knobs::size), 32 * mib);
    EXPECT_EQ(timeline().view().range, before);
    QTest::mouseRelease(&slider, Qt::LeftButton, {}, end);
    EXPECT_NEAR(timeline().view().range.to, before.to / 4, before.to / 50);
}

TEST_F(Running, ADragNeverQueuesStaleRuns)
{
    open(true);
    const int before = gpu->finished;
    gpu->hold(true);
    dragSlider(find<QSlider>("Chunks"), 7);
    gpu->hold(false);
    settle();
    EXPECT_EQ(current().experiment().number(knobs::chunks), 64);
    EXPECT_LE(gpu->finished - before, 2);
}

TEST_F(Running, AGpuComesFirstInTheChooserAndIsMeasured)
{
    open(true);
    EXPECT_EQ(find<QComboBox>("Device").currentIndex(), 0);
    for (const ui::Section& section : timeline().scene())
        EXPECT_EQ(section.shown->trace().source, Source::Measured);
    EXPECT_THAT(textOf("Timing note"), HasSubstr("clean repeats"));

    choose("Device", "GeForce GTX 780");
    settle();
    for (const ui::Section& section : timeline().scene())
        EXPECT_THAT(section.caption(), HasSubstr("imulated on GeForce GTX 780"));
}

TEST_F(Running, AGpuThatTheBuildHasNoCodeForIsSimulated)
{
    gpu->whyNoCode = "Build Warpline with CUDA 12.";
    open(true);
    EXPECT_EQ(current().trace.source, Source::Simulated);
    EXPECT_EQ(current().device.name, "Pretend GPU");
    EXPECT_EQ(textOf("Status"), "Every new run here is simulated. Build Warpline with CUDA 12.");
    EXPECT_EQ(gpu->started, 0);
}

TEST_F(Running, LongWorkShowsProgressAndCanBeCancelled)
{
    open(true);
    gpu->hold(true);
    type("Chunks value", "5");
    ASSERT_TRUE(QTest::qWaitFor([this] { return shows("Progress") && textOf("Status") == "Pretending…"; }));
    click("Cancel");
    settle();
    EXPECT_EQ(current().experiment().number(knobs::chunks), 8);
    EXPECT_FALSE(shows("Error"));
    EXPECT_FALSE(shows("Progress"));
}

TEST_F(Running, ClosingInMidRunEndsTheRun)
{
    open(true);
    const int before = gpu->started;
    gpu->hold(true);
    click("Run");
    ASSERT_TRUE(QTest::qWaitFor([&] { return gpu->started > before; }));
    window.reset();
    models.reset();
    EXPECT_EQ(gpu->finished, before);
    EXPECT_EQ(gpu.use_count(), 1);
}

TEST_F(Running, AnErrorLeavesTheLastResultAndTheNextRunWorks)
{
    open(true);
    const std::string good = current().id;
    gpu->failNext({ErrorKind::Cuda, "cudaMemcpyAsync <b>failed</b>"});
    click("Run");
    settle();
    EXPECT_EQ(textOf("Error"), "cudaMemcpyAsync <b>failed</b>");
    EXPECT_EQ(find<QLabel>("Error").textFormat(), Qt::PlainText);
    type("Block size value", "2000");
    EXPECT_EQ(textOf("Error"), "Block size must be from 1 to 1024, not \"2000\".");
    EXPECT_EQ(current().id, good);

    click("Run");
    settle();
    EXPECT_NE(current().id, good);
    EXPECT_FALSE(shows("Error"));
}

TEST_F(Running, APinnedBaselineStaysAboveTheNextRuns)
{
    open();
    const Nanoseconds pinned = current().totalTime();
    click("Pin as baseline");
    choose("Host memory", "Pageable");
    settle();
    EXPECT_EQ(timeline().scene()[0].heading(), "Baseline: depth-first, 8 chunks, 4 streams, pinned");
    EXPECT_EQ(textOf("Speed-up"), fmt::format("{:.2f}×", ratio(current().totalTime(), pinned)));
    choose("Baseline", "No baseline");
    EXPECT_EQ(timeline().scene().size(), 1U);
}

TEST_F(Running, APinnedBaselineGoesWhileTheSerialOneIsStillRunning)
{
    open(true);
    click("Pin as baseline");
    models->experiment.setKnobs(experimentOf("work=100"));
    settle();
    timeline().select(ui::Selection{1, ItemRef::of(idAt<OpId>(0))});
    gpu->hold(true);
    choose("Baseline", "Serial baseline");
    EXPECT_EQ(timeline().scene().size(), 1U);

    QApplication::clipboard()->clear();
    QTest::keyClick(window.get(), Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_FALSE(QApplication::clipboard()->image().isNull());

    gpu->hold(false);
    settle();
    EXPECT_EQ(timeline().scene().at(0).heading(), "Baseline: serial, 1 chunk, pinned");
}

TEST_F(Running, BalanceStagesSetsTheWork)
{
    open();
    click("Balance stages");
    settle();
    const Summary& serial = models->scene.baseline()->result->analysis.summary;
    EXPECT_NEAR(ratio(serial.kernelTime, serial.engines.front().busy), 1, 0.05);
}

TEST_F(Running, APredictionStandsAboveItsMeasurement)
{
    open(true);
    click("Predict, then measure");
    settle();
    const ui::Section& prediction = timeline().scene().at(1);
    EXPECT_EQ(prediction.role, ui::Section::Role::Prediction);
    EXPECT_EQ(prediction.shown->trace().source, Source::Simulated);
    EXPECT_THAT(textOf("Timing note"),
                HasSubstr("Predicted " + formatDuration(prediction.shown->run().totalTime())));
    EXPECT_THAT(textOf("Timing note"), HasSubstr("from a short measurement of this GPU. Textbook estimate"));

    openTab("Device");
    EXPECT_THAT(textOf("Device note"), HasSubstr("from a short measurement of this GPU"));
    click("Calibrate");
    settle();
    EXPECT_THAT(textOf("Device note"), HasSubstr("from a calibrated profile"));
    EXPECT_NEAR(ratio(models->scene.current()->result->predictedTime.value(), current().totalTime()), 1,
                0.03);
}

} // namespace
} // namespace warpline::test
