#include "engine/base/Files.h"
#include "engine/workloads/add/Add.h"
#include "tests/window/WindowTest.h"
#include "ui/sweep/SweepChart.h"

#include <QComboBox>
#include <QTextDocumentFragment>

namespace warpline::test {
namespace {

using Panels = WindowTest;

TEST_F(Panels, NoLabelIsClippedAt1280By720)
{
    open(true);
    EXPECT_EQ(window->size(), QSize(1280, 720));
    click("More knobs");
    for (const char* tab : {"Findings", "Sweep", "Device"}) {
        openTab(tab);
        for (const QLabel* label : window->findChildren<QLabel*>()) {
            const bool isRich = label->textFormat() == Qt::RichText;
            const QString text =
                isRich ? QTextDocumentFragment::fromHtml(label->text()).toPlainText() : label->text();
            const QRect needed = label->fontMetrics().boundingRect(
                label->contentsRect(), label->wordWrap() ? Qt::TextWordWrap : 0, text);
            EXPECT_TRUE(!label->isVisible() ||
                        (needed.width() <= label->width() && needed.height() <= label->height()))
                << label->text().toStdString();
        }
    }
}

TEST_F(Panels, AFindingShowsItsOperationsAndTriesItsRemedy)
{
    open();
    choose("Host memory", "Pageable");
    settle();
    clickLink("Show");
    EXPECT_EQ(std::count(timeline().view().highlighted.begin(), timeline().view().highlighted.end(), true),
              24);
    clickLink("Try it: memory pinned");
    settle();
    EXPECT_EQ(current().experiment().choice(knobs::memory), "pinned");
    EXPECT_TRUE(timeline().view().highlighted.empty());
}

TEST_F(Panels, WhatIfChangesACopyOfTheDevice)
{
    open();
    const Nanoseconds before = current().totalTime();
    openTab("Device");
    type("Copy engines", "1");
    settle();
    EXPECT_EQ(current().device.name, "NVIDIA H200, what if");
    EXPECT_EQ(models->scene.current()->lanes(LaneMode::Engines)[1].name, "Copy engine");
    EXPECT_GT(current().totalTime(), before);

    const TemporaryFolder folder;
    click("Save profile…");
    saveAs(folder.file("mine.json"));
    EXPECT_EQ(loadProfile(folder.file("mine.json")), current().device);
    choose("Device", "NVIDIA H200 (");
    settle();
    EXPECT_EQ(current().totalTime(), before);

    writeFile(folder.file("mine.json"), "{");
    click("Open profile…");
    saveAs(folder.file("mine.json"));
    EXPECT_THAT(textOf("Error"), HasSubstr("not valid JSON"));
}

TEST_F(Panels, AClickOnASweepsPointOpensItWithoutRunningAgain)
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

TEST_F(Panels, TwoKnobsMakeAHeatMapAndACsv)
{
    open();
    openTab("Sweep");
    choose("Second knob", "streams");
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

TEST_F(Panels, ASearchThatFindsNothingSaysWhy)
{
    open();
    openTab("Sweep");
    models->runs.runCommand({experimentOf("workload=heat")});
    settle();
    click("Find the best");
    settle();
    EXPECT_THAT(textOf("Error"), HasSubstr("which the heat workload lacks"));

    models->runs.runCommand({experimentOf("size=64GiB"), "c1060"});
    settle();
    click("Find the best");
    settle();
    EXPECT_TRUE(shows("Error"));
    EXPECT_THAT(textOf("Status"), testing::Not(HasSubstr("fastest")));
}

TEST_F(Panels, FindTheBestOpensAFasterRun)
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

} // namespace
} // namespace warpline::test
