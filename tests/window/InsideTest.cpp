#include "tests/window/WindowTest.h"

#include "ui/Canvas.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QPainter>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTextBrowser>

namespace warpline::test {
namespace {

class Inside : public WindowTest {
protected:
    void showView(int index)
    {
        find<QTabBar>("Views").setCurrentIndex(index);
        settle();
    }
    std::string steps() const { return find<QTextBrowser>("Steps").toPlainText().toStdString(); }
};

TEST_F(Inside, TheCalculatorWorksOutAPastedKernel)
{
    open();
    showView(1);
    EXPECT_THAT(steps(), HasSubstr("8 blocks × 8 warps = 64 of 64"));
    QApplication::clipboard()->setText("ptxas info : Compiling entry function '_Z4minePf' for 'sm_86'\n"
                                       "ptxas info : Used 72 registers\n");
    click("Paste ptxas, cuobjdump or deviceQuery");
    EXPECT_THAT(find<QComboBox>("Kernel to work out").currentText().toStdString(), HasSubstr("mine"));
    EXPECT_THAT(steps(), HasSubstr("3 blocks × 8 warps = 24 of 48, limited by registers"));
}

TEST_F(Inside, EveryPictureCanBeDrawnWithNoRoom)
{
    open();
    std::set<QString> drawn;
    const auto squeezeAll = [&] {
        QImage image(64, 64, QImage::Format_RGB32);
        for (QWidget* widget : window->findChildren<QWidget*>()) {
            auto* canvas = dynamic_cast<ui::Canvas*>(widget);
            for (int side = 0; canvas != nullptr && canvas->isVisible() && side < 130; side += 1 + side / 8) {
                for (const QSize size : {QSize(side, 300), QSize(600, side), QSize(side, side)}) {
                    QPainter painter(&image);
                    canvas->draw(painter, QRect({}, size));
                }
                drawn.insert(canvas->accessibleName());
            }
        }
    };
    for (const std::string workload : {"stride", "banks", "diverge", "nested", "heat"}) {
        models->runs.runCommand({experimentOf("workload=" + workload)});
        for (int view = 4; view >= 0; --view) {
            showView(view);
            squeezeAll();
        }
    }
    for (const char* tab : {"Play", "Snapshots"}) {
        openTab(tab);
        settle();
        squeezeAll();
    }
    EXPECT_GE(drawn.size(), 8) << QStringList(drawn.begin(), drawn.end()).join(", ").toStdString();
}

TEST_F(Inside, SimulatedBlocksAreCalledSimulated)
{
    open();
    showView(2);
    EXPECT_THAT(textOf("Achieved occupancy"), HasSubstr("simulated launch"));
}

TEST_F(Inside, ALabOpensOnItsMechanismAndSource)
{
    open();
    choose("Workload", "Lab: banks");
    settle();
    type("Stride value", "32");
    settle();
    EXPECT_THAT(textOf("Mechanism in words"), HasSubstr("32"));
    EXPECT_THAT(find<QPlainTextEdit>("Source").toPlainText().toStdString(), HasSubstr("__syncthreads"));
}

TEST_F(Inside, TheSchedulerSteps)
{
    open();
    showView(4);
    click("Step");
    click("Step");
    EXPECT_THAT(textOf("Cycle shares"), HasSubstr("After 2 cycles: 100% issued"));
}

TEST_F(Inside, TheLabsCurvesAreMeasuredWhenAsked)
{
    open(true);
    models->experiment.setKnobs(experimentOf("workload=stride"));
    settle();
    for (const char* view : {"lab", "latency"}) {
        window->showView(view);
        settle();
        EXPECT_THAT(textOf("Lab curve source"), HasSubstr("Simulated on"));
        const int before = gpu->finished;
        click("Measure the sweep");
        settle();
        EXPECT_THAT(textOf("Lab curve source"), HasSubstr("Measured (points)"));
        EXPECT_GT(gpu->finished, before + 5);
    }
}

} // namespace
} // namespace warpline::test
