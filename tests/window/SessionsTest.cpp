#include "engine/base/Files.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/Sitting.h"
#include "ui/Text.h"
#include "ui/timeline/TimelineView.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QSlider>
#include <QTableView>
#include <QTest>

namespace warpline::test {
namespace {

TEST_F(Sitting, UndoGoesBackAWholeDrag)
{
    open();
    setChunks("2");
    auto& slider = find<QSlider>("Chunks");
    QTest::mouseRelease(&slider, Qt::LeftButton, {}, dragSlider(slider, 3));
    settle();
    ASSERT_EQ(chunks(), 5);
    press(Qt::Key_Z);
    EXPECT_EQ(chunks(), 2);
    press(Qt::Key_Z);
    EXPECT_EQ(chunks(), 8);
    press(Qt::Key_Y);
    EXPECT_EQ(chunks(), 2);
}

TEST_F(Sitting, KeptRunsCanBeVisitedRenamedAndCompared)
{
    open();
    click("Keep");
    setChunks("3");
    setChunks("2");
    click("Keep");
    openTab("History");
    ASSERT_EQ(find<QTableView>("History").model()->rowCount(), 2) << "A live run that was not kept is gone.";
    clickRow("History", 0);
    click("Rename");
    QTest::keyClicks(QApplication::focusWidget(), "<b>Eight");
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
    settle();
    click("Compare");
    settle();
    EXPECT_EQ(timeline().scene().front().heading(), "Baseline: <b>Eight");
    EXPECT_EQ(chunks(), 2);
    click("Show");
    settle();
    EXPECT_EQ(chunks(), 8);
    EXPECT_EQ(models->experiment.knobs().number(knobs::chunks), 8);
    click("Remove");
    settle();
    EXPECT_THAT(timeline().scene().back().heading(), testing::Not(HasSubstr("Eight")));
}

TEST_F(Sitting, ASaveCannotBeCancelledAndIsNotSaidToBe)
{
    open();
    models->documents.save(QString::fromStdString(folder.file("s.warpline")));
    QStringList notes;
    const QObject listener;
    QObject::connect(&models->notifier, &ui::Notifier::noted, &listener,
                     [&](const QString& note) { notes << note; });
    models->jobs.cancel();
    settle();
    EXPECT_EQ(notes, QStringList{QString::fromStdString("Saved " + folder.file("s.warpline"))});
}

TEST_F(Sitting, AMeasuredSessionOpensAsItWasLeftOnAMachineWithNoGpu)
{
    open(true);
    setChunks("3");
    click("Pin as baseline");
    setChunks("5");
    window->timeline().setModes(LaneMode::Streams, ColorMode::Chunk);
    press(Qt::Key_W, {});
    const auto zoom = timeline().zoomedTo();
    openTab("History");
    QTest::keyClicks(&find<QPlainTextEdit>("Notes"), "for Monday");
    EXPECT_TRUE(window->isWindowModified());
    press(Qt::Key_S);
    saveAs(folder.file("s"));
    settle();
    EXPECT_FALSE(window->isWindowModified());

    open();
    drop(folder.file("s.warpline"));
    ASSERT_EQ(timeline().scene().size(), 2);
    EXPECT_EQ(timeline().scene().front().shown->run().experiment().number(knobs::chunks), 3);
    EXPECT_EQ(std::tuple(chunks(), current().trace.source), std::tuple(5, Source::Measured));
    EXPECT_EQ(timeline().view().lanes, LaneMode::Streams);
    EXPECT_EQ(timeline().zoomedTo(), zoom);
    EXPECT_EQ(models->history.notes(), "for Monday");
    setChunks("6");
    EXPECT_EQ(std::tuple(chunks(), current().trace.source, current().device.name),
              std::tuple(6, Source::Simulated, "Pretend GPU"));
}

TEST_F(Sitting, ABadFileLeavesWhatWasOpen)
{
    open();
    drop(capture);
    writeFile(folder.file("cut"), readFile(capture, mib).substr(0, 5000));
    drop(folder.file("cut"));
    EXPECT_THAT(textOf("Error"), HasSubstr("truncated"));
    EXPECT_EQ(current().trace.operations.size(), 67);
    EXPECT_EQ(models->documents.recent(), QStringList{ui::qt(capture)});
}

TEST_F(Sitting, UnsavedWorkIsAskedAboutBeforeItGoes)
{
    open();
    click("Keep");
    drop(dataFile("sessions/format-1.warpline"));
    answer(QMessageBox::Cancel);
    EXPECT_EQ(models->history.runs().size(), 1);
    EXPECT_FALSE(window->close());
    answer(QMessageBox::Save);
    saveAs(folder.file("s.warpline"));
    settle();
    EXPECT_FALSE(window->isVisible());
    EXPECT_EQ(opened(folder.file("s.warpline"))->id, current().id);
}

TEST_F(Sitting, ReopeningTheOpenSessionAndSavingFirstKeepsTheNewWork)
{
    open();
    models->documents.save(ui::qt(folder.file("s.warpline")));
    settle();
    std::filesystem::last_write_time(folder.file("s.warpline"), {});
    click("Keep");
    drop(folder.file("s.warpline"));
    answer(QMessageBox::Save);
    settle();
    settle();
    EXPECT_EQ(models->history.runs().size(), 1);
}

TEST_F(Sitting, ASaveOverAnotherWindowsChangesAsksFirst)
{
    const std::string path = folder.file("s.warpline");
    open();
    saveWithNotes(path, "first");
    saveInOtherWindow(path, "from the other window");
    models->history.setNotes("mine");

    press(Qt::Key_S);
    answer(QMessageBox::Cancel);
    EXPECT_EQ(notesIn(path), "from the other window");
    EXPECT_TRUE(window->isWindowModified());

    press(Qt::Key_S);
    answerWith("Overwrite");
    EXPECT_EQ(notesIn(path), "mine");
    saveWithNotes(path, "mine again");
    EXPECT_EQ(notesIn(path), "mine again");
}

TEST_F(Sitting, ClosingOverAnotherWindowsChangesCanKeepBoth)
{
    const std::string path = writeThreeRuns();
    open();
    drop(path);
    saveInOtherWindow(path, "from the other window");
    models->history.setNotes("mine");
    window->close();
    answer(QMessageBox::Save);
    answerWith("Save under another name…");
    saveAs(folder.file("mine.warpline"));
    settle();
    EXPECT_FALSE(window->isVisible());
    EXPECT_EQ(notesIn(path), "from the other window");
    EXPECT_EQ(notesIn(folder.file("mine.warpline")), "mine");
}

TEST_F(Sitting, RecoveredWorkAsksOnlyIfItsFileHasChanged)
{
    dataFolder = ui::qt(folder.path().string());
    const auto hasCopy = [&] { return !QDir(dataFolder + "/unsaved").entryList({"*.warpline"}).isEmpty(); };
    const std::string path = writeThreeRuns();
    for (const bool changes : {false, true}) {
        open();
        drop(path);
        models->history.setNotes(changes ? "second crash" : "first crash");
        ASSERT_TRUE(QTest::qWaitFor(hasCopy, 20'000));
        open();
        if (changes)
            saveInOtherWindow(path, "from the other window");
        models->documents.recover();
        settle();
        press(Qt::Key_S);
        EXPECT_EQ(window->findChild<QMessageBox*>() != nullptr, changes);
        EXPECT_EQ(notesIn(path), changes ? "from the other window" : "first crash");
    }
}

TEST_F(Sitting, NoOutputReplacesAnInputOfAnotherKind)
{
    const auto replace = [&](const std::string& path) {
        window->findChild<QFileDialog*>()->setOption(QFileDialog::DontConfirmOverwrite);
        saveAs(path);
        settle();
    };
    const std::string trace = folder.file("trace.warpline");
    const std::string profile = folder.file("profile.json");
    writeFile(trace, readFile(capture, mib));
    open();
    drop(trace);
    click("Back to the knobs");
    openTab("Device");
    click("Save profile…");
    saveAs(profile);
    click("Open profile…");
    saveAs(profile);
    settle();
    for (const std::string& input : {trace, profile}) {
        const std::string before = readFile(input, mib);
        press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        replace(input);
        EXPECT_THAT(textOf("Error"), HasSubstr(input + " is the file being read"));
        EXPECT_EQ(readFile(input, mib), before);
    }
    press(Qt::Key_S);
    replace(trace);
    EXPECT_EQ(readFile(trace, mib), readFile(capture, mib));
    click("Save profile…");
    replace(profile);
    EXPECT_EQ(textOf("Status"), "Saved " + profile);
}

TEST_F(Sitting, OnlyWantedRunsAreLoadedAndADamagedOneGivesAnError)
{
    const std::string path = writeThreeRuns();
    std::string bytes = readFile(path, mib);
    const std::string rows = openFile(path).session.runs.front().run.packed({});
    // The file holds these rows under a longer gzip header, so only their second half is looked for.
    bytes.at(bytes.find(rows.substr(rows.size() / 2))) ^= 0x55;
    writeFile(path, bytes);

    open();
    drop(path);
    openTab("History");
    press(Qt::Key_E);
    window->findChild<QDialog*>()->reject();
    clickRow("History", 0);
    EXPECT_FALSE(shows("Error"));
    for (const char* button : {"Show", "Compare"}) {
        click(button);
        settle();
        EXPECT_THAT(textOf("Error"), HasSubstr("Cannot open " + path));
        EXPECT_EQ(chunks(), 4);
        click("Dismiss");
    }

    clickRow("History", 1);
    click("Show");
    settle();
    EXPECT_EQ(chunks(), 3);
    const std::weak_ptr<const warpline::Run> visited = ui::runOf(models->scene.current());
    clickRow("History", 2);
    click("Show");
    settle();
    EXPECT_TRUE(visited.expired());

    press(Qt::Key_S);
    EXPECT_THAT(textOf("Error"), HasSubstr("Cannot save the run \"chunks=2\""));
    EXPECT_EQ(readFile(path, mib), bytes);
    clickRow("History", 0);
    click("Remove");
    press(Qt::Key_S);
    const Session saved = openFile(path).session;
    EXPECT_EQ(std::ranges::count(saved.runs, true, &SessionRun::isKept), 2);
    EXPECT_EQ(saved.runs.at(0).name, "chunks=3");
    EXPECT_EQ(saved.notes, "three runs");
}

TEST_F(Sitting, ASessionWhoseLastRunIsCutOffOpensOnAnother)
{
    const std::string path = writeThreeRuns();
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 30);
    open();
    drop(path);
    EXPECT_THAT(textOf("Error"), HasSubstr("at run 3. It is truncated"));
    EXPECT_EQ(chunks(), 2);
    EXPECT_EQ(models->history.runs().size(), 3);
}

TEST_F(Sitting, ALabRunWithAKernelThatIsNotBuiltInOpens)
{
    warpline::Run run = *simulated("workload=stride");
    run.program.kernels[KernelId{}].key = "unknown";
    saveSession({{{std::make_shared<const warpline::Run>(run)}}}, folder.file("lab.warpline"));
    open();
    drop(folder.file("lab.warpline"));
    EXPECT_EQ(current().id, run.id);
    EXPECT_FALSE(shows("Error"));
}

TEST_F(Sitting, TextThatWasNotUtf8IsNotSavedOverItsFile)
{
    const std::string path = folder.file("old.wls");
    const std::string text = "// Caf\xE9\nhostWork(1ms)\n";
    writeFile(path, text);
    open();
    drop(path);
    models->files.askToSaveText(*window, {"Save", "Scripts", "wls", "old.wls", ui::FileContent::Script},
                                sourceTextOf(current().experiment()));
    emit window->findChild<QFileDialog*>()->fileSelected(ui::qt(path));
    EXPECT_THAT(textOf("Error"), HasSubstr("not UTF-8"));
    EXPECT_EQ(readFile(path, kib), text);
}

TEST_F(Sitting, ASaveThatEndsLateDoesNotNameTheNextSession)
{
    open();
    models->documents.save(ui::qt(folder.file("s.warpline")));
    models->documents.startNew();
    settle();
    EXPECT_EQ(models->documents.path(), "");
}

TEST_F(Sitting, WorkComesBackAfterACrashAndNotAfterACleanExit)
{
    dataFolder = ui::qt(folder.path().string());
    const auto hasCopy = [&] { return !QDir(dataFolder + "/unsaved").entryList({"*.warpline"}).isEmpty(); };
    open();
    setChunks("3");
    click("Keep");
    ASSERT_TRUE(QTest::qWaitFor(hasCopy, 20'000));

    // Destroyed and never closed, as in a crash. Closing before the work is back leaves it for the next
    // start.
    open();
    models->documents.recover();
    window->close();
    open();
    models->documents.recover();
    settle();
    EXPECT_EQ(chunks(), 3);
    EXPECT_TRUE(window->isWindowModified());
    window->close();
    answer(QMessageBox::Discard);
    EXPECT_FALSE(hasCopy());
}

} // namespace
} // namespace warpline::test
