#include "engine/base/Files.h"
#include "tests/source_window/PretendCompiler.h"
#include "tests/window/TeachingTest.h"

#include <QFileDialog>
#include <QPlainTextEdit>

namespace warpline::test {
namespace {

class Assignment : public TeachingTest {
protected:
    /// The window goes first, since it watches the folder.
    void TearDown() override
    {
        window.reset();
        models.reset();
    }

    TemporaryFolder folder;
    std::shared_ptr<PretendCompiler> compiler = std::make_shared<PretendCompiler>();
    std::atomic<int> checks = 0;
};

TEST_F(Assignment, ItsProgramIsSavedWhereTheStudentChoosesAndRunsOnlyWhenTheyAsk)
{
    writeFile(folder.file("mine.lesson"), R"(warpline lesson 2
id: mine
title: Mine
program work.cu:
  K<<<full, 256>>>() time 2ms
intro: Read the program.
challenge: Make it faster.
start: program=work.cu
goal: Halve its time. It takes {you.span}. | 2 * you.span <= start.span
)");
    openOn(compiler);
    models->tools.runProgram = [this](const auto&, const auto&) -> lessons::ObservedRun {
        ++checks;
        fail(ErrorKind::Usage, "The test has no compiler.");
    };
    openLesson(folder.file("mine.lesson"));
    EXPECT_EQ(find<QPlainTextEdit>("Starting program").toPlainText(), "K<<<full, 256>>>() time 2ms\n");
    click("Next");
    EXPECT_THAT(lessonText(),
                testing::AllOf(HasSubstr("Halve its time."), testing::Not(HasSubstr("It takes"))));
    EXPECT_FALSE(shows("Run and check"));

    click("Save the program…");
    giveName("student-01");
    EXPECT_THAT(window->findChild<QFileDialog*>()->selectedFiles().value(0).toStdString(),
                testing::EndsWith("/student-01-work.cu"));
    saveAs(folder.file("here.cu"));
    settle();
    EXPECT_EQ(readFile(folder.file("here.cu"), mib), "K<<<full, 256>>>() time 2ms\n");
    EXPECT_THAT(compiler->requests(), testing::IsEmpty());
    EXPECT_EQ(checks, 0);

    click("Run and check");
    settle();
    EXPECT_EQ(current().sourceProgram()->files.front(), folder.file("here.cu"));
    EXPECT_TRUE(shows("Your source"));
    EXPECT_THAT(lessonText(), HasSubstr("It could not be checked. The test has no compiler."));
    writeFile(folder.file("here.cu"), "K<<<full, 256>>>() time 1ms");
    EXPECT_TRUE(QTest::qWaitFor([this] { return checks == 2; }, 60'000));

    click("Close the lesson");
    settle();
    EXPECT_FALSE(models->source.isOpen());
}

} // namespace
} // namespace warpline::test
