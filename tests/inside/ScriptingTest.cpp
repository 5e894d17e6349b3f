#include "engine/base/Files.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "tests/window/TeachingTest.h"

#include <QPlainTextEdit>
#include <QSlider>
#include <QTextBlock>
#include <QTextBrowser>

namespace warpline::test {
namespace {

using Scripting = TeachingTest;

TEST_F(Scripting, TheTimelineFollowsTheTypingAndAMistakeShowsAtItsPlace)
{
    open();
    const Nanoseconds before = current().totalTime();
    click("Edit as script");
    settle();
    EXPECT_TRUE(hasSourceText(current().experiment()));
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
    EXPECT_TRUE(models->documents.isModified());
}

TEST_F(Scripting, ALetsSliderRewritesItsNumberAndOneUndoTakesTheDragBack)
{
    open();
    click("Edit as script");
    settle();
    auto& editor = find<QPlainTextEdit>("Script");
    EXPECT_EQ(editor.lineWrapMode(), QPlainTextEdit::NoWrap);
    auto& slider = find<QSlider>("chunks");
    QTest::mouseRelease(&slider, Qt::LeftButton, {}, dragSlider(slider, 2));
    settle();
    EXPECT_THAT(editor.toPlainText().toStdString(), HasSubstr("let chunks = 12,"));
    EXPECT_EQ(current().totalTime(), simulated("work=2000 chunks=12")->totalTime());
    models->experiment.undo();
    settle();
    EXPECT_THAT(editor.toPlainText().toStdString(), HasSubstr("let chunks = 8,"));

    editor.moveCursor(QTextCursor::End);
    QTest::keyClicks(&editor, "; let pause = 1ms; hostWork(pause)");
    afterTyping();
    const Nanoseconds before = current().totalTime();
    type("pause value", "3 ms");
    settle();
    EXPECT_EQ(current().totalTime(), before + 2 * millisecond);
}

TEST_F(Scripting, NothingReplacesATypedScriptUnasked)
{
    const TemporaryFolder folder;
    writeFile(folder.file("other.wls"), "hostWork(7ms)");
    open();
    click("Edit as script");
    settle();
    const auto typeMore = [this] {
        find<QPlainTextEdit>("Script").moveCursor(QTextCursor::End);
        QTest::keyClicks(&find("Script"), " // mine");
    };
    const auto openOther = [&] {
        models->documents.open({ui::qt(folder.file("other.wls"))});
        settle();
    };
    typeMore();
    openOther();
    answer(QMessageBox::Cancel);
    models->runs.openCommand({makeExperiment()});
    answer(QMessageBox::Cancel);
    EXPECT_THAT(sourceTextOf(models->experiment.knobs()), HasSubstr("// mine"));

    // The script is out of sight behind another workload, and is still asked about.
    models->experiment.setKnob(knobs::workload, "spin");
    models->runs.editAsScript();
    answer(QMessageBox::Save);
    saveAs(folder.file("mine.wls"));
    settle();
    EXPECT_THAT(readFile(folder.file("mine.wls"), mib), HasSubstr("// mine"));
    EXPECT_THAT(sourceTextOf(current().experiment()), HasSubstr("spin<<<"));

    typeMore();
    openOther();
    answer(QMessageBox::Discard);
    EXPECT_EQ(sourceTextOf(current().experiment()), "hostWork(7ms)");
    models->runs.openCommand({makeExperiment()});
    settle();
    EXPECT_FALSE(hasSourceText(current().experiment()));
}

TEST_F(Scripting, ATypedScriptIsSavedWithItsLaterChangesAndNotAsAnotherRunsScript)
{
    open();
    models->runs.editAsScript();
    settle();
    models->scene.keep();
    find<QPlainTextEdit>("Script").moveCursor(QTextCursor::End);
    QTest::keyClicks(&find("Script"), " // mine");
    afterTyping();
    models->experiment.setKnobs(withKnobs(models->experiment.knobs(), {{"chunks", "3"}}));
    settle();
    models->scene.visit(models->history.runs().front().run);
    settle();
    EXPECT_THAT(models->runs.typedScript().text(),
                testing::AllOf(HasSubstr("chunks = 3"), HasSubstr("// mine")));

    const TemporaryFolder folder;
    window->close();
    answer(QMessageBox::Save);
    saveAs(folder.file("s.warpline"));
    settle();
    ASSERT_NE(window->findChild<QMessageBox*>(), nullptr);
    EXPECT_THAT(window->findChild<QMessageBox*>()->text().toStdString(), HasSubstr("script that you typed"));
}

TEST_F(Scripting, TypingIntoAKeptRunsScriptAsksAboutTheTypedOne)
{
    open();
    models->runs.editAsScript();
    settle();
    models->scene.keep();
    const auto append = [this](const QString& text) {
        find<QPlainTextEdit>("Script").moveCursor(QTextCursor::End);
        QTest::keyClicks(&find("Script"), text);
        afterTyping();
    };
    append(" // first");
    models->scene.visit(models->history.runs().front().run);
    settle();

    append(" // second");
    answer(QMessageBox::Cancel);
    EXPECT_THAT(models->runs.typedScript().text(), HasSubstr("// first"));

    const TemporaryFolder folder;
    click("Save…");
    saveAs(folder.file("kept.wls"));
    EXPECT_THAT(models->runs.typedScript().text(), HasSubstr("// first"));

    append(" // second");
    answer(QMessageBox::Discard);
    EXPECT_TRUE(find<QPlainTextEdit>("Script").textCursor().atEnd());
    EXPECT_THAT(models->runs.typedScript().text(), HasSubstr("// second"));
    EXPECT_THAT(sourceTextOf(current().experiment()), HasSubstr("// second"));
}

TEST_F(Scripting, PeerCopiesHostFunctionsAndUncheckedLaunchesAreExplained)
{
    open();
    models->experiment.setKnobs(makeExperiment({{"script", R"(devices 2; device d = 256MiB; stream s
K<<<full, 256, 0, s>>>() time 2ms
cudaMemcpyPeerAsync(d@1, d, s) as "send"
cudaLaunchHostFunc(s) time 2ms as "save")"}}));
    settle();
    EXPECT_THAT(find<QTextBrowser>("Findings").toPlainText().toStdString(),
                HasSubstr("2 operations name no ranges: K (line 2) and save (line 4)"));
    const auto detailsOfBar = [this](std::string_view label) {
        QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar(label));
        return find<QTextBrowser>("Details").toPlainText().toStdString();
    };
    EXPECT_THAT(detailsOfBar("send"), testing::AllOf(HasSubstr("GPU 0 → GPU 1"), HasSubstr("over NVLink")));
    EXPECT_THAT(detailsOfBar("save"),
                testing::AllOf(HasSubstr("save waited for peer copy send in its own stream"),
                               HasSubstr("a thread of the driver")));
}

TEST_F(Scripting, AMistakeInALessonIsNotShownAsTheScripts)
{
    const TemporaryFolder folder;
    writeFile(folder.file("bad.lesson"), lessons::loadLesson("races")->source + "\n[nonsense]\n");
    open();
    click("Edit as script");
    settle();
    models->documents.open({ui::qt(folder.file("bad.lesson"))});
    settle();
    EXPECT_THAT(textOf("Error"), testing::ContainsRegex("[Ll]ine [0-9]+"));
    EXPECT_FALSE(shows("Script message"));
}

TEST_F(Scripting, ARacesFixIsOneClick)
{
    open();
    models->runs.runCommand({lessons::loadLesson("races")->challenges.front().start.experiment});
    settle();
    clickLink("Fix it");
    settle();
    EXPECT_THAT(find<QPlainTextEdit>("Script").toPlainText().toStdString(),
                HasSubstr("cudaStreamWaitEvent(copy, done"));
    EXPECT_TRUE(models->scene.current()->result->races.empty());
}

TEST_F(Scripting, ABarMarksItsLineOfCodeAndALineItsBars)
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

TEST_F(Scripting, SteppingMovesCallsThroughTheQueues)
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

TEST_F(Scripting, SimulatedSnapshotsAreCalledAReplay)
{
    open();
    takeCommand("--workload heat --variant racy");
    openTab("Snapshots");
    EXPECT_THAT(textOf("Source of the snapshots"),
                HasSubstr("A CPU replay in the simulated order, not a GPU's result: 4 of 5 snapshots wrong"));
}

} // namespace
} // namespace warpline::test
