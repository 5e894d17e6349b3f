#include "engine/core/Files.h"
#include "engine/workloads/add/Add.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/WindowTest.h"
#include "ui/figure/FigureFiles.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QInputDialog>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

namespace warpline::test {
namespace {

class Teaching : public WindowTest {
protected:
    void openLesson(const std::string& id)
    {
        window->classroom().open(lessons::loadLesson(id));
        settle();
    }
    std::string lessonText() const { return find<QTextBrowser>("Lesson").toPlainText().toStdString(); }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        QTest::keyClick(window.get(), key, modifiers);
        settle();
    }
    void answer(QMessageBox::StandardButton button)
    {
        auto* box = window->findChild<QMessageBox*>();
        ASSERT_NE(box, nullptr);
        box->button(button)->click();
        QTest::qWait(5);
        settle();
    }
    void afterTyping()
    {
        QTest::qWait(120);
        settle();
    }
    void takeCommand(const QString& flags)
    {
        QApplication::clipboard()->setText("warpline run " + flags);
        press(Qt::Key_V);
    }
};

TEST_F(Teaching, TheTimelineFollowsTheTypingAndAMistakeShowsAtItsPlace)
{
    open();
    const Nanoseconds before = current().totalTime();
    click("Edit as script");
    settle();
    EXPECT_TRUE(isScript(current().experiment));
    EXPECT_EQ(current().totalTime(), before);

    auto& editor = find<QPlainTextEdit>("Script");
    editor.moveCursor(QTextCursor::End);
    QTest::keyClicks(&editor, "; hostWork(3");
    afterTyping();
    EXPECT_THAT(textOf("Script message"), HasSubstr("A time needs a unit"));
    EXPECT_FALSE(shows("Error"));
    QTest::keyClicks(&editor, "ms)");
    afterTyping();
    EXPECT_FALSE(shows("Script message"));
    EXPECT_EQ(current().totalTime(), before + 3 * millisecond);
    EXPECT_TRUE(window->documents().isModified());
}

TEST_F(Teaching, ALessonIsPredictedExplainedAndSolvedByMovingALine)
{
    open();
    openLesson("serial");
    click("Predict A");
    EXPECT_THAT(lessonText(), testing::AllOf(HasSubstr("No. The run says: A tiny part"),
                                             HasSubstr("simulated on NVIDIA H200")));
    press(Qt::Key_PageDown);
    EXPECT_THAT(lessonText(), HasSubstr("✗ Save at least"));
    EXPECT_FALSE(find("Device").isEnabled());

    auto& editor = find<QPlainTextEdit>("Script");
    editor.moveCursor(QTextCursor::End);
    QTest::keyClick(&editor, Qt::Key_Up, Qt::AltModifier);
    afterTyping();
    EXPECT_THAT(lessonText(), HasSubstr("Solved"));
    click("Close the lesson");
    answer(QMessageBox::Discard);
    EXPECT_TRUE(find("Device").isEnabled());
    EXPECT_EQ(current().experiment, experimentOf("work=2000"));
}

TEST_F(Teaching, ALessonMeasuresOnTheGpuAndItsChallengeSimulates)
{
    open(true);
    openLesson("pinned");
    EXPECT_EQ(current().trace.source, Source::Measured);
    EXPECT_TRUE(shows("Chunks"));
    EXPECT_FALSE(shows("Block size"));
    window->classroom().turnTo(99);
    settle();
    openTab("Findings");
    EXPECT_THAT(find<QTextBrowser>("Findings").toPlainText().toStdString(), HasSubstr("ageable"));
    EXPECT_FALSE(find<QTextBrowser>("Findings").toPlainText().contains("Try it"));
    click("Pinned");
    settle();
    EXPECT_EQ(current().trace.source, Source::Simulated);
    EXPECT_THAT(lessonText(), HasSubstr("Solved"));
    const TemporaryFolder folder;
    window->documents().save(QString::fromStdString(folder.file("answer.warpline")));
    ASSERT_TRUE(QTest::qWaitFor([&] { return !window->documents().path().isEmpty(); }, 60'000));
    click("Close the lesson");
    settle();
    EXPECT_EQ(window->documents().path(), "") << "A later save must not replace the answer.";
    EXPECT_EQ(current().trace.source, Source::Measured);
}

TEST_F(Teaching, AnAnswerOpensAtItsChallengeEvenAfterItsFolderHasMoved)
{
    const TemporaryFolder folder;
    std::filesystem::create_directory(folder.file("week 1"));
    writeFile(folder.file("week 1/mine.lesson"), lessons::loadLesson("pinned")->source);
    const auto reopen = [&](const std::string& answer) {
        open();
        window->documents().open({QString::fromStdString(folder.file(answer))});
        settle();
        EXPECT_EQ(current().experiment.choice(knobs::memory), "pinned");
    };
    for (const auto& [lesson, answer] : {std::pair<std::string, std::string>{"pinned", "a.warpline"},
                                         {folder.file("week 1/mine.lesson"), "week 1/b.warpline"}}) {
        open();
        openLesson(lesson);
        window->classroom().turnTo(99);
        settle();
        click("Pinned");
        settle();
        window->documents().save(QString::fromStdString(folder.file(answer)));
        settle();
    }
    std::filesystem::rename(folder.file("week 1"), folder.file("moved"));
    for (const char* answer : {"a.warpline", "moved/b.warpline"}) {
        reopen(answer);
        EXPECT_THAT(lessonText(), HasSubstr("Solved"));
        EXPECT_FALSE(window->documents().isModified());
        EXPECT_EQ(window->documents().path().toStdString(), folder.file(answer));
    }
    std::filesystem::remove(folder.file("moved/mine.lesson"));
    reopen("moved/b.warpline");
    EXPECT_THAT(textOf("Error"), HasSubstr("an answer to the lesson \"pinned\", and opens without it"));
}

TEST_F(Teaching, EveryWayOutOfALessonAsksAboutAnUnsavedAnswer)
{
    open();
    openLesson("pinned");
    ui::Classroom& classroom = window->classroom();
    classroom.turnTo(99);
    settle();
    EXPECT_FALSE(window->isWindowModified());
    click("Pinned");
    settle();
    EXPECT_TRUE(window->isWindowModified());

    const std::vector<std::function<void()>> waysOut{
        [&] { click("Close the lesson"); }, [&] { classroom.moveOnTo(classroom.lesson()); },
        [&] { window->documents().open({QString::fromStdString(dataFile("traces/h200-depth-pinned.csv"))}); },
        [&] { window->documents().startNew(); }, [&] { window->close(); }};
    for (const auto& leave : waysOut) {
        classroom.turnTo(1);
        settle();
        EXPECT_TRUE(window->isWindowModified());
        leave();
        settle();
        answer(QMessageBox::Cancel);
        EXPECT_THAT(lessonText(), HasSubstr("Solved"))
            << "It turns to the answer, so that Save would hold it.";
    }
    click("Next");
    answer(QMessageBox::Discard);
    EXPECT_EQ(classroom.lesson()->id, "pipelining");
    EXPECT_FALSE(window->isWindowModified());
}

TEST_F(Teaching, AnAnswerSurvivesACrashOnAnEarlierPage)
{
    const TemporaryFolder folder;
    dataFolder = QString::fromStdString(folder.path().string());
    open();
    openLesson("pinned");
    window->classroom().turnTo(99);
    settle();
    click("Pinned");
    settle();
    const Experiment wanted = workbench->experiment();
    window->classroom().turnTo(0);
    ASSERT_NE(workbench->experiment(), wanted);

    // An earlier copy may have been made at the challenge.
    QDir unsaved(dataFolder + "/unsaved");
    ASSERT_TRUE(QTest::qWaitFor(
        [&] {
            unsaved.refresh();
            const QFileInfoList copies = unsaved.entryInfoList({"*.warpline"});
            if (copies.isEmpty())
                return false;
            const Session copy = openFile(copies.front().filePath().toStdString()).session;
            return copy.runs.at(copy.current.value()).run->experiment == workbench->experiment();
        },
        60'000));
    open();
    window->documents().recover();
    settle();
    ASSERT_NE(window->classroom().lesson(), nullptr);
    EXPECT_EQ(workbench->experiment(), wanted);
    EXPECT_THAT(lessonText(), HasSubstr("Solved"));
    EXPECT_TRUE(window->isWindowModified());
    window.reset();
}

TEST_F(Teaching, HomeworkWhoseLessonDoesNotOpenIsNotSavedOver)
{
    const TemporaryFolder folder;
    const QString homework = QString::fromStdString(folder.file("a.warpline"));
    open();
    openLesson("pinned");
    window->classroom().turnTo(99);
    window->documents().save(homework);
    ASSERT_TRUE(QTest::qWaitFor([&] { return window->documents().path() == homework; }, 60'000));
    open();
    QObject::connect(&window->documents(), &ui::Documents::changed, [&] {
        if (window->classroom().isOpening())
            window->classroom().close();
    });
    window->documents().open({homework});
    settle();
    EXPECT_EQ(current().experiment.number(knobs::work), 3000);
    EXPECT_EQ(window->classroom().lesson(), nullptr);
    EXPECT_EQ(window->documents().path(), "");
}

TEST_F(Teaching, ATraceClosesTheLessonAndIsNotComparedWithIt)
{
    open();
    openLesson("pinned");
    window->classroom().turnTo(99);
    settle();
    window->documents().open({QString::fromStdString(dataFile("traces/h200-nullkernel-pinned.sqlite.gz"))});
    settle();
    EXPECT_EQ(window->classroom().lesson(), nullptr);
    EXPECT_EQ(current().trace.source, Source::Imported);
    EXPECT_EQ(workbench->scene().size(), 1);

    openTab("Findings");
    clickLink("Show");
    EXPECT_LT(timeline().view().range.length(), 30 * millisecond) << "The two pipelines take 18 ms of 629.";
}

TEST_F(Teaching, ARacesFixIsOneClick)
{
    open();
    openLesson("races");
    window->classroom().turnTo(99);
    settle();
    EXPECT_THAT(lessonText(), HasSubstr("data race"));
    openTab("Findings");
    clickLink("Fix it");
    settle();
    EXPECT_THAT(find<QPlainTextEdit>("Script").toPlainText().toStdString(),
                HasSubstr("cudaStreamWaitEvent(copy, done"));
    EXPECT_TRUE(workbench->current()->result->races.empty());
}

TEST_F(Teaching, ABarMarksItsLineOfCodeAndALineItsBars)
{
    open();
    openTab("Code");
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K3"));
    auto& code = find<QPlainTextEdit>("CUDA code");
    EXPECT_THAT(code.extraSelections().at(0).cursor.block().text().toStdString(), HasSubstr("addPlain<<<"));

    code.setTextCursor(code.document()->find("cudaMemcpyDeviceToHost"));
    EXPECT_EQ(std::ranges::count(timeline().view().highlighted, true), 8);
    EXPECT_TRUE(timeline().view().highlighted.at(indexOf(findOperation(current().trace, "C5"))));
}

TEST_F(Teaching, SteppingMovesCallsThroughTheQueues)
{
    open();
    takeCommand("--workload script --device textbook");
    openTab("Play");
    const auto queues = [&] { return find("Queues").accessibleDescription().toStdString(); };
    EXPECT_THAT(queues(), HasSubstr("Not yet issued: in0 K0 out0 in1"));
    click("Step on");
    click("Step on");
    EXPECT_THAT(queues(), HasSubstr("Waiting for an engine: in2 in3. Running: in1 K0. Done: in0."));
    EXPECT_EQ(timeline().view().playhead, 500 * microsecond);
    openTab("Findings");
    EXPECT_FALSE(timeline().view().playhead);
}

TEST_F(Teaching, SimulatedSnapshotsAreCalledAReplay)
{
    open();
    takeCommand("--workload heat --variant racy");
    openTab("Snapshots");
    EXPECT_THAT(textOf("Source of the snapshots"),
                HasSubstr("A CPU replay in the simulated order, not a GPU's result: 4 of 5 snapshots wrong"));
}

TEST_F(Teaching, AFigureAndACopiedLineBringTheKnobsBack)
{
    open();
    takeCommand("--workload script --connections 2 --device t4");
    const Experiment wanted = workbench->experiment();
    const TemporaryFolder folder;
    for (const char* name : {"f.png", "f.svg"})
        saveFigure(ui::Figure({workbench->scene(), timeline().view()}, {}), folder.file(name));
    press(Qt::Key_L);
    writeFile(folder.file("line.txt"), QApplication::clipboard()->text().toStdString());
    for (const char* name : {"f.png", "f.svg", "line.txt"}) {
        open();
        window->documents().open({QString::fromStdString(folder.file(name))});
        settle();
        EXPECT_EQ(current().experiment, wanted) << name;
        EXPECT_EQ(current().device, builtInProfile("t4")) << name;
    }
    ui::savePng(QImage(8, 8, QImage::Format_Mono), folder.file("other.png"));
    window->documents().open({QString::fromStdString(folder.file("other.png"))});
    settle();
    EXPECT_THAT(textOf("Error"), HasSubstr("carries no knobs"));
}

TEST_F(Teaching, APinnedNoteReachesASlide)
{
    open();
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K3"));
    QTest::keyClick(&timeline(), Qt::Key_N);
    auto* question = window->findChild<QInputDialog*>();
    question->setTextValue("<i>waits</i>");
    question->accept();
    EXPECT_EQ(textOf("Pinned notes"), "1. K3: <i>waits</i>");

    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    press(Qt::Key_E);
    choose("Preset", "Slide");
    afterTyping();
    EXPECT_THAT(textOf("Figure size"), HasSubstr("1920 × 1080 pixels"));
    const TemporaryFolder folder;
    click("Save SVG…");
    saveAs(folder.file("slide"));
    EXPECT_THAT(readFile(folder.file("slide.svg"), 16 * mib), HasSubstr("1. K3: &lt;i&gt;waits"));
}

TEST_F(Teaching, EveryLessonPageFitsAt720Lines)
{
    open();
    const QFont usual = QApplication::font();
    for (const bool projecting : {false, true}) {
        window->setProjecting(projecting);
        window->showNormal();
        window->resize(1280, 720);
        for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
            openLesson(lesson->id);
            for (int page = 0; page < window->classroom().pageCount(); ++page) {
                window->classroom().turnTo(page);
                settle();
                QTest::qWait(5);
                EXPECT_EQ(find<QTextBrowser>("Lesson").verticalScrollBar()->maximum(), 0)
                    << lesson->id << page << projecting;
                EXPECT_EQ(window->size(), QSize(1280, 720)) << lesson->id << page << projecting;
            }
        }
    }
    EXPECT_GT(QApplication::font().pointSizeF(), usual.pointSizeF() * 1.15);
    window->setProjecting(false);
    EXPECT_NEAR(QApplication::font().pointSizeF(), usual.pointSizeF(), 0.01);
}

TEST_F(Teaching, EveryControlHasANameAndTakesTheKeyboard)
{
    open(true);
    openLesson("serial");
    press(Qt::Key_E);
    for (const QWidget* widget : window->findChildren<QWidget*>()) {
        // Qt's own parts of a control are named through it.
        const QWidget* parent = widget->parentWidget();
        const bool isPart =
            widget->objectName().startsWith("qt_") || parent->inherits("QComboBoxPrivateContainer") ||
            parent->inherits("QAbstractItemView") || parent->inherits("QTabBar") ||
            parent->inherits("QLineEdit") || widget->inherits("QScrollBar") ||
            !(widget->inherits("QAbstractButton") || (widget->focusPolicy() & Qt::TabFocus) != 0);
        if (isPart)
            continue;
        EXPECT_FALSE(widget->accessibleName().isEmpty())
            << widget->metaObject()->className() << " in " << parent->metaObject()->className();
        EXPECT_TRUE((widget->focusPolicy() & Qt::TabFocus) != 0 || widget->property("checkable").toBool())
            << widget->accessibleName().toStdString();
    }
}

TEST_F(Teaching, TheLabsCurvesAreMeasuredWhenAsked)
{
    open(true);
    takeCommand("--workload stride");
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
