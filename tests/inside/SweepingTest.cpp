#include "engine/base/Files.h"
#include "engine/workloads/script/ScriptLets.h"
#include "tests/window/TeachingTest.h"
#include "ui/sweep/SweepChart.h"
#include "ui/window/Views.h"

#include <QComboBox>
#include <QLineEdit>

namespace warpline::test {
namespace {

class Sweeping : public TeachingTest {
protected:
    std::string sentence() const { return window->views().current().heading().sentence; }
};

TEST_F(Sweeping, AClickOnASweepsPointOpensItWithoutRunningAgain)
{
    open(true);
    openTab("Sweep");
    type("First values", "2, 16, 32");
    settle();
    QTest::qWait(100);
    const int runs = gpu->started;
    auto& chart = find<ui::SweepChart>("Sweep chart");
    QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.positionOf(1));
    settle();
    EXPECT_EQ(current().experiment().number(knobs::chunks), 16);
    EXPECT_EQ(models->experiment.knobs(), current().experiment());
    EXPECT_EQ(gpu->started, runs);
}

TEST_F(Sweeping, TwoKnobsMakeAHeatMapAndACsv)
{
    open();
    openTab("Sweep");
    choose("Second knob", "Streams");
    type("Second values", "1, 2");
    settle();
    auto& chart = find<ui::SweepChart>("Sweep chart");
    for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Up})
        QTest::keyClick(&chart, key);
    settle();
    EXPECT_EQ(current().experiment(), experimentOf("work=2000 chunks=2 streams=2"));

    const TemporaryFolder folder;
    click("CSV…");
    saveAs(folder.file("points.csv"));
    EXPECT_EQ(std::ranges::count(readFile(folder.file("points.csv"), mib), '\n'), 23);
    type("First values", "0");
    EXPECT_THAT(textOf("Error"), HasSubstr("from 1 to 4096"));
}

TEST_F(Sweeping, ASearchThatFindsNothingSaysWhy)
{
    open();
    openTab("Sweep");
    models->runs.runCommand({experimentOf("workload=heat")});
    settle();
    EXPECT_FALSE(shows("Find the best"));

    models->runs.runCommand({experimentOf("size=64GiB"), "c1060"});
    settle();
    click("Find the best");
    settle();
    EXPECT_TRUE(shows("Error"));
    EXPECT_THAT(textOf("Status"), testing::Not(HasSubstr("fastest")));
}

TEST_F(Sweeping, FindTheBestOpensAFasterRun)
{
    open();
    choose("Layout", "Serial");
    settle();
    const Nanoseconds before = current().totalTime();
    openTab("Sweep");
    click("Find the best");
    settle();
    EXPECT_LT(current().totalTime(), before * 2 / 3);
}

TEST_F(Sweeping, ASimulatedSweepFollowsTheOtherKnobsAndARealOneWaits)
{
    open();
    openTab("Sweep");
    EXPECT_THAT(sentence(), HasSubstr("The time over chunks. It is shortest at chunks"));
    const std::string before = window->views().current().heading().figures.at(0).value;
    type("Size per array value", "16MiB");
    settle();
    EXPECT_NE(window->views().current().heading().figures.at(0).value, before);
    EXPECT_THAT(textOf("Sweep source"), HasSubstr("Simulated on"));

    open(true);
    const int runs = gpu->started;
    openTab("Sweep");
    EXPECT_EQ(gpu->started, runs);
    type("First values", "2, 4");
    afterTyping();
    type("Size per array value", "16MiB");
    settle();
    EXPECT_THAT(textOf("Sweep source"),
                testing::AllOf(HasSubstr("Measured on"), HasSubstr("have changed since")));
}

TEST_F(Sweeping, MeasurementsStayAndOffersFollowTheScript)
{
    open(true);
    choose("Layout", "Serial");
    openTab("Sweep");
    EXPECT_GE(find<QComboBox>("Second knob").findText("Streams"), 0);
    type("First values", "2, 4");
    afterTyping();
    models->runs.runCommand({makeExperiment({{"script", "let t = 1ms; hostWork(t)"}}), "t4"});
    settle();
    EXPECT_THAT(textOf("Sweep source"), HasSubstr("Measured on"));
    models->runs.runCommand({makeExperiment({{"script", "let t = 16us; hostWork(t)"}})});
    settle();
    EXPECT_THAT(find<QLineEdit>("First values").text().toStdString(), testing::StartsWith("1us, 2us"));
}

TEST_F(Sweeping, AScriptsLetIsSweptAndSearched)
{
    open();
    takeCommand("--workload script --device textbook");
    openTab("Sweep");
    EXPECT_EQ(find<QComboBox>("First knob").currentText(), "chunks");
    EXPECT_LT(find<QComboBox>("First knob").findText("Repeats"), 0);
    QTest::keyClick(&find("Sweep chart"), Qt::Key_Right);
    settle();
    EXPECT_EQ(findLet(current().experiment(), "chunks").value().value, 1);
    EXPECT_EQ(current().totalTime(), 7 * millisecond);
    click("Find the best");
    settle();
    EXPECT_LT(current().totalTime(), 3100 * microsecond);
    EXPECT_THAT(sentence(), HasSubstr("The fastest that the search found: chunks"));
}

TEST_F(Sweeping, NoClickSetsAKnobInAChallenge)
{
    open();
    models->experiment.setLesson({.stage = ui::LessonStage::Challenge});
    const Experiment before = models->experiment.knobs();
    openTab("Sweep");
    EXPECT_FALSE(find("Find the best").isEnabled());
    type("First values", "2, 32");
    afterTyping();
    auto& chart = find<ui::SweepChart>("Sweep chart");
    QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.positionOf(1));
    settle();
    EXPECT_EQ(models->experiment.knobs(), before);
    EXPECT_THAT(textOf("Status"), HasSubstr("sets no knob"));
}

} // namespace
} // namespace warpline::test
