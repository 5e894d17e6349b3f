// The left pane of a capture, and trying changes on it.

#include "engine/analysis/steps/Steps.h"
#include "tests/timeline/CaptureTest.h"
#include "ui/figure/Footer.h"
#include "ui/panels/RunHeading.h"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QListWidget>
#include <QTabBar>

namespace warpline::test {
namespace {

using testing::Contains;
using testing::Not;
using testing::StartsWith;

class CapturePane : public CaptureTest {
protected:
    void SetUp() override
    {
        open();
        drop(writeTraining());
    }

    void openList(const QString& title)
    {
        auto& tabs = find<QTabBar>("Capture lists");
        for (int i = 0; i < tabs.count(); ++i) {
            if (tabs.tabText(i) == title && tabs.isTabVisible(i))
                tabs.setCurrentIndex(i);
        }
        settle();
    }

    std::vector<std::string> rowsOf(const QString& list) const
    {
        const QAbstractItemModel& model = *find<QAbstractItemView>(list).model();
        std::vector<std::string> rows;
        for (int row = 0; row < model.rowCount(); ++row)
            rows.push_back(model.index(row, 0).data().toString().toStdString());
        return rows;
    }

    void chooseRow(const QString& list, const std::string& words)
    {
        const std::vector<std::string> rows = rowsOf(list);
        const auto row = static_cast<int>(
            std::ranges::find_if(rows, [&](const std::string& each) { return contains(each, words); }) -
            rows.begin());
        ASSERT_LT(row, std::ssize(rows)) << testing::PrintToString(rows);
        auto& view = find<QAbstractItemView>(list);
        view.scrollTo(view.model()->index(row, 0));
        clickRow(list, row);
    }

    const ui::Section* whatIfSection() const
    {
        const ui::Scene& scene = timeline().scene();
        const auto found = std::ranges::find(scene, ui::Section::Role::WhatIf, &ui::Section::role);
        return found != scene.end() ? &*found : nullptr;
    }
};

TEST_F(CapturePane, ACaptureOpensOnItsSteadyStepsWithAWayToTheWhole)
{
    EXPECT_THAT(textOf("Trace facts"), StartsWith("Steps 2 to 10 of 10: 18 kernels"));
    EXPECT_GT(timeline().view().range.from, (firstLoadTime - 1000) * microsecond);
    click("Whole capture");
    settle();
    EXPECT_THAT(textOf("Trace facts"), StartsWith("The whole capture: 21 kernels"));
    EXPECT_LT(timeline().view().range.from, 10 * microsecond);
    click("Steady work");
    settle();
    EXPECT_TRUE(ui::isOnSteadyWork(*models->scene.result()));
}

TEST_F(CapturePane, TheGpusRowsComeFirstAndLargestWithCommunicationApart)
{
    const std::vector<ui::LaneBox>& lanes = timeline().lanes().lanes;
    EXPECT_EQ(lanes.at(0).lane->name, "Compute");
    EXPECT_EQ(lanes.at(1).lane->name, "Communication");
    EXPECT_EQ(busyTimeOf(lanes[1].lane->rows.front()), stepCount * allReduceTime * microsecond);
    EXPECT_GT(lanes[1].height, lane("Host calls").height);
    EXPECT_FALSE(scrolls());
}

TEST_F(CapturePane, TheBarSumsToTheSpanAndShowGoesToThePause)
{
    click("Whole capture");
    settle();
    const Result& result = *models->scene.result();
    EXPECT_THAT(textOf("Breakdown title"), HasSubstr(formatDuration(result.whole.span)));
    EXPECT_EQ(result.analysis.breakdown[Activity::Communication], stepCount * allReduceTime * microsecond);
    EXPECT_THAT(find("Where the time goes").accessibleDescription().toStdString(),
                HasSubstr("communication"));

    const QAbstractItemModelTester tester(find<QAbstractItemView>("Idle time").model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    chooseRow("Idle time", "load batch N");
    const ui::TimeRange pause = timeline().view().measured.value();
    EXPECT_NEAR(pause.length(), firstLoadTime * microsecond, 100 * microsecond);
    EXPECT_LT(timeline().view().range.from, pause.from);
    EXPECT_GT(timeline().view().range.to, pause.to);
    EXPECT_THAT(pageText("Details"), HasSubstr("Launched by the operator aten::mm"));
}

TEST_F(CapturePane, StepsHaveTheirMedianAndOutliersAndOpenAlone)
{
    openList("Steps");
    EXPECT_THAT(textOf("Steps summary"), HasSubstr("The median is 1.53 ms, with 1 outlier."));
    EXPECT_THAT(rowsOf("Steps").front(), StartsWith("ProfilerStep#0 outlier"));
    chooseRow("Steps", "ProfilerStep#3");
    EXPECT_THAT(textOf("Trace facts"), StartsWith("Step 4 of 10: 2 kernels"));
    EXPECT_LT(timeline().view().range.length(), 2 * millisecond);
}

TEST_F(CapturePane, RangesAreGroupedAndTheirFilterReachesTheTimeline)
{
    openList("Ranges");
    EXPECT_THAT(rowsOf("Ranges").front(), HasSubstr("ProfilerStep#N ×10 10.0 ms"));
    type("Filter ranges", "LOAD");
    settle();
    EXPECT_EQ(rowsOf("Ranges").size(), 1);
    const std::vector<Row>& rows = lane("Host ranges").lane->rows;
    EXPECT_EQ(rows.size(), 1);
    EXPECT_EQ(rows.front().size(), stepCount);
    chooseRow("Ranges", "load batch N");
    chooseRow("Ranges", "load batch 2");
    EXPECT_THAT(textOf("Trace facts"), HasSubstr("load batch 2"));
    EXPECT_EQ(lane("Host ranges").lane->rows.size(), 1);
}

TEST_F(CapturePane, AnOperatorHasItsGpuTimeAndLightsItsKernels)
{
    openList("Operators");
    EXPECT_THAT(rowsOf("Operators"), Contains("aten::mm ×9 7.20 ms"));
    chooseRow("Operators", "aten::mm");
    EXPECT_EQ(std::ranges::count(timeline().view().highlighted, true), stepCount);
}

TEST_F(CapturePane, TwoCapturesAreComparedStepForStep)
{
    click("Compare with…");
    saveAs(writeTraining("faster.json", 300));
    settle();
    EXPECT_THAT(textOf("Comparison summary"), HasSubstr("1.03 ms where the baseline's took 1.53 ms"));
    EXPECT_EQ(rowsOf("Comparison").at(1), "gemm −500 µs");

    openList("Steps");
    chooseRow("Steps", "ProfilerStep#6");
    const ui::Scene& scene = timeline().scene();
    EXPECT_EQ(ui::stepInFocus(*scene.front().shown->result), 6);
    EXPECT_NE(scene.front().shown->shift, 0);
    EXPECT_EQ(ui::workOf(*scene.front().shown).start, ui::workOf(*scene.back().shown).start);

    openList("Compare");
    click("Swap");
    EXPECT_EQ(rowsOf("Comparison").at(1), "gemm +500 µs");
}

TEST_F(CapturePane, AFileThatDoesNotOpenLeavesNoBaseline)
{
    writeFile(folder.file("broken.json"), "no trace");
    click("Compare with…");
    saveAs(folder.file("broken.json"));
    settle();
    EXPECT_EQ(timeline().scene().size(), 1);
    drop(capture);
    EXPECT_EQ(timeline().scene().size(), 1);
}

TEST_F(CapturePane, AZoomIntoTheSteadyWorkCanBeFocusedOn)
{
    timeline().zoom(4);
    const Interval zoom = timeline().zoomedTo().value();
    press(Qt::Key_L, {});
    EXPECT_EQ(models->scene.result()->part.value().focus, Focus{zoom});
}

TEST_F(CapturePane, TryItPutsAPredictionUnderTheRealRun)
{
    EXPECT_THAT(pageText("Findings"), HasSubstr("would save"));
    clickLink("Try it");
    EXPECT_EQ(whatIfSection(), nullptr) << "It must be worked out in a job.";
    settle();
    ASSERT_NE(whatIfSection(), nullptr) << textOf("What if");
    const ui::LaneGeometry& lanes = timeline().lanes();
    EXPECT_GE(lanes.sections.front().top, lanes.sections.back().bottom);
    EXPECT_FALSE(scrolls());
    EXPECT_THAT(textOf("What if"),
                testing::AllOf(HasSubstr("Predicted:"), HasSubstr("probably lies between")));
    EXPECT_THAT(textOf("Timing note"), HasSubstr(models->whatIf.answer()->caveats.front()));
    EXPECT_THAT(ui::shortCaptionOf(timeline().scene()).toStdString(),
                StartsWith("Measured; prediction simulated."));
    clickLink("Take back");
    EXPECT_EQ(whatIfSection(), nullptr);
    EXPECT_FALSE(shows("What if"));
}

TEST_F(CapturePane, APredictionHeadsTheWindowAndTitlesItsSlide)
{
    clickLink("Try it");
    settle();
    const Prediction prediction = models->whatIf.answer().value().prediction;
    EXPECT_EQ(ui::headingOfRun(models->scene).figures.at(1).value, formatDuration(prediction.predicted));

    click("Export…");
    auto& title = find<QLineEdit>("Title");
    EXPECT_THAT(title.text().toStdString(),
                HasSubstr("saving of " + formatPercent(ratio(prediction.gain(), prediction.replay))));
    QListWidgetItem& whatIf = *find<QListWidget>("Runs in the figure").item(1);
    EXPECT_THAT(whatIf.text().toStdString(), StartsWith("What if"));
    whatIf.setCheckState(Qt::Unchecked);
    EXPECT_TRUE(QTest::qWaitFor([&] { return title.text().isEmpty(); }));

    QTest::keyClicks(&title, "Mine");
    whatIf.setCheckState(Qt::Checked);
    settle();
    EXPECT_EQ(title.text(), "Mine");
}

TEST_F(CapturePane, ChangesFromTheMenusCombineAndFollowThePart)
{
    click("Whole capture");
    settle();
    QTest::mouseClick(&timeline(), Qt::RightButton, {}, centreOfBar("gemm"));
    auto& menu = find<QMenu>("Bar menu");
    pick(menu, "Try it: Make gemm 2×");
    ASSERT_NE(whatIfSection(), nullptr) << textOf("What if");
    EXPECT_NEAR(whatIfSection()->prediction->gain(), stepCount * 400 * microsecond, 200 * microsecond);

    pick(*find<QPushButton>("Try a change").menu(), "Remove the host's waits");
    EXPECT_EQ(models->whatIf.changes().size(), 2);
    EXPECT_GT(whatIfSection()->prediction->gain(), stepCount * 700 * microsecond);
    click("Steady work");
    settle();
    EXPECT_LT(whatIfSection()->prediction->replay, firstLoadTime * microsecond);

    emit find<QLabel>("What if").linkActivated("0");
    QTest::qWait(1);
    settle();
    EXPECT_THAT(models->whatIf.changes(), testing::ElementsAre(Change{ChangeKind::NoSync}));
    drop(capture);
    EXPECT_TRUE(models->whatIf.changes().empty());
    EXPECT_EQ(whatIfSection(), nullptr);
}

TEST_F(CapturePane, ARefusalGivesItsReasonAndNoPicture)
{
    models->whatIf.add({parseChange("faster=nothing:2")});
    settle();
    EXPECT_THAT(textOf("What if"), testing::AllOf(HasSubstr("No prediction."), Not(HasSubstr("Predicted:"))));
    EXPECT_THAT(models->whatIf.refusal(), HasSubstr("nothing"));
    EXPECT_EQ(whatIfSection(), nullptr);
    click("Take all back");
    EXPECT_FALSE(shows("What if"));
}

TEST_F(CapturePane, RangesFoldToFitAndUnfoldByAClickOrASearch)
{
    drop(writeOpenRanges());
    EXPECT_FALSE(scrolls());
    EXPECT_GT(lane("Host ranges").foldedRows, 400);
    const auto clickName = [this] {
        QTest::mouseClick(&timeline(), Qt::LeftButton, {}, {30, qRound(lane("Host ranges").top) + 5});
    };
    clickName();
    EXPECT_EQ(lane("Host ranges").foldedRows, 0);
    EXPECT_TRUE(scrolls());
    clickName();
    EXPECT_FALSE(scrolls());

    type("Search", "request 300");
    EXPECT_TRUE(ui::barRect(timeline().lanes(), timeline().scene(), timeline().view().selection.value())
                    .value()
                    .intersects(timeline().lanes().area));
}

} // namespace
} // namespace warpline::test
