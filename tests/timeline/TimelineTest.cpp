#include "engine/base/Files.h"
#include "engine/workloads/Workloads.h"
#include "tests/timeline/CaptureTest.h"
#include "ui/Theme.h"
#include "ui/figure/FigureFiles.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QTableView>
#include <QTextBrowser>
#include <QToolTip>

namespace warpline::test {
namespace {

class Timeline : public CaptureTest {
protected:
    void SetUp() override { open(); }
    void TearDown() override { ui::applyTheme(ui::Theme::light()); }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(&timeline(), key, modifiers);
    }
    double timeAt(QPoint point) const { return timeline().lanes().scale.timeAt(point.x()); }
    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mousePress(&timeline(), Qt::LeftButton, modifiers, from);
        QTest::mouseMove(&timeline(), to);
        QTest::mouseRelease(&timeline(), Qt::LeftButton, modifiers, to);
    }
    /// Above the label.
    QColor colorOfBar(std::string_view label)
    {
        settle();
        return timeline().grab().toImage().pixelColor(centreOfBar(label) - QPoint(0, 10));
    }
};

TEST_F(Timeline, AClickSelectsAndExplains)
{
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K4"));
    EXPECT_THAT(find<QTextBrowser>("Details").toPlainText().toStdString(),
                HasSubstr("K4 waited for upload B4 in its own stream"));
    press(Qt::Key_C);
    EXPECT_EQ(selectedLabel(), "B4");
    press(Qt::Key_Escape);
    EXPECT_EQ(selectedLabel(), "");
    EXPECT_TRUE(shows("Findings"));
}

TEST_F(Timeline, ACrowdedPictureKeepsRoomForRangeNamesAndGivesNoneToIdleEngines)
{
    models->experiment.setKnobs(makeExperiment({{"script", R"(devices 2; device d = 1MiB
        nvtxRangePush("step"); K<<<1, 1>>>() time 1ms; cudaMemcpyPeerAsync(d@1, d, 0); nvtxRangePop()
        cudaSetDevice(1); L<<<1, 1>>>() time 1ms)"}}));
    settle();
    const double lineHeight = QFontMetricsF(QApplication::font()).height();
    const ui::LaneGeometry crowded =
        ui::layOut(timeline().scene(), {}, {0, 0, 800, 50}, QApplication::font());
    std::vector<std::string> names;
    for (const ui::LaneBox& box : crowded.lanes) {
        names.push_back(box.lane->name);
        EXPECT_TRUE(!box.lane->holdsRanges || box.height >= lineHeight) << box.lane->name;
    }
    EXPECT_THAT(names, testing::IsSupersetOf({"Host ranges", "GPU 0 ranges"}));
    EXPECT_THAT(names, testing::Each(testing::Not(testing::ContainsRegex("[Uu]pload|[Dd]ownload"))));
}

TEST_F(Timeline, TheRowsFillTheirRoomAndTwoGpusWithABaselineNeedNoScrolling)
{
    EXPECT_NEAR(timeline().lanes().contentHeight, timeline().lanes().area.height(), 2);
    models->experiment.setKnobs(makeExperiment({{"gpus", "0,1"}}));
    settle();
    ASSERT_EQ(timeline().scene().size(), 2);
    EXPECT_NO_THROW(lane("GPU 1 download"));
    EXPECT_FALSE(scrolls());
    models->experiment.setKnobs(makeExperiment({}));
    models->scene.setBaselineMode(BaselineMode::None);
    settle();
    EXPECT_NEAR(timeline().lanes().contentHeight, timeline().lanes().area.height(), 2);
    window->resize(1920, 1080);
    settle();
    EXPECT_NEAR(timeline().lanes().contentHeight, timeline().lanes().area.height(), 2);
}

TEST_F(Timeline, ACreatedStreamIsNeverCalledStreamZero)
{
    pickFromView("A row for each stream");
    EXPECT_NO_THROW(lane("Default stream"));
    EXPECT_NO_THROW(lane("stream[0]"));
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K0"));
    EXPECT_THAT(pageText("Details"), HasSubstr("stream[0]"));
}

TEST_F(Timeline, ATooltipDescribesTheBar)
{
    QHelpEvent hover(QEvent::ToolTip, centreOfBar("C2"), timeline().mapToGlobal(centreOfBar("C2")));
    QApplication::sendEvent(&timeline(), &hover);
    EXPECT_THAT(QToolTip::text().toStdString(),
                testing::AllOf(HasSubstr("Download C2"), HasSubstr("16 MiB, pinned")));
}

TEST_F(Timeline, TheWheelZoomsAtTheCursorAndADragPans)
{
    const QPoint cursor = centreOfBar("K5");
    const double under = timeAt(cursor);
    const ui::TimeRange whole = timeline().view().range;
    QWheelEvent wheel(cursor, timeline().mapToGlobal(cursor), {}, {0, 480}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&timeline(), &wheel);
    EXPECT_LT(timeline().view().range.length(), whole.length() / 3);
    EXPECT_NEAR(timeAt(cursor), under, 1);

    drag(cursor, cursor - QPoint(100, 0));
    EXPECT_NEAR(timeAt(cursor - QPoint(100, 0)), under, 1);
    click("Fit");
    EXPECT_EQ(timeline().view().range, whole);
}

TEST_F(Timeline, AShiftDragMeasures)
{
    drag(centreOfBar("K3"), centreOfBar("K1"), Qt::ShiftModifier);
    EXPECT_EQ(timeline().view().measured,
              (ui::TimeRange{timeAt(centreOfBar("K1")), timeAt(centreOfBar("K3"))}));
}

TEST_F(Timeline, TheKeyboardDoesEverything)
{
    const ui::TimeRange whole = timeline().view().range;
    for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Down})
        press(key);
    EXPECT_EQ(selectedLabel(), "K0");
    press(Qt::Key_Right, Qt::ShiftModifier);
    const Trace& trace = current().trace;
    EXPECT_EQ(timeline().view().measured.value().length(),
              trace.operations[findOperation(trace, "K1")].end -
                  trace.operations[findOperation(trace, "K0")].start);
    press(Qt::Key_Z);
    const ui::TimeRange zoomed = timeline().view().range;
    EXPECT_LT(zoomed.length(), whole.length() / 4);
    press(Qt::Key_D);
    EXPECT_GT(timeline().view().range.from, zoomed.from);
    press(Qt::Key_W);
    EXPECT_LT(timeline().view().range.length(), zoomed.length());
    press(Qt::Key_F);
    EXPECT_EQ(timeline().view().range, whole);
}

TEST_F(Timeline, ColoursTellChunksStreamsOrKindsApart)
{
    EXPECT_EQ(colorOfBar("K1"), colorOfBar("C1"));
    EXPECT_NE(colorOfBar("K1"), colorOfBar("K5"));
    pickFromView("Colour by stream");
    EXPECT_EQ(colorOfBar("K1"), colorOfBar("K5"));
    EXPECT_NE(colorOfBar("K1"), colorOfBar("K2"));
    pickFromView("Colour by kind");
    EXPECT_EQ(colorOfBar("K1"), colorOfBar("K2"));
    EXPECT_NE(colorOfBar("K1"), colorOfBar("C1"));
}

TEST_F(Timeline, LanesSwitchToStreamsAndScrollToTheSelection)
{
    pickFromView("A row for each stream");
    EXPECT_EQ(centreOfBar("A1").y(), centreOfBar("C5").y());
    type("Chunks value", "64");
    type("Streams value", "64");
    settle();
    EXPECT_GT(centreOfBar("K63").y(), timeline().height());
    for (int i = 0; i < 70; ++i)
        press(Qt::Key_Down);
    EXPECT_THAT(selectedLabel(), testing::EndsWith("63"));
    EXPECT_LT(centreOfBar("K63").y(), timeline().height());
}

TEST_F(Timeline, TheTableAndTheTimelineShareTheSelection)
{
    openTab("Operations");
    auto& table = find<QTableView>("Operations");
    const QAbstractItemModelTester tester(table.model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    EXPECT_EQ(table.model()->rowCount(), 32);
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                      table.visualRect(table.model()->index(1, 0)).center());
    EXPECT_EQ(selectedLabel(), "B0");
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("C6"));
    EXPECT_EQ(table.currentIndex().siblingAtColumn(0).data().toString(), "C6");
    type("Chunks value", "2");
    settle();
    EXPECT_EQ(table.model()->rowCount(), 8);
}

TEST_F(Timeline, TheCriticalPathDimsTheRest)
{
    const QColor onPath = colorOfBar("B1");
    const QColor offPath = colorOfBar("K1");
    pickFromView("Critical path");
    EXPECT_EQ(colorOfBar("B1"), onPath);
    EXPECT_GT(colorOfBar("K1").lightness(), offPath.lightness() + 50);
}

TEST_F(Timeline, TheDarkThemeReachesThePlot)
{
    click("Dark");
    settle();
    EXPECT_EQ(timeline().grab().toImage().pixelColor(1, 1), ui::Theme::dark().card);
}

TEST_F(Timeline, EveryPictureCarriesItsDeviceKnobsAndSource)
{
    const auto caption =
        testing::AllOf(HasSubstr("Baseline, simulated on NVIDIA H200"), HasSubstr("Simulated on NVIDIA H200"),
                       HasSubstr("work 2000, block 256, kernel plain, layout depth-first, chunks 8"));
    QTest::keyClick(window.get(), Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(QApplication::clipboard()->image().text("Description").toStdString(), caption);

    const TemporaryFolder pictures;
    QTest::keyClick(window.get(), Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    saveAs(pictures.file("whole"));
    const QImage saved(QString::fromStdString(pictures.file("whole.png")));
    EXPECT_EQ(saved.width(), 1280);
    EXPECT_GT(saved.height(), 720);
    EXPECT_THAT(saved.text("Description").toStdString(), caption);
}

TEST_F(Timeline, ALoneShortOperationStaysVisibleAmongAMillion)
{
    warpline::Run run = current();
    run.program = {};
    run.trace = madeUpTrace(1'000'000);
    const OpId lone = run.trace.operations.add(
        {.start = 5 * second, .end = 5 * second + 1, .stream = StreamId{}, .kind = OpKind::Memset});
    timeline().setScene(
        {{ui::Section::Role::Current,
          ui::prepareToShow(analyzeRun(std::make_shared<const warpline::Run>(std::move(run))))}});
    settle();
    const ui::Located bar =
        ui::locate(timeline().lanes(), timeline().scene(), {0, ItemRef::of(lone)}).value();
    const QRectF rect = timeline().lanes().rectOf(*bar.box, bar.item->start, bar.item->end);
    const QPoint place(qRound(rect.left()), qRound(rect.center().y()));
    EXPECT_EQ(timeline().grab().toImage().pixelColor(place), ui::seriesColor(indexOf(OpKind::Memset)));
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, place + QPoint(2, 0));
    EXPECT_EQ(timeline().view().selection.value().item.operation(), lone);
}

} // namespace
} // namespace warpline::test
