#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/Spawn.h"
#include "tests/window/TeachingTest.h"
#include "ui/figure/FigureFiles.h"

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>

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
    EXPECT_EQ(textOf("Pinned notes"), "1. K3: <i>waits</i>");

    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    press(Qt::Key_E);
    choose("Preset", "Slide");
    afterTyping();
    EXPECT_THAT(textOf("Figure size"), HasSubstr("1920 × 1080 pixels"));
    const TemporaryFolder folder;
    click("Save SVG…");
    saveAs(folder.file("slide"));
    EXPECT_THAT(readFile(folder.file("slide.svg"), 16 * mib), HasSubstr("1. K3: &lt;i&gt;waits"));
}

} // namespace
} // namespace warpline::test
