#include "tests/engine/CommandLineTest.h"
#include "tests/window/TeachingTest.h"
#include "ui/Canvas.h"
#include "ui/figure/FigureFiles.h"
#include "ui/sweep/SweepChart.h"

#include <QXmlStreamReader>

namespace warpline::test {
namespace {

using SweepFigure = TeachingTest;

TEST_F(SweepFigure, HasNoSelectionAndItsOwnFooter)
{
    open();
    openTab("Sweep");
    auto& chart = find<ui::SweepChart>("Sweep chart");
    const auto exported = [&] { return ui::imageOf(ui::Figure({models->scene.sections(), {}, &chart}, {})); };
    const QImage before = exported();
    const QImage onScreen = chart.grab().toImage();
    chart.pick(2);
    settle();
    QTest::qWait(20);
    EXPECT_TRUE(chart.grab().toImage() != onScreen);
    EXPECT_TRUE(exported() == before);
    EXPECT_THAT(before.text("Description").toStdString(),
                testing::AllOf(HasSubstr("Simulated on NVIDIA H200: workload add"),
                               testing::Not(HasSubstr("chunks"))));
}

TEST_F(CommandLine, ASweepIsAFigureThatSaysItIsSimulated)
{
    writeFile(folder.file("a.wls"), "// <b> & co\nlet n = 2, t = 1ms\nfor i in 0..n { hostWork(t) }");
    ASSERT_EQ(warpline("sweep a.wls --device t4 --vary n=1,2,4 -o a.svg").status, 0);
    QXmlStreamReader svg(QByteArray::fromStdString(contentsOf("a.svg")));
    std::string words;
    while (!svg.atEnd()) {
        if (svg.readNext() == QXmlStreamReader::Characters)
            words += svg.text().toString().toStdString();
    }
    EXPECT_FALSE(svg.hasError());
    EXPECT_THAT(words, testing::AllOf(HasSubstr("Simulated on"), HasSubstr("<b> & co, t 1ms."),
                                      HasSubstr("shortest at n 1"), testing::Not(HasSubstr("Click"))));
    ASSERT_EQ(
        warpline("sweep a.wls --device t4 --vary n=1,2 --vary t=1ms,2ms --preset column -o a.pdf").status, 0);
    EXPECT_THAT(contentsOf("a.pdf"), testing::StartsWith("%PDF"));
    const Printed failed = warpline("sweep a.wls --device t4 --vary t=50s -o b.png");
    EXPECT_THAT(failed.errors, HasSubstr("no point with a time"));
    EXPECT_FALSE(std::filesystem::exists(folder.file("b.png")));
}

/// On the textbook device, a script that makes no call takes no time.
TEST_F(CommandLine, AHeatMapWithAPointThatTakesNoTimeHasItsColours)
{
    writeFile(folder.file("a.wls"), "let n = 2, t = 1ms\nfor i in 0..n { hostWork(t) }");
    ASSERT_EQ(warpline("sweep a.wls --device textbook --vary n=0,2 --vary t=1ms,2ms -o a.svg").status, 0);
    const QColor slowest = ui::seriesColor(0);
    for (const QColor& color : {slowest, ui::blended(slowest, Qt::white, 0.08)})
        EXPECT_THAT(contentsOf("a.svg"), HasSubstr(color.name().toStdString()));
}

TEST_F(SweepFigure, APictureThatIsSqueezedToNothingIsExportedWhole)
{
    QWidget page;
    auto* picture = new ui::Canvas("Picture");
    picture->setParent(&page);
    picture->setFixedSize(300, 0);
    QRectF drawn;
    picture->setPicture([&drawn](QPainter& /*painter*/, const QRectF& area) { drawn = area; });
    ui::imageOf(ui::Figure({.page = &page, .caption = "Simulated"}, {.height = 600}));
    EXPECT_GT(drawn.height(), 300);
}

TEST_F(CommandLine, APictureThatDoesNotApplyIsRefused)
{
    const Printed refused = warpline("run --workload script --device t4 --picture lab -o a.png");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr("Only a workload of the lab"));
}

} // namespace
} // namespace warpline::test
