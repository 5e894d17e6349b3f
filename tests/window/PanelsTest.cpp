#include "engine/base/Files.h"
#include "engine/workloads/add/Add.h"
#include "tests/window/WindowTest.h"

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
            // This one ends in an ellipsis after two lines, so its tooltip must have the rest.
            if (label->accessibleName() == "Timing note") {
                EXPECT_TRUE(label->toolTip().contains(label->text().toHtmlEscaped()));
                continue;
            }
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

} // namespace
} // namespace warpline::test
