#include "tests/window/WindowTest.h"

#include "tests/support/TraceFiles.h"
#include "ui/Canvas.h"
#include "ui/window/Views.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QPainter>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTextBrowser>

namespace warpline::test {
namespace {

class Inside : public WindowTest {
protected:
    void showView(std::string_view id)
    {
        window->showView(id);
        settle();
    }
    std::string steps() const { return find<QTextBrowser>("Steps").toPlainText().toStdString(); }
    std::string sentence() const { return window->views().current().heading().sentence; }

    QStringList pages() const
    {
        const auto& tabs = find<QTabBar>("Pages");
        QStringList titles;
        for (int i = 0; i < tabs.count(); ++i) {
            if (tabs.isTabVisible(i))
                titles << tabs.tabText(i);
        }
        return titles;
    }
};

TEST_F(Inside, OccupancyOpensOnItsAnswerAndOnePicture)
{
    open();
    models->runs.runCommand({experimentOf("registers=64")});
    showView("occupancy");
    EXPECT_EQ(sentence(),
              "Occupancy is 50%, limited by registers: 4 blocks fill 32 of an SM's 64 warp slots.");
    EXPECT_TRUE(shows("One SM"));
    for (const char* other : {"Steps", "Over block size", "The whole grid", "Threads per block"})
        EXPECT_FALSE(shows(other)) << other;
    showView("occupancy-arithmetic");
    EXPECT_THAT(steps(),
                HasSubstr("Each of the register file's 4 partitions holds 16,384 ÷ 2,048 = 8 warps"));
}

TEST_F(Inside, AClickOnTheCurveSetsTheBlockSize)
{
    open();
    showView("occupancy-curves");
    QWidget& curve = find("Over block size");
    QTest::mouseClick(&curve, Qt::LeftButton, {}, {curve.width() - 2, 20});
    settle();
    EXPECT_EQ(current().experiment().number(knobs::block), 1024);
}

TEST_F(Inside, TheCalculatorWorksOutAPastedKernel)
{
    open();
    showView("occupancy-arithmetic");
    EXPECT_THAT(steps(), HasSubstr("8 blocks × 8 warps = 64 of 64"));
    QApplication::clipboard()->setText("ptxas info : Compiling entry function '_Z4minePf' for 'sm_86'\n"
                                       "ptxas info : Used 72 registers\n");
    click("Change the figures");
    click("Paste ptxas output");
    EXPECT_THAT(find<QComboBox>("Kernel to work out").currentText().toStdString(), HasSubstr("mine"));
    EXPECT_THAT(steps(), HasSubstr("3 blocks × 8 warps = 24 of 48, limited by registers"));
}

TEST_F(Inside, AMadeUpSmIsCountedByHandAndComparedWithTheHardware)
{
    open();
    showView("occupancy");
    click("Change the figures");
    choose("Kind of SM", "A made-up SM");
    type("Threads per SM", "1536");
    type("Threads per block", "10x10");
    EXPECT_EQ(sentence(),
              "Occupancy is 98%, limited by threads: 15 blocks fill 1,500 of an SM's 1,536 thread slots.");
    EXPECT_THAT(textOf("Occupancy remarks"),
                HasSubstr("gives 12 blocks (100%). Threads are scheduled in whole warps"));
    type("Shared per SM", "lots");
    EXPECT_THAT(textOf("Error"), HasSubstr("such as 48KiB, not \"lots\""));
    click("No rounding");
    EXPECT_THAT(sentence(), HasSubstr("12 blocks fill them all"));

    models->experiment.setKnob(knobs::block, std::int64_t{128});
    settle();
    EXPECT_THAT(sentence(), HasSubstr("16 blocks fill them all"));
    choose("Kernel to work out", "Your own figures");
    EXPECT_THAT(sentence(), HasSubstr("12 blocks fill them all"));
}

TEST_F(Inside, OnlyThePagesThatApplyAreOffered)
{
    open();
    showView("latency");
    EXPECT_EQ(pages(), QStringList({"Occupancy", "Blocks on SMs", "Kernel lab", "Latency hiding"}));
    EXPECT_FALSE(shows("Chunks"));
    models->runs.editAsScript();
    settle();
    EXPECT_EQ(pages(), QStringList({"Occupancy", "Blocks on SMs"}));

    models->runs.runCommand({makeExperiment(), "t4"});
    showView("occupancy");
    click("Change the figures");
    type("Shared bytes", "20000");
    models->documents.open({QString::fromStdString(dataFile("traces/h100-sweep.sqlite.gz"))});
    settle();
    showView("blocks");
    EXPECT_EQ(pages(), QStringList{"Occupancy"});
    EXPECT_THAT(textOf("Occupancy subject"),
                testing::AllOf(HasSubstr("H100"), HasSubstr("compute capability 9.0")));
}

TEST_F(Inside, EveryPictureCanBeDrawnWithNoRoom)
{
    open();
    std::set<QString> drawn;
    const auto squeezeAll = [&] {
        QImage image(64, 64, QImage::Format_RGB32);
        for (QWidget* widget : window->findChildren<QWidget*>()) {
            auto* canvas = dynamic_cast<ui::Canvas*>(widget);
            for (int side = 0; canvas != nullptr && canvas->isVisible() && side < 130; side += 1 + side / 8) {
                for (const QSize size : {QSize(side, 300), QSize(600, side), QSize(side, side)}) {
                    QPainter painter(&image);
                    canvas->draw(painter, QRect({}, size));
                }
                drawn.insert(canvas->accessibleName());
            }
        }
    };
    for (const std::string workload : {"stride", "banks", "diverge", "nested", "heat"}) {
        models->runs.runCommand({experimentOf("workload=" + workload)});
        for (const char* view : {"latency", "lab", "blocks", "occupancy-grid", "timeline"}) {
            showView(view);
            squeezeAll();
        }
    }
    for (const char* tab : {"Play", "Snapshots"}) {
        openTab(tab);
        settle();
        squeezeAll();
    }
    EXPECT_GE(drawn.size(), 8) << QStringList(drawn.begin(), drawn.end()).join(", ").toStdString();
}

TEST_F(Inside, SimulatedBlocksAreCalledSimulated)
{
    open();
    showView("blocks");
    EXPECT_THAT(textOf("Achieved occupancy"), HasSubstr("simulated launch"));
}

TEST_F(Inside, BlocksShowTheirWaves)
{
    open();
    models->runs.runCommand({experimentOf("workload=scale grid=3696")});
    showView("blocks");
    EXPECT_THAT(sentence(), HasSubstr("1,056 at once (132 SMs × 8), so that makes 3.50 waves"));
    // Along the first SM's row: a wave, the next, a third like the first, and the partial one.
    const QImage picture = find("Blocks on SMs").grab().toImage();
    std::vector<QRgb> colors;
    for (int x = 30; x < picture.width() - 30; x += 40) {
        const QRgb color = picture.pixel(x, picture.height() / 6);
        if (colors.empty() || colors.back() != color)
            colors.push_back(color);
    }
    ASSERT_EQ(colors.size(), 4);
    EXPECT_EQ(colors[0], colors[2]);
    EXPECT_NE(colors[3], colors[1]);
}

TEST_F(Inside, ALabOpensOnItsMechanismAndSource)
{
    open();
    choose("Workload", "Lab: banks");
    settle();
    type("Stride value", "32");
    settle();
    EXPECT_THAT(textOf("Mechanism in words"), HasSubstr("32"));
    EXPECT_THAT(find<QPlainTextEdit>("Source").toPlainText().toStdString(), HasSubstr("__syncthreads"));
}

TEST_F(Inside, TheSchedulerSteps)
{
    open();
    showView("latency");
    click("Step");
    click("Step");
    EXPECT_THAT(sentence(), HasSubstr("issues in 100% of its first 2 cycles"));
}

TEST_F(Inside, TheLatencyCurveHasATrueAxis)
{
    open();
    showView("latency");
    // Halfway from 1 to 64 warps lie 32. With evenly spaced values it would be 16 or 24.
    QWidget& curve = find("Lab curve");
    QTest::mouseClick(&curve, Qt::LeftButton, {}, {curve.width() / 2 + 20, curve.height() / 2});
    settle();
    const Experiment& picked = current().experiment();
    EXPECT_EQ(picked.number(knobs::block) * picked.number(knobNamed(picked, "blocks-per-sm")), 32 * warpSize);
}

TEST_F(Inside, TheLabsCurvesAreMeasuredWhenAsked)
{
    open(true);
    models->experiment.setKnobs(experimentOf("workload=stride"));
    settle();
    for (const char* view : {"lab", "latency"}) {
        window->showView(view);
        settle();
        EXPECT_THAT(textOf("Lab curve source"), HasSubstr("Simulated on"));
        const int before = gpu->finished;
        click("Measure the sweep");
        settle();
        EXPECT_THAT(textOf("Lab curve source"), HasSubstr("Measured (points)"));
        EXPECT_GT(gpu->finished, before + 5);
    }
}

} // namespace
} // namespace warpline::test
