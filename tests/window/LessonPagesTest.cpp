#include "engine/base/Files.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/TeachingTest.h"

#include <QApplication>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTableView>
#include <QTextBrowser>

namespace warpline::test {
namespace {

using LessonPages = TeachingTest;

TEST_F(LessonPages, ALessonIsPredictedExplainedAndSolvedByMovingALine)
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
    EXPECT_EQ(current().experiment(), experimentOf("work=2000"));
}

TEST_F(LessonPages, ALessonMeasuresOnTheGpuAndItsChallengeSimulates)
{
    open(true);
    openLesson("pinned");
    EXPECT_EQ(current().trace.source, Source::Measured);
    EXPECT_TRUE(shows("Chunks"));
    EXPECT_FALSE(shows("Block size"));
    models->classroom.turnTo(99);
    settle();
    openTab("Findings");
    EXPECT_THAT(find<QTextBrowser>("Findings").toPlainText().toStdString(), HasSubstr("ageable"));
    EXPECT_FALSE(find<QTextBrowser>("Findings").toPlainText().contains("Try it"));
    click("Pinned");
    settle();
    EXPECT_EQ(current().trace.source, Source::Simulated);
    EXPECT_THAT(lessonText(), HasSubstr("Solved"));
    const TemporaryFolder folder;
    models->documents.save(QString::fromStdString(folder.file("answer.warpline")));
    ASSERT_TRUE(QTest::qWaitFor([&] { return !models->documents.path().isEmpty(); }, 60'000));
    click("Close the lesson");
    settle();
    EXPECT_EQ(models->documents.path(), "") << "A later save must not replace the answer.";
    EXPECT_EQ(current().trace.source, Source::Measured);
}

TEST_F(LessonPages, ATraceClosesTheLessonAndIsNotComparedWithIt)
{
    open();
    openLesson("pinned");
    models->classroom.turnTo(99);
    settle();
    models->documents.open({QString::fromStdString(dataFile("traces/h200-nullkernel-pinned.sqlite.gz"))});
    settle();
    EXPECT_EQ(models->classroom.lesson(), nullptr);
    EXPECT_EQ(current().trace.source, Source::Imported);
    EXPECT_EQ(models->scene.sections().size(), 1);

    openTab("Findings");
    clickLink("Show");
    EXPECT_LT(timeline().view().range.length(), 30 * millisecond) << "The two pipelines take 18 ms of 629.";
}

TEST_F(LessonPages, EveryLessonPageFitsAt720Lines)
{
    open();
    const QFont usual = QApplication::font();
    for (const bool projecting : {false, true}) {
        window->setProjecting(projecting);
        window->showNormal();
        window->resize(1280, 720);
        for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
            openLesson(lesson->id);
            for (int page = 0; page < models->classroom.pageCount(); ++page) {
                models->classroom.turnTo(page);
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

TEST_F(LessonPages, OnTheProjectorTheTabsLeaveLanesAndCellsWhole)
{
    open();
    window->setProjecting(true);
    window->showNormal();
    window->resize(1280, 720);
    QTest::qWait(20);
    openTab("Code");
    QTest::qWait(20);
    EXPECT_LE(timeline().lanes().contentHeight, timeline().lanes().area.height() + 1);

    openTab("Operations");
    const auto& table = find<QTableView>("Operations");
    EXPECT_GT(table.rowHeight(0), table.fontMetrics().height());
    for (int column = 0; column < table.model()->columnCount(); ++column) {
        const QString text = table.model()->index(0, column).data().toString();
        EXPECT_GT(table.columnWidth(column), table.fontMetrics().horizontalAdvance(text) + 6) << column;
    }

    openTab("Code");
    window->setProjecting(false);
    window->resize(1280, 680);
    QTest::qWait(50);
    EXPECT_LE(timeline().lanes().contentHeight, timeline().lanes().area.height() + 1);
}

TEST_F(LessonPages, EveryControlHasANameAndTakesTheKeyboard)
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

} // namespace
} // namespace warpline::test
