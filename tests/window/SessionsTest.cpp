#include "engine/base/Files.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/WindowTest.h"
#include "ui/Text.h"
#include "ui/timeline/TimelineView.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QDropEvent>
#include <QFileDialog>
#include <QListWidget>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSlider>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>

namespace warpline::test {
namespace {

class Sitting : public WindowTest {
protected:
    void drop(const std::string& path)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(ui::qt(path))});
        QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent letGo({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window.get(), &enter);
        QApplication::sendEvent(window.get(), &letGo);
        settle();
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        window->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
        timeline().setFocus();
        QTest::keyClick(&timeline(), key, modifiers);
        settle();
    }

    void clickRow(const QString& table, int row)
    {
        auto& view = find<QAbstractItemView>(table);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                          view.visualRect(view.model()->index(row, 0)).center());
        settle();
    }

    void setChunks(const QString& chunks)
    {
        type("Chunks value", chunks);
        settle();
    }

    void answerWith(const QString& text)
    {
        const auto* box = window->findChild<QMessageBox*>();
        ASSERT_NE(box, nullptr);
        for (QAbstractButton* button : box->buttons()) {
            if (button->text() == text)
                button->click();
        }
        QTest::qWait(5);
        settle();
    }

    void saveWithNotes(const std::string& path, const std::string& notes)
    {
        models->history.setNotes(notes);
        models->documents.save(ui::qt(path));
        settle();
    }

    /// Opens the session in a second window's models, and saves other notes in it.
    static void saveInOtherWindow(const std::string& path, const std::string& notes)
    {
        ui::Models other(std::make_shared<PretendGpu>(), {});
        other.documents.open({ui::qt(path)});
        ASSERT_TRUE(QTest::qWaitFor([&] { return !other.jobs.isBusy(); }, 60'000));
        other.history.setNotes(notes);
        other.documents.save(ui::qt(path));
        ASSERT_TRUE(QTest::qWaitFor([&] { return !other.jobs.isBusy(); }, 60'000));
    }

    static std::string notesIn(const std::string& path) { return openFile(path).session.notes; }

    /// Writes three runs, of 2, 3 and 4 chunks. The last is the current one.
    std::string writeThreeRuns() const
    {
        Session session{.notes = "three runs"};
        for (const char* flags : {"chunks=2", "chunks=3", "chunks=4"})
            session.runs.push_back({.run = simulated(flags), .name = flags});
        saveSession(session, folder.file("three.warpline"));
        return folder.file("three.warpline");
    }

    std::int64_t chunks() const { return current().experiment().number(knobs::chunks); }

    TemporaryFolder folder;
    const std::string capture = dataFile("traces/h200-depth-pinned.sqlite.gz");
};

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
    click("Go back to it");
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
    choose("Lanes", "Lane per stream");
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
    for (const char* button : {"Go back to it", "Compare"}) {
        click(button);
        settle();
        EXPECT_THAT(textOf("Error"), HasSubstr("Cannot open " + path));
        EXPECT_EQ(chunks(), 4);
        click("Dismiss");
    }

    clickRow("History", 1);
    click("Go back to it");
    settle();
    EXPECT_EQ(chunks(), 3);
    const std::weak_ptr<const warpline::Run> visited = ui::runOf(models->scene.current());
    clickRow("History", 2);
    click("Go back to it");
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

TEST_F(Sitting, ATraceCanBeFocusedSearchedAndSummed)
{
    open();
    drop(capture);
    EXPECT_FALSE(shows("Chunks"));
    const QAbstractItemModelTester ranges(find<QTableView>("NVTX ranges").model());
    EXPECT_EQ(textOf("Span"), "659 ms");
    clickRow("NVTX ranges", 1);
    EXPECT_THAT(textOf("Trace facts"), HasSubstr("8 kernels"));
    EXPECT_THAT(textOf("Timing note"), HasSubstr("limited to the range “pipeline”"));
    click("Focus");
    settle();
    EXPECT_THAT(textOf("Trace facts"), HasSubstr("16 kernels"));

    type("Search", "ADD(");
    EXPECT_EQ(textOf("Matches"), "1/16");
    EXPECT_EQ(selectedLabel(), "add");
    openTab("Summary");
    const QAbstractItemModelTester totals(find<QTableView>("Summary").model());
    clickRow("Summary by", 1);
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
    clickRow("NVTX ranges", 1);
    click("Pin as baseline");
    settle();
    drop(capture);
    clickRow("NVTX ranges", 1);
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
