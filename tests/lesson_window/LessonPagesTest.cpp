#include "engine/base/Files.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/TeachingTest.h"

#include <QApplication>
#include <QJsonArray>
#include <QPlainTextEdit>
#include <QScrollArea>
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
    click("Next");
    click("Predict C");
    for (int page = 0; page < 2; ++page) {
        EXPECT_THAT(lessonText(),
                    testing::AllOf(HasSubstr("How long does the host spend"),
                                   HasSubstr("You said: Until the kernel has ended"),
                                   HasSubstr("Answer: Microseconds"), HasSubstr("simulated on NVIDIA H200")));
        press(Qt::Key_PageDown);
    }
    EXPECT_THAT(lessonText(), testing::Not(HasSubstr("The host is free")));
    click("Hint");
    EXPECT_THAT(lessonText(),
                testing::AllOf(HasSubstr("The host is free"), testing::Not(HasSubstr("Alt+Up"))));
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

TEST_F(LessonPages, TheListOpensALessonAndTicksItOnceItIsSolved)
{
    open();
    click("Lessons");
    click("Shared-memory banks");
    settle();
    EXPECT_TRUE(shows("Stride"));
    EXPECT_FALSE(shows("Padding"));
    models->classroom.turnTo(2);
    settle();
    EXPECT_EQ(models->scene.sections().front().heading(), "Baseline: Stride = 1");
    EXPECT_EQ(models->scene.sections().back().heading(), "Stride = 32");
    models->classroom.turnTo(99);
    EXPECT_TRUE(models->settings.value("solved_lessons").toArray().isEmpty());
    models->experiment.setKnobs(models->classroom.challenge()->solution.value());
    settle();
    EXPECT_TRUE(models->settings.value("solved_lessons").toArray().contains("banks"));
}

TEST_F(LessonPages, AChoiceIsTakenByAClickOnItsTextAndANumberWithinItsTolerance)
{
    open();
    openLesson("pipelining");
    click("Next");
    QTest::qWait(5);
    const QLabel& words = *find("Predict A").findChild<QLabel*>();
    QTest::mouseClick(window->windowHandle(), Qt::LeftButton, {}, words.mapTo(window.get(), QPoint(20, 8)));
    settle();
    EXPECT_THAT(lessonText(), HasSubstr("Right: Next to nothing"));

    click("Next");
    type("Your answer", "soon");
    EXPECT_THAT(lessonText(), HasSubstr("Type a number, such as 2.50 ms."));
    const double right = models->classroom.outcome().questions[1].number;
    type("Your answer", QString("%1 us").arg(qRound(1150 * right)));
    EXPECT_THAT(lessonText(),
                testing::AllOf(HasSubstr("in eight chunks and four streams?"), HasSubstr("Right:")));
}

TEST_F(LessonPages, AClickerTurnsThePageWhereverTheFocusIs)
{
    open();
    openLesson("races");
    int tried = 0;
    for (QWidget* widget : window->findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->focusPolicy() == Qt::NoFocus || !widget->isEnabled())
            continue;
        ++tried;
        QTest::keyClick(widget, Qt::Key_PageDown);
        EXPECT_EQ(models->classroom.page(), 1) << widget->accessibleName().toStdString();
        QTest::keyClick(find<QPlainTextEdit>("Script").viewport(), Qt::Key_PageUp);
        EXPECT_EQ(models->classroom.page(), 0);
    }
    EXPECT_GT(tried, 8);
}

TEST_F(LessonPages, ALessonMeasuresOnTheGpuAndItsChallengeSimulates)
{
    open(true);
    openLesson("pinned");
    EXPECT_EQ(current().trace.source, Source::Measured);
    EXPECT_TRUE(shows("Host memory"));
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
}

/// The parameter says whether the window is in projector mode.
class PageFit : public TeachingTest, public testing::WithParamInterface<bool> {};

// With WARPLINE_LESSON_PICTURES set to a folder, it saves a picture of each page there.
TEST_P(PageFit, EveryPageFitsAt720Lines)
{
    const QString pictures = qEnvironmentVariable("WARPLINE_LESSON_PICTURES");
    open();
    window->setProjecting(GetParam());
    window->showNormal();
    window->resize(1280, 720);
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        openLesson(lesson->id);
        for (int page = 0; page < models->classroom.pageCount(); ++page) {
            // A wrong answer takes more room than a right one.
            if (page > 0 && models->classroom.currentPage().kind == lessons::PageKind::Question)
                models->classroom.respond(shows("Your answer") ? ui::Response{.number = 1}
                                                               : ui::Response{.choice = 1});
            if (models->classroom.page() != page)
                models->classroom.turnTo(page);
            settle();
            QTest::qWait(5);
            const std::string name =
                fmt::format("{}-{}-{}", GetParam() ? "projector" : "desk", lesson->id, page);
            EXPECT_EQ(find<QScrollArea>("Page of the lesson").verticalScrollBar()->maximum(), 0) << name;
            EXPECT_EQ(window->size(), QSize(1280, 720)) << name;
            if (!pictures.isEmpty())
                window->grab().save(pictures + ui::qt("/" + name + ".png"));
        }
    }
}

INSTANTIATE_TEST_SUITE_P(LessonPages, PageFit, testing::Bool());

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
