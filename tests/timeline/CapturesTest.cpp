// Imported traces in the window, alone and beside a run.

#include "tests/timeline/CaptureTest.h"

#include <QAbstractItemModelTester>
#include <QTableView>
#include <QTextBrowser>

namespace warpline::test {
namespace {

void focusOnPipeline(ui::Models& models)
{
    models.scene.setFocus(focusOnRange(models.scene.current()->trace(), "pipeline", 1));
}

TEST_F(Sitting, ATraceCanBeFocusedSearchedAndSummed)
{
    open();
    drop(capture);
    EXPECT_FALSE(shows("Chunks"));
    focusOnPipeline(*models);
    settle();
    EXPECT_THAT(textOf("Trace facts"), HasSubstr("8 kernels"));
    EXPECT_THAT(textOf("Timing note"), HasSubstr("limited to the range “pipeline”"));
    press(Qt::Key_L, {});
    EXPECT_THAT(textOf("Trace facts"), HasSubstr("16 kernels"));
    EXPECT_EQ(textOf("Span"), "659 ms");

    type("Search", "ADD(");
    EXPECT_EQ(textOf("Matches"), "1/16");
    EXPECT_EQ(selectedLabel(), "add");
    openTab("Summary");
    const QAbstractItemModelTester totals(find<QTableView>("Summary").model());
    clickRow("Table to show", 1);
    clickRow("Summary", 0);
    EXPECT_EQ(std::ranges::count(timeline().view().highlighted, true), 35);

    click("Back to the knobs");
    settle();
    EXPECT_EQ(current().trace.source, Source::Simulated);
    EXPECT_TRUE(shows("Chunks"));
}

TEST_F(Sitting, TheSameRangeOfTwoCapturesIsComparedFromItsStart)
{
    open();
    drop(dataFile("traces/h200-serial-pinned.sqlite.gz"));
    focusOnPipeline(*models);
    settle();
    click("Pin as baseline");
    settle();
    drop(capture);
    focusOnPipeline(*models);
    settle();
    click("Keep");
    settle();
    EXPECT_EQ(timeline().scene().back().heading(), "h200-depth-pinned.sqlite.gz, the range “pipeline”");
    EXPECT_LT(ui::lengthOf(timeline().scene()), 11 * millisecond);
    EXPECT_EQ(textOf("Speed-up"), "1.41×");
}

TEST_F(Sitting, RunningUnderNsysShowsBothTimelinesWithALinkedSelection)
{
    const ScopedVariable nsys("WARPLINE_NSYS", makePretendNsys(folder.path()));
    open(true);
    press(Qt::Key_F5, Qt::ShiftModifier);
    saveAs(folder.file("s.warpline"));
    settle();
    ASSERT_EQ(timeline().scene().front().role, ui::Section::Role::Nsys);
    EXPECT_THAT(find<QTextBrowser>("Findings").toPlainText().toStdString(), HasSubstr("32 of 32 operations"));
    EXPECT_EQ(models->documents.currentReport().parent_path(), folder.path());
    EXPECT_EQ(openFile(folder.file("s.warpline")).session.runs.size(), 2);

    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("C5"));
    const ui::Selection twin = ui::twinOf(timeline().scene(), timeline().view().selection.value()).value();
    EXPECT_EQ(labelOf(timeline().scene()[twin.section].shown->trace(), twin.item), "C5");
    EXPECT_THAT(find<QTextBrowser>("Details").toPlainText().toStdString(), HasSubstr("In nsys"));
}

TEST_F(Sitting, ACaptureByHandOpensBesideItsRun)
{
    open();
    drop(dataFile("sessions/h100-sweep.warpline"));
    drop(dataFile("traces/h100-sweep.sqlite.gz"));
    ASSERT_NE(models->scene.visible().correlation, nullptr);
    EXPECT_EQ(models->scene.visible().correlation->matched(), 16);
}

TEST_F(Sitting, ALoneShortOperationAmongManyStaysVisible)
{
    open();
    warpline::Run run = *simulated("");
    run.trace = madeUpTrace(300'000);
    Operation lone = run.trace.operations[idAt<OpId>(150'000)];
    lone.kind = OpKind::Memset;
    lone.end = lone.start;
    const OpId id = run.trace.operations.add(lone);
    models->scene.present(
        {ui::prepareToShow(analyzeRun(std::make_shared<const warpline::Run>(std::move(run))))});
    settle();
    const ui::Located bar = ui::locate(timeline().lanes(), timeline().scene(), {0, ItemRef::of(id)}).value();
    const QRectF place = timeline().lanes().rectOf(*bar.box, lone.start, lone.end);
    EXPECT_GT(
        timeline().grab().toImage().pixelColor(qRound(place.left()), qRound(place.center().y())).saturation(),
        100);
}

} // namespace
} // namespace warpline::test
