#include "engine/analysis/SourceLines.h"
#include "tests/source_window/SourceWindowTest.h"
#include "ui/figure/FigureFiles.h"

#include <QComboBox>
#include <QTabBar>
#include <QTableWidget>

namespace warpline::test {
namespace {

using testing::ElementsAre;

/// Its first line loads neighbouring words, and its second stores a word in every cache line.
KernelCounts scatteringKernel(const std::string& name)
{
    LineCounts load{{1}, {.warpInstructions = 10, .threadInstructions = 320, .loads = {10, 40, 40}}};
    LineCounts store{{2}, {.warpInstructions = 10, .threadInstructions = 320, .stores = {10, 320, 40}}};
    for (Bytes lane = 0; lane < warpSize; ++lane) {
        load.globalSample.addresses.push_back(4 * lane);
        store.globalSample.addresses.push_back(128 * lane);
    }
    load.globalSample.width = store.globalSample.width = 4;
    return {.name = name,
            .location = {1},
            .launches = 1,
            .resources = {.threads = 256, .registersPerThread = 18},
            .limit = KernelLimit::DeviceMemory,
            .total = {.warpInstructions = 20,
                      .threadInstructions = 640,
                      .loads = {10, 40, 40},
                      .stores = {10, 320, 40}},
            .lines = {load, store}};
}

class ProgramMessages : public SourceWindowTest {};

TEST_F(ProgramMessages, RacesAndStrayAccessesStandAtTheirLines)
{
    compiler->amend = [](Execution& execution) {
        execution.outOfBounds = {{.kernel = "K",
                                  .location = {2},
                                  .count = 1,
                                  .width = 4,
                                  .buffer = "d",
                                  .bufferBytes = 16,
                                  .offset = 16}};
    };
    openHomework(homeworkWith("(out, d, s)", "(out, d, t)"));
    EXPECT_THAT(lineText(2), HasSubstr("✖"));
    EXPECT_THAT(lineText(4), HasSubstr("cudaMemcpyAsync"));
    for (const int line : {5, 6})
        EXPECT_THAT(lineText(line), testing::ContainsRegex("✖.*[Rr]ace"));
    EXPECT_EQ(lineText(7), "cudaDeviceSynchronize()");
    clickLink("Show");
    EXPECT_THAT(code().markedLines(), ElementsAre(2));
}

TEST_F(ProgramMessages, ALongMessageIsWhole)
{
    std::string message;
    for (int word = 0; word < 100; ++word)
        message += fmt::format("word{} ", word);
    compiler->amend = [&](Execution& execution) { execution.diagnostics = {{{4}, false, message + "end."}}; };
    openHomework();
    // Code never wraps, so the message is broken into lines that fit.
    EXPECT_THAT(code().toPlainText().remove('\n').toStdString(), HasSubstr(message + "end."));
    for (const QString& line : code().toPlainText().split('\n'))
        EXPECT_LT(line.count("word"), 20);
}

TEST_F(ProgramMessages, InsideTheKernelShowsTheCountsAndThePictureOfTheChosenLine)
{
    compiler->amend = [](Execution& execution) { execution.kernels = {scatteringKernel("K")}; };
    openHomework();
    EXPECT_THAT(lineText(2), HasSubstr("32.0 sectors"));
    window->showView("kernels");
    EXPECT_THAT(textOf("Kernel time"), testing::MatchesRegex("Estimated.*2.00 ms.*bound by device memory."));
    EXPECT_THAT(textOf("Kernel resources"),
                testing::ContainsRegex("18 registers.*100% theoretical occupancy"));
    auto& table = find<QTableWidget>("Counts by line");
    EXPECT_EQ(table.currentRow(), 1);
    EXPECT_EQ(table.item(1, 5)->text(), "320 (8.0×)");
    EXPECT_THAT(textOf("Line in words"), HasSubstr("32 sectors"));

    clickLine(1);
    EXPECT_EQ(table.currentRow(), 0);
    EXPECT_THAT(textOf("Line in words"), HasSubstr("4 sectors"));
    QTest::keyClick(&table, Qt::Key_Down);
    EXPECT_THAT(code().markedLines(), ElementsAre(2));

    click("Close");
    settle();
    EXPECT_EQ(window->views().currentId().toStdString(), "occupancy");
}

TEST_F(ProgramMessages, EveryViewAndFigureOfASampledRunSaysSo)
{
    compiler->amend = [](Execution& execution) {
        execution.kernels = {scatteringKernel("K")};
        execution.isSampled = true;
    };
    openHomework();
    const std::string figure = folder.file("figure.svg");
    for (const std::string_view view : {"timeline", "occupancy", "blocks", "kernels"}) {
        SCOPED_TRACE(view);
        window->showView(view);
        settle();
        EXPECT_EQ(textOf("Program notice"), sampledWarning);
        QWidget* page = view == "timeline" ? nullptr : window->views().current().pageWidget();
        ui::saveFigure(ui::Figure({timeline().scene(), timeline().view(), page}, {.width = 2400}), figure);
        EXPECT_THAT(readFile(figure, 64 * mib), testing::ContainsRegex("<text[^<]*races are unchecked"));
    }
}

TEST_F(ProgramMessages, ACrashKeepsItsTimelineAndOddTextStaysText)
{
    const std::string markup = "<img src=x><b>bold";
    path = folder.file(markup + " & co.cu");
    compiler->amend = [&](Execution& execution) {
        execution.ending = Ending::Crashed;
        execution.endingMessage = "It crashed. " + markup;
        execution.endingLocation = {6};
        execution.output = markup + std::string(100'000, 'x');
        execution.diagnostics = {{{9999, 1, 0}, false, markup}, {{1, 1, 7}, false, "This is in no file."}};
        execution.kernels = {scatteringKernel(markup), {}};
    };
    openHomework();
    EXPECT_TRUE(shows("Timeline"));
    EXPECT_THAT(textOf("Program notice"), HasSubstr("line 6: It crashed. " + markup));
    EXPECT_THAT(lineText(6), HasSubstr(markup));
    openTab("Output");
    EXPECT_THAT(find<QPlainTextEdit>("Output").toPlainText().toStdString(), HasSubstr(markup + "xxx"));
    window->showView("kernels");
    EXPECT_EQ(find<QComboBox>("Kernel to show").count(), 2);

    for (const QWidget* widget : window->findChildren<QWidget*>()) {
        EXPECT_FALSE(widget->toolTip().contains("<img")) << widget->toolTip().toStdString();
        const auto* label = qobject_cast<const QLabel*>(widget);
        if (label != nullptr && label->text().contains("<img")) {
            EXPECT_EQ(label->textFormat(), Qt::PlainText) << label->text().toStdString();
        }
    }
    QTest::keyClick(&find("Kernel to show"), Qt::Key_Down);
    EXPECT_EQ(find<QTableWidget>("Counts by line").rowCount(), 0);
}

TEST(LineNotes, ANoteDoesNotSplitACall)
{
    ui::CodeEdit code("Code", ui::CodeEdit::Language::Cuda);
    code.setAnnotatedText("copy(a, b,\n     stream);\nbroken(;\n}",
                          {{.location = {1}, .text = "A race (1"}, {.location = {3}, .text = "An error"}});
    EXPECT_EQ(code.toPlainText().toStdString(),
              "copy(a, b,\n     stream);\n✖ A race (1\nbroken(;\n✖ An error\n}");
}

} // namespace
} // namespace warpline::test
