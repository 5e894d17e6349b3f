#include "engine/base/Files.h"
#include "engine/workloads/add/Add.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/TeachingTest.h"

#include <QDir>

namespace warpline::test {
namespace {

using Homework = TeachingTest;

TEST_F(Homework, AnAnswerOpensAtItsChallengeEvenAfterItsFolderHasMoved)
{
    const TemporaryFolder folder;
    std::filesystem::create_directory(folder.file("week 1"));
    writeFile(folder.file("week 1/mine.lesson"), lessons::loadLesson("pinned")->source);
    const auto reopen = [&](const std::string& answer) {
        open();
        models->documents.open({QString::fromStdString(folder.file(answer))});
        settle();
        EXPECT_EQ(current().experiment().choice(knobs::memory), "pinned");
    };
    for (const auto& [lesson, answer] : {std::pair<std::string, std::string>{"pinned", "a.warpline"},
                                         {folder.file("week 1/mine.lesson"), "week 1/b.warpline"}}) {
        open();
        openLesson(lesson);
        models->classroom.turnTo(99);
        settle();
        click("Pinned");
        settle();
        models->documents.save(QString::fromStdString(folder.file(answer)));
        settle();
    }
    std::filesystem::rename(folder.file("week 1"), folder.file("moved"));
    for (const char* answer : {"a.warpline", "moved/b.warpline"}) {
        reopen(answer);
        EXPECT_THAT(lessonText(), HasSubstr("Solved"));
        EXPECT_FALSE(models->documents.isModified());
        EXPECT_EQ(models->documents.path().toStdString(), folder.file(answer));
    }
    std::filesystem::remove(folder.file("moved/mine.lesson"));
    reopen("moved/b.warpline");
    EXPECT_THAT(textOf("Error"), HasSubstr("an answer to the lesson \"pinned\", and opens without it"));
}

TEST_F(Homework, AChallengeOffersNoFixAndNamesItsFile)
{
    open();
    EXPECT_EQ(models->documents.suggestedPath(), "session.warpline");
    openLesson("races");
    models->classroom.turnTo(99);
    settle();
    openTab("Findings");
    EXPECT_THAT(find<QTextBrowser>("Findings").toPlainText().toStdString(),
                testing::AllOf(HasSubstr("Data race"), testing::Not(HasSubstr("Fix it"))));
    EXPECT_EQ(models->documents.suggestedPath(), "races.warpline");
}

TEST_F(Homework, EachChallengeIsSavedInAFileNamedForItsStudent)
{
    const TemporaryFolder folder;
    open();
    openLesson("peer-copies");
    ui::Classroom& classroom = models->classroom;
    for (const std::size_t challenge : {0, 1}) {
        classroom.turnTo(classroom.pageCount() - 2 + static_cast<int>(challenge));
        models->experiment.setKnobs(classroom.challenge()->solution.value());
        settle();
    }
    EXPECT_EQ(classroom.earnedPoints(), 15);

    click("Close the lesson");
    for (const std::string challenge : {"direct", "pipeline"}) {
        answer(QMessageBox::Save);
        giveName("student/01 ");
        const std::string name = "student-01-peer-copies-" + challenge + ".warpline";
        EXPECT_EQ(models->documents.suggestedPath().toStdString(), name);
        saveAs(folder.file(name));
        settle();
        const LessonReference saved = openFile(folder.file(name)).session.answerTo.value();
        EXPECT_EQ(saved.challenge, challenge);
        EXPECT_EQ(saved.student, "student/01");
    }
    EXPECT_EQ(classroom.lesson(), nullptr);

    models->documents.open({ui::qt(folder.file("student-01-peer-copies-direct.warpline"))});
    settle();
    EXPECT_THAT(lessonText(), testing::AllOf(HasSubstr("Send it straight"), HasSubstr("Solved")));
}

TEST_F(Homework, EveryWayOutOfALessonAsksAboutAnUnsavedAnswer)
{
    open();
    openLesson("pinned");
    ui::Classroom& classroom = models->classroom;
    classroom.turnTo(99);
    settle();
    EXPECT_FALSE(window->isWindowModified());
    click("Pinned");
    settle();
    EXPECT_TRUE(window->isWindowModified());

    const std::vector<std::function<void()>> waysOut{
        [&] { click("Close the lesson"); }, [&] { classroom.moveOnTo(classroom.lesson()); },
        [&] { models->documents.open({QString::fromStdString(dataFile("traces/h200-depth-pinned.csv"))}); },
        [&] { models->documents.startNew(); }, [&] { window->close(); }};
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

TEST_F(Homework, AnAnswerSurvivesACrashOnAnEarlierPage)
{
    const TemporaryFolder folder;
    dataFolder = QString::fromStdString(folder.path().string());
    open();
    openLesson("pinned");
    models->classroom.turnTo(99);
    settle();
    click("Pinned");
    settle();
    const Experiment wanted = models->experiment.knobs();
    models->classroom.turnTo(0);
    ASSERT_NE(models->experiment.knobs(), wanted);

    // An earlier copy may have been made at the challenge.
    QDir unsaved(dataFolder + "/unsaved");
    ASSERT_TRUE(QTest::qWaitFor(
        [&] {
            unsaved.refresh();
            const QFileInfoList copies = unsaved.entryInfoList({"*.warpline"});
            if (copies.isEmpty())
                return false;
            const Session copy = openFile(copies.front().filePath().toStdString()).session;
            return copy.runs.at(copy.current.value()).run.load()->experiment() == models->experiment.knobs();
        },
        60'000));
    open();
    models->documents.recover();
    settle();
    ASSERT_NE(models->classroom.lesson(), nullptr);
    EXPECT_EQ(models->experiment.knobs(), wanted);
    EXPECT_THAT(lessonText(), HasSubstr("Solved"));
    EXPECT_TRUE(window->isWindowModified());
    window.reset();
}

TEST_F(Homework, HomeworkWhoseLessonDoesNotOpenIsNotSavedOver)
{
    const TemporaryFolder folder;
    const QString homework = QString::fromStdString(folder.file("a.warpline"));
    open();
    openLesson("pinned");
    models->classroom.turnTo(99);
    models->documents.save(homework);
    ASSERT_TRUE(QTest::qWaitFor([&] { return models->documents.path() == homework; }, 60'000));
    open();
    QObject::connect(&models->documents, &ui::Documents::changed, [&] {
        if (models->classroom.isOpening())
            models->classroom.close();
    });
    models->documents.open({homework});
    settle();
    EXPECT_EQ(current().experiment().number(knobs::work), 3000);
    EXPECT_EQ(models->classroom.lesson(), nullptr);
    EXPECT_EQ(models->documents.path(), "");
}

} // namespace
} // namespace warpline::test
