#include "engine/lessons/Lesson.h"
#include "tests/source_window/SourceWindowTest.h"
#include "ui/figure/FigureFiles.h"

#include <QDir>

namespace warpline::test {
namespace {

class Trust : public SourceWindowTest {
protected:
    /// Leaves a new window that has opened a session with two runs of the homework.
    void openSessionInNewWindow()
    {
        openHomework();
        type("Arguments", "--delete <b>all</b>");
        click("Run");
        settle();
        click("Run");
        settle();
        saveSession(session);
        compiler = std::make_shared<PretendCompiler>();
        openOn(compiler);
        models->experiment.setKnobs(withKnobs(models->experiment.knobs(), {{"chunks", "3"}}));
        settle();
        drop({session});
    }

    void expectNothingRunsOnASave()
    {
        EXPECT_TRUE(models->source.watchedFiles().isEmpty());
        const std::size_t before = runCount();
        writeFile(path, readFile(path, mib) + "// saved\n");
        giveTimeToRun();
        EXPECT_EQ(runCount(), before);
    }

    std::string session = folder.file("work.warpline");
};

TEST_F(Trust, NothingButRunRunsTheProgramOfASession)
{
    openSessionInNewWindow();
    EXPECT_EQ(lineText(2), "device d = 4MiB");
    EXPECT_TRUE(shows("Timeline"));
    expectNothingRunsOnASave();

    choose("Device", ui::qt(builtInProfile("t4").name));
    type("-D values", "N=1");
    click("Live");
    click("Live");
    trigger("Undo knob change");
    models->experiment.undo();
    choose("Baseline", "No baseline");
    choose("Baseline", "Previous run");
    models->runs.setPredicting(true);
    click("Pin as baseline");
    models->scene.visit(models->history.runs().front().run);
    settle();
    models->scene.compareWith(models->history.runs().back().run);
    settle();
    EXPECT_TRUE(shows("Your source"));

    const std::string figure = folder.file("figure.svg");
    ui::saveFigure(ui::Figure({timeline().scene(), timeline().view()}, {}), figure);
    drop({figure});
    models->classroom.moveOnTo(lessons::builtInLessons().front());
    settle();
    EXPECT_FALSE(shows("Your source"));
    models->classroom.moveOnTo(nullptr);
    giveTimeToRun();
    EXPECT_EQ(runCount(), 0);
}

TEST_F(Trust, RunSaysWhatItWillRunAndWaitsForAYes)
{
    openSessionInNewWindow();
    writeFile(path, homeworkWith("2ms", "9ms"));
    EXPECT_THAT(lineText(5), HasSubstr("2ms"));

    click("Run");
    const auto* question = window->findChild<QMessageBox*>();
    ASSERT_NE(question, nullptr);
    EXPECT_EQ(question->textFormat(), Qt::PlainText);
    EXPECT_THAT(question->text().toStdString(), HasSubstr(path + " (differs from the source on screen)"));
    EXPECT_THAT(question->text().toStdString(), HasSubstr("Arguments: --delete '<b>all</b>'"));
    answer(QMessageBox::Cancel);
    openTab("Sweep");
    type("First values", "1, 2");
    answer(QMessageBox::Cancel);
    EXPECT_EQ(runCount(), 0);
    expectNothingRunsOnASave();

    click("Run");
    answer(QMessageBox::Ok);
    EXPECT_EQ(runCount(), 1);
    EXPECT_THAT(lineText(5), HasSubstr("9ms"));
    saveAndAwaitRun(path, homework);
}

TEST_F(Trust, GoingBackInTheHistoryEndsTheWatch)
{
    openHomework();
    click("Keep");
    saveAndAwaitRun(path, homeworkWith("2ms", "9ms"));
    models->scene.visit(models->history.runs().front().run);
    settle();
    EXPECT_THAT(lineText(5), HasSubstr("2ms"));
    EXPECT_EQ(runCount(), 2);
    expectNothingRunsOnASave();

    // The person has run this program in this window, so there is no question.
    click("Run");
    settle();
    EXPECT_EQ(runCount(), 3);
}

TEST_F(Trust, RecoveryRunsNothing)
{
    const std::string data = folder.file("data");
    const std::string afterCrash = folder.file("crashed");
    dataFolder = ui::qt(data);
    openOn(compiler);
    openHomework();
    click("Keep");
    const QDir unsaved(dataFolder + "/unsaved");
    const auto copies = [&] { return QDir(unsaved.path()).entryList({"*.warpline"}); };
    ASSERT_TRUE(QTest::qWaitFor([&] { return !copies().isEmpty(); }, 30'000));
    std::filesystem::create_directories(afterCrash + "/unsaved");
    ASSERT_TRUE(
        QFile::copy(unsaved.filePath(copies().front()), ui::qt(afterCrash) + "/unsaved/" + copies().front()));

    dataFolder = ui::qt(afterCrash);
    compiler = std::make_shared<PretendCompiler>();
    openOn(compiler);
    models->documents.recover();
    settle();
    EXPECT_EQ(lineText(2), "device d = 4MiB");
    expectNothingRunsOnASave();
    EXPECT_EQ(runCount(), 0);
}

} // namespace
} // namespace warpline::test
