#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/Spawn.h"
#include "tests/timeline/CaptureTest.h"
#include "tests/window/TeachingTest.h"
#include "ui/figure/FigureFiles.h"

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QXmlStreamReader>

namespace warpline::test {
namespace {

using Figures = TeachingTest;

TEST_F(Figures, AFigureAndACopiedLineBringTheKnobsBack)
{
    open();
    takeCommand("--workload script --connections 2 --device t4");
    const Experiment wanted = models->experiment.knobs();
    const TemporaryFolder folder;
    for (const char* name : {"f.png", "f.svg"})
        saveFigure(ui::Figure({models->scene.sections(), timeline().view()}, {}), folder.file(name));
    press(Qt::Key_L);
    writeFile(folder.file("line.txt"), QApplication::clipboard()->text().toStdString());
    for (const char* name : {"f.png", "f.svg", "line.txt"}) {
        open();
        models->documents.open({QString::fromStdString(folder.file(name))});
        settle();
        EXPECT_EQ(current().experiment(), wanted) << name;
        EXPECT_EQ(current().device, builtInProfile("t4")) << name;
    }
    ui::savePng(QImage(8, 8, QImage::Format_Mono), folder.file("other.png"));
    models->documents.open({QString::fromStdString(folder.file("other.png"))});
    settle();
    EXPECT_THAT(textOf("Error"), HasSubstr("carries no knobs"));
}

TEST_F(Figures, WrappedTextKeepsOutOfTheMarginUnderFullHinting)
{
    // With no rule of its own, Fontconfig hints fully. That widens some letters and narrows others.
    const TemporaryFolder folder;
    writeFile(folder.file("fonts.conf"),
              fmt::format("<fontconfig><dir>/usr/share/fonts</dir><cachedir>{}</cachedir></fontconfig>",
                          folder.file("cache")));
    std::string title;
    for (char letter = 'a'; letter <= 'z'; ++letter)
        title += std::string(300, letter) + ' ';
    const Outcome outcome =
        runToEnd({runningProgram().replace_filename("warpline"),
                  {"run", "--device=h200", "--scale=1", "--title", title, "-o", folder.file("f.png")},
                  {"FONTCONFIG_FILE=" + folder.file("fonts.conf")}},
                 {});
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    const QImage image(QString::fromStdString(folder.file("f.png")));
    const QImage margin = image.copy(image.width() - 3, 0, 3, image.height());
    QImage blank = margin;
    blank.fill(image.pixelColor(0, 0));
    EXPECT_TRUE(margin == blank);
}

TEST_F(Figures, APinnedNoteReachesASlide)
{
    open();
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K3"));
    QTest::keyClick(&timeline(), Qt::Key_N);
    auto* question = window->findChild<QInputDialog*>();
    question->setTextValue("<i>waits</i>");
    question->accept();
    const ui::Callout& callout = timeline().lanes().callouts.at(0);
    EXPECT_EQ(callout.lines.join(' '), "<i>waits</i>");
    EXPECT_NEAR(callout.tip.x(), centreOfBar("K3").x(), 1.5);

    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    press(Qt::Key_E);
    afterTyping();
    EXPECT_THAT(textOf("Figure size"), HasSubstr("1920 × 1080 pixels"));
    const TemporaryFolder folder;
    click("Save SVG…");
    saveAs(folder.file("slide"));
    EXPECT_THAT(readFile(folder.file("slide.svg"), 16 * mib), HasSubstr("&lt;i&gt;waits"));
}

class Exports : public CaptureTest {
protected:
    /// Runs a command that draws a figure, and returns the texts of its SVG, which must be valid.
    QStringList textsDrawnBy(std::vector<std::string> arguments) const
    {
        arguments.insert(arguments.end(), {"-o", folder.file("f.svg")});
        const Outcome outcome = runToEnd({runningProgram().replace_filename("warpline"), arguments}, {});
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        return textsIn(folder.file("f.svg"));
    }

    static QStringList textsIn(const std::string& path)
    {
        QStringList texts;
        QXmlStreamReader xml(QByteArray::fromStdString(readFile(path, 64 * mib)));
        for (; !xml.atEnd(); xml.readNext()) {
            if (xml.isStartElement() && xml.name() == QLatin1String("text"))
                texts << xml.readElementText();
        }
        EXPECT_FALSE(xml.hasError()) << xml.errorString().toStdString();
        return texts;
    }

    QImage pictureOfTimeline(const ui::FigureStyle& style = {.scale = 1}) const
    {
        return imageOf(ui::Figure({timeline().scene(), timeline().view()}, style));
    }
};

TEST_F(Exports, NoSelectionMeasureOrHighlightReachesAFigure)
{
    open();
    const QImage clean = pictureOfTimeline();
    QTest::mouseClick(&timeline(), Qt::LeftButton, {}, centreOfBar("K3"));
    QTest::keyClick(&timeline(), Qt::Key_M);
    window->timeline().highlight({OpId{}});
    timeline().setPlayhead(millisecond);
    EXPECT_TRUE(pictureOfTimeline() == clean);
    EXPECT_FALSE(pictureOfTimeline({.scale = 1, .showsCriticalPath = true}) == clean);
}

TEST_F(Exports, NotesHideNeitherBarsNorEachOther)
{
    open();
    for (const char* label : {"K2", "K3", "K4", "A3"})
        models->history.setPin(runOf(models->scene.current()),
                               {findOperation(current().trace, label), "This note is wider than its bar"});
    const ui::LaneGeometry& lanes = timeline().lanes();
    ASSERT_EQ(lanes.callouts.size(), 4);
    for (const ui::Callout& note : lanes.callouts) {
        for (const ui::Callout& other : lanes.callouts)
            EXPECT_TRUE(&note == &other || !note.box.intersects(other.box));
        for (const ui::RowBox& row : lanes.rows)
            EXPECT_TRUE(note.box.bottom() <= row.top || note.box.top() >= row.top + row.height);
    }
}

TEST_F(Exports, AColumnGivesItsWidthToTheBarsAndItsFooterIsOneLine)
{
    const QStringList texts = textsDrawnBy({"run", "--device=h200", "--backend=sim", "--preset=column",
                                            "--footer=line", "--note", "K3=waits here"});
    EXPECT_EQ(texts.back(), "Simulated on NVIDIA H200.");
    EXPECT_TRUE(texts.contains("waits here"));
    EXPECT_TRUE(texts.filter("chunks 8").isEmpty());

    open();
    const QImage column = pictureOfTimeline({.width = 380, .scale = 1});
    int firstBar = column.width();
    for (int y = 0; y < column.height(); ++y) {
        for (int x = 0; x < firstBar; ++x) {
            if (column.pixelColor(x, y) == ui::seriesColor(0))
                firstBar = x;
        }
    }
    EXPECT_LT(firstBar, column.width() / 20);
}

TEST_F(Exports, AFooterOfOneLineTellsMeasuredFromSimulated)
{
    open(true);
    ui::Scene scene = timeline().scene();
    EXPECT_TRUE(ui::shortCaptionOf(scene).startsWith("Measured on "));
    scene.front().shown = ui::prepareToShow(analyzeRun(simulated("")));
    EXPECT_TRUE(ui::shortCaptionOf(scene).startsWith("Measured; baseline simulated."));
}

TEST_F(Exports, HundredsOfOpenRangesAreFolded)
{
    const std::string trace = writeOpenRanges();
    EXPECT_FALSE(textsDrawnBy({"export", trace}).filter(QRegularExpression(R"(^\+4\d\d$)")).isEmpty());
    EXPECT_THAT(textsDrawnBy({"export", trace, "--filter-ranges", "request 300"}).filter("request"),
                testing::AllOf(testing::SizeIs(2), testing::Each(QString("request 300"))));
}

TEST_F(Exports, CharactersThatXmlForbidsLeaveAValidSvg)
{
    const std::string name = R"(bad\ufffe\uffff\u0001)";
    const std::string trace = writeTrace("odd.json", {event("user_annotation", name, 0, 900),
                                                      event("cuda_runtime", "cudaLaunchKernel", 10, 5, 1),
                                                      event("kernel", name, 20, 800, 1)});
    EXPECT_FALSE(textsDrawnBy({"export", trace}).filter("bad").isEmpty());

    open();
    const QString title = QString("title") + QChar(0xffff) + QChar(1);
    saveFigure(ui::Figure({timeline().scene(), timeline().view()}, {.title = title}), folder.file("t.svg"));
    EXPECT_TRUE(textsIn(folder.file("t.svg")).front().startsWith("title"));
}

} // namespace
} // namespace warpline::test
