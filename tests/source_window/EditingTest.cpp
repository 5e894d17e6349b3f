#include "engine/base/Resources.h"
#include "engine/workloads/Workloads.h"
#include "tests/source_window/SourceWindowTest.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>

#include <fstream>

namespace warpline::test {
namespace {

using testing::ElementsAre;

class OwnProgram : public SourceWindowTest {};

TEST_F(OwnProgram, ItStandsBesideItsTimelineAndABarAndItsLineSelectEachOther)
{
    openHomework();
    EXPECT_EQ(runCount(), 1);
    EXPECT_EQ(textOf("Source file"), "homework.cu");
    EXPECT_TRUE(code().isReadOnly());
    EXPECT_FALSE(shows("Workload"));

    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K"));
    EXPECT_THAT(code().markedLines(), ElementsAre(5));
    clickLine(6);
    ASSERT_TRUE(timeline().view().selection);
    EXPECT_EQ(current().trace.operations[timeline().view().selection->item.operation()].kind,
              OpKind::Download);
    clickLine(7);
    EXPECT_EQ(selectedLabel(), "cudaDeviceSynchronize");

    click("Close");
    settle();
    EXPECT_TRUE(shows("Workload"));
    EXPECT_FALSE(shows("Your source"));
    EXPECT_TRUE(models->source.watchedFiles().isEmpty());
}

TEST_F(OwnProgram, EachKindOfSaveRunsItAgainUnderThePreviousRun)
{
    const std::string header = folder.file("beside.h");
    const std::string comments(300, '\n');
    writeFile(header, "// one\n");
    openHomework(std::string(homework) + comments);
    EXPECT_EQ(models->scene.baseline(), nullptr);
    code().scrollToLine(120);
    const Nanoseconds first = current().totalTime();

    saveAndAwaitRun(path, homeworkWith("2ms", "5ms") + comments);
    EXPECT_EQ(current().totalTime(), first + 3 * millisecond);
    EXPECT_EQ(models->scene.baseline()->run().totalTime(), first);
    EXPECT_EQ(code().firstVisibleLine(), 120);

    // This editor writes into the file.
    std::ofstream(path) << homeworkWith("2ms", "6ms");
    ASSERT_TRUE(QTest::qWaitFor([&] { return current().totalTime() == first + 4 * millisecond; }, 30'000));
    // This one moves the old file away first, and takes its time.
    std::filesystem::rename(path, path + "~");
    giveTimeToRun();
    saveAndAwaitRun(path, homework);
    EXPECT_EQ(current().totalTime(), first);

    saveAndAwaitRun(header, "// two\n");
    choose("Source files", "beside.h");
    EXPECT_EQ(lineText(1), "// two");

    const std::size_t runs = runCount();
    writeFile(path, homework);
    writeFile(folder.file("notes.txt"), "Neither of these changes the program.");
    giveTimeToRun();
    EXPECT_EQ(runCount(), runs);
}

TEST_F(OwnProgram, TheBaselinesWorkStartsWithTheCurrentRuns)
{
    openHomework(homeworkWith("stream s, t", "stream s, t; hostWork(500ms)"));
    saveAndAwaitRun(path, homeworkWith("stream s, t", "stream s, t; hostWork(100ms)"));
    EXPECT_LT(timeline().view().range.length(), 3 * millisecond);

    const auto kernelIn = [this](std::size_t section) {
        const ui::Scene& scene = timeline().scene();
        const ItemRef kernel = ItemRef::of(findOperation(scene.at(section).shown->trace(), "K"));
        const ui::Located bar = ui::locate(timeline().lanes(), scene, {section, kernel}).value();
        return bar.item->start + bar.box->shift;
    };
    EXPECT_EQ(kernelIn(0), kernelIn(1));
    EXPECT_THAT(timeline().scene().front().caption(), HasSubstr("moved"));
}

TEST_F(OwnProgram, ACompileErrorStandsAtItsLineAndKeepsTheLastPicture)
{
    openHomework(homeworkWith("(out, d", "(oops, d"));
    EXPECT_THAT(lineText(6), HasSubstr("✖"));
    EXPECT_FALSE(shows("Timeline")) << "The picture of the knobs is not this program's.";

    saveAndAwaitRun(path, homework);
    EXPECT_THAT(lineText(6), Not(HasSubstr("✖")));
    EXPECT_FALSE(shows("Program notice"));
    const std::string good = current().id;

    saveAndAwaitRun(path, homeworkWith("(d, in", "(d, oops"));
    EXPECT_EQ(current().id, good);
    EXPECT_TRUE(shows("Timeline"));
    EXPECT_THAT(lineText(4), HasSubstr("✖"));
    EXPECT_THAT(textOf("Program notice"), HasSubstr("homework.cu:4"));
    code().selectAll();
    code().copy();
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), homeworkWith("(d, in", "(d, oops"));

    saveAndAwaitRun(path, homeworkWith("2ms", "1ms"));
    EXPECT_EQ(models->scene.baseline()->run().id, good);
}

TEST_F(OwnProgram, OptionsAndTheDeviceGoIntoTheRequest)
{
    const std::string other = folder.file("other.cpp");
    writeFile(other, "");
    writeFile(path, homework);
    drop({other, folder.file("unused.cuh"), path});
    type("-D values", "-D 2ms=3ms -DDEBUG");
    type("Arguments", "100 'two words'");
    type("Include folders", "-I sub");
    type("Time budget", "2");
    settle();
    const SourceProgram expected{
        {path, other}, {folder.file("sub")}, {"2ms=3ms", "DEBUG"}, {"100", "two words"}, 2 * second};
    EXPECT_EQ(compiler->requests().back().source, expected);
    openTab("Output");
    EXPECT_EQ(find<QPlainTextEdit>("Output").toPlainText().toStdString(), "Arguments: 100|two words\n");
    EXPECT_EQ(textOf("Ending"), "The program exited with status 0.");

    choose("Device", ui::qt(builtInProfile("t4").name));
    settle();
    EXPECT_EQ(current().device, builtInProfile("t4"));
    EXPECT_EQ(*current().sourceProgram(), expected);

    type("Arguments", "'open");
    EXPECT_THAT(textOf("Error"), HasSubstr("never closed"));
    EXPECT_EQ(models->source.program(), expected);
}

TEST_F(OwnProgram, AMacroIsSweptAndAPointOpens)
{
    openHomework("// #ifndef CHUNKS #define CHUNKS 8\n" + homeworkWith("2ms", "1ms * TIMES"));
    type("-D values", "TIMES=2");
    settle();
    openTab("Sweep");
    EXPECT_FALSE(shows("Find the best"));
    EXPECT_EQ(find<QLineEdit>("First values").text(), "1, 2, 4, 8");
    choose("First knob", "CHUNKS");
    EXPECT_EQ(find<QLineEdit>("First values").text(), "2, 4, 8, 16, 32");
    choose("First knob", "TIMES");
    const Nanoseconds before = current().totalTime();
    const std::size_t runs = runCount();
    type("First values", "5, 7");
    settle();
    EXPECT_EQ(runCount(), runs + 2);

    QTest::keyClick(&find("Sweep chart"), Qt::Key_Right);
    settle();
    EXPECT_EQ(current().totalTime(), before + 3 * millisecond);
    EXPECT_EQ(find<QLineEdit>("-D values").text(), "TIMES=5");
    EXPECT_EQ(runCount(), runs + 2);

    choose("First knob", "arguments");
    type("First values", "a b, c");
    settle();
    EXPECT_THAT(compiler->requests().at(runs + 2).source->arguments, ElementsAre("a", "b"));
}

TEST_F(OwnProgram, ARealGpuRunsItOnceAndShowsThePredictionAbove)
{
    compiler->hasGpu = true;
    openOn(compiler);
    click("Predict, then measure");
    settle();
    openHomework();
    ASSERT_EQ(runCount(), 1);
    EXPECT_EQ(compiler->requests().back().simulated, std::nullopt);
    EXPECT_EQ(current().trace.source, Source::Measured);
    ASSERT_NE(models->scene.visible().prediction, nullptr);
    EXPECT_EQ(models->scene.visible().prediction->trace().source, Source::Simulated);
}

TEST_F(OwnProgram, AKernelInThePipelineFollowsTheKnobs)
{
    writeFile(path, homework);
    trigger("Open a kernel in the pipeline");
    saveAs(path);
    settle();
    EXPECT_FALSE(shows("Workload"));
    type("Chunks value", "3");
    settle();
    ASSERT_EQ(runCount(), 2);
    EXPECT_THAT(compiler->requests().back().source->pipeline,
                testing::Contains(testing::Pair("chunks", "3")));
    EXPECT_TRUE(shows("Your source"));

    // A script that is opened next is not replaced by the pipeline's knobs.
    writeFile(folder.file("next.wls"), homework);
    drop({folder.file("next.wls")});
    EXPECT_EQ(current().experiment().choice(knobs::workload), "script");
    EXPECT_EQ(runCount(), 2);
}

TEST_F(OwnProgram, AKernelOpensBeforeAnyRunIsOnScreen)
{
    writeFile(path, homework);
    window.reset();
    models = std::make_unique<ui::Models>(compiler, ui::NativeTools{});
    window = std::make_unique<ui::MainWindow>(*models);
    models->runs.runProgram({.files = {path}, .pipeline = savedForm(experimentOf("chunks=3"))}, {});
    settle();
    EXPECT_EQ(runCount(), 1);
}

TEST_F(OwnProgram, ClosingAProgramCancelsItsSweep)
{
    openHomework();
    compiler->loopsForEver = true;
    models->runs.startTask([request = models->source.request()](Backend& backend, const ui::JobContext& job) {
        backend.run(request, job.stop, job.progress);
    });
    models->source.close();
    EXPECT_TRUE(QTest::qWaitFor([&] { return !models->jobs.isBusy(); }, 30'000));
}

TEST_F(OwnProgram, AnEndlessProgramShowsProgressAndCanBeCancelled)
{
    openHomework();
    const std::string good = current().id;
    compiler->loopsForEver = true;
    click("Run");
    ASSERT_TRUE(QTest::qWaitFor([&] { return textOf("Status") == "Running the program…"; }, 30'000));
    click("Cancel");
    settle();
    EXPECT_EQ(current().id, good);
    EXPECT_EQ(textOf("Status"), "Cancelled.");
    EXPECT_TRUE(models->source.isOutdated());
}

TEST_F(OwnProgram, NvccIsInstalledOnlyAfterSayingWhatThatFetches)
{
    compiler->hasNvcc = false;
    models->tools.hasNvcc = [this] { return compiler->hasNvcc.load(); };
    models->tools.describeNvccInstall = [] { return "It fetches five wheels."; };
    models->tools.installNvcc = [this](const auto&, const auto&) { compiler->hasNvcc = true; };
    openHomework();
    EXPECT_THAT(textOf("Program notice"), HasSubstr("nvcc is not installed"));
    EXPECT_EQ(lineText(2), "device d = 4MiB");

    click("Install nvcc…");
    EXPECT_EQ(window->findChild<QMessageBox*>()->text(), "It fetches five wheels.");
    answer(QMessageBox::Cancel);
    EXPECT_FALSE(compiler->hasNvcc);
    click("Install nvcc…");
    answer(QMessageBox::Ok);
    EXPECT_EQ(runCount(), 1);
    EXPECT_TRUE(shows("Timeline"));
    EXPECT_FALSE(shows("Program notice"));
}

TEST_F(OwnProgram, EachExampleIsOfferedAsACopyThatIsNeverOverwritten)
{
    models->settings.set("examples", ui::qt(folder.file("my examples")));
    int offered = 0;
    for (const EmbeddedFile& file : embeddedFiles()) {
        if (!file.path.starts_with("resources/examples/"))
            continue;
        const std::string name = std::filesystem::path(file.path).filename();
        trigger(ui::qt("(" + name + ")"));
        EXPECT_EQ(readFile(folder.file("my examples/" + name), mib), file.contents);
        EXPECT_EQ(textOf("Source file"), name);
        ++offered;
    }
    EXPECT_EQ(offered, 5);

    writeFile(folder.file("my examples/race.cu"), homework);
    trigger("(race.cu)");
    EXPECT_EQ(readFile(folder.file("my examples/race.cu"), mib), homework);
    EXPECT_EQ(lineText(2), "device d = 4MiB");
}

} // namespace
} // namespace warpline::test
