#include "tests/window/Sitting.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QSlider>
#include <QTabBar>
#include <QTableWidget>
#include <QTextDocumentFragment>

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::Not;

class Shape : public Sitting {
protected:
    /// Counts every button, list, slider and field on screen, enabled or not. A knob's slider and its number
    /// are two. Tabs, menu titles, scroll bars and the links within sentences are not among them.
    QStringList visibleControls() const
    {
        QStringList names;
        for (const QWidget* widget : window->findChildren<QWidget*>()) {
            const bool isControl = std::ranges::any_of(
                std::array{"QAbstractButton", "QComboBox", "QSlider", "QLineEdit", "QAbstractSpinBox"},
                [widget](const char* type) { return widget->inherits(type); });
            if (isControl && widget->isVisible())
                names << widget->accessibleName();
        }
        return names;
    }

    std::vector<std::string> titlesOf(const QString& bar) const
    {
        std::vector<std::string> titles;
        const auto& tabs = find<QTabBar>(bar);
        for (int i = 0; i < tabs.count(); ++i) {
            if (tabs.isTabVisible(i))
                titles.push_back(tabs.tabText(i).toStdString());
        }
        return titles;
    }

    QPoint placeOf(const QString& name) const { return find(name).mapTo(window.get(), QPoint()); }

    std::string sentence() const
    {
        return QTextDocumentFragment::fromHtml(find<QLabel>("What ran").text()).toPlainText().toStdString();
    }

    /// Returns the texts of the menu that is open, and closes it.
    static std::string closeMenu()
    {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (menu == nullptr)
            return {};
        QStringList texts;
        for (const QAction* action : menu->actions())
            texts << action->text();
        menu->close();
        return texts.join('\n').toStdString();
    }
};

TEST_F(Shape, TheFirstScreenHasAtMost20ControlsThreeViewsAndFourTabs)
{
    for (const bool withGpu : {false, true}) {
        open(withGpu);
        const QStringList controls = visibleControls();
        EXPECT_LE(controls.size(), 20) << controls.join(", ").toStdString();
        EXPECT_TRUE(controls.contains("Chunks") && controls.contains("Chunks value"));
        EXPECT_FALSE(controls.contains("")) << "The monkey and screen readers find a control by its name.";
        EXPECT_THAT(titlesOf("Views"), ElementsAre("Timeline", "Inside the kernel", "Sweep"));
        EXPECT_THAT(titlesOf("Tabs"), ElementsAre("Findings", "Details", "Code", "Tables"));
    }
}

TEST_F(Shape, TheSentenceNamesOnlyBarsThatAreThere)
{
    open();
    EXPECT_THAT(sentence(),
                testing::ContainsRegex("C = A \\+ B.*A0 and B0 are the uploads.*K0 is its kernel"));
    choose("Host memory", "Mapped");
    settle();
    EXPECT_THAT(sentence(), Not(HasSubstr("A0")));
    models->runs.runCommand({experimentOf("inputs=1")});
    settle();
    EXPECT_THAT(sentence(), testing::AllOf(HasSubstr("C = A + A"), Not(HasSubstr("B0"))));
}

TEST_F(Shape, TheWelcomeOffersFourWaysInAndThenMakesRoom)
{
    open();
    click("Open your own program");
    EXPECT_THAT(closeMenu(), testing::AllOf(HasSubstr("Your own CUDA program"), HasSubstr("race.cu")));
    click("Take a lesson");
    ASSERT_NE(QApplication::activeModalWidget(), nullptr);
    EXPECT_THAT(QApplication::activeModalWidget()->windowTitle().toStdString(), HasSubstr("esson"));
    QApplication::activeModalWidget()->close();
    click("Open a trace");
    ASSERT_NE(window->findChild<QFileDialog*>(), nullptr);
    window->findChild<QFileDialog*>()->reject();

    const Nanoseconds before = current().totalTime();
    click("Turn a knob");
    settle();
    EXPECT_LT(current().totalTime(), before);
    EXPECT_FALSE(shows("Welcome"));
    EXPECT_TRUE(shows("History and baseline"));
}

TEST_F(Shape, AKnobsTurnIsExplainedByThePartOfTheTimelineThatChanged)
{
    open();
    setChunks("16");
    EXPECT_EQ(textOf("Last change"), "Chunks: 8 → 16");
    EXPECT_THAT(textOf("Why it changed"), testing::ContainsRegex("Faster.*\n.*upload engine is done"));
    choose("Host memory", "Pageable");
    settle();
    EXPECT_THAT(textOf("Why it changed"), HasSubstr("Slower"));
    choose("Host memory", "Pinned");
    settle();
    type("Size per array value", "256MiB");
    settle();
    EXPECT_THAT(textOf("Why it changed"),
                testing::ContainsRegex("Slower.*\nThe upload engine has .* of work"));

    auto& slider = find<QSlider>("Chunks");
    const QPoint first = dragSlider(slider, -1);
    settle();
    const QPoint end = first - QPoint(slider.width() / 4, 0);
    QTest::mouseMove(&slider, end);
    settle();
    QTest::mouseRelease(&slider, Qt::LeftButton, {}, end);
    EXPECT_EQ(textOf("Last change"), fmt::format("Chunks: 16 → {}", chunks()));

    choose("Device", "GeForce GTX 780");
    settle();
    EXPECT_FALSE(shows("Last change"));
}

TEST_F(Shape, NothingMovesUnderThePointer)
{
    open();
    const auto places = [this] {
        return std::array{placeOf("Views"), placeOf("Tabs"), placeOf("Play"), placeOf("Chunks"),
                          placeOf("Timeline")};
    };
    const auto first = places();
    for (const char* tab : {"Details", "Code", "Tables", "Play", "Findings", "History"}) {
        openTab(tab);
        EXPECT_EQ(places(), first) << tab;
    }
    setChunks("3");
    click("Live");
    settle();
    EXPECT_EQ(places(), first);

    const QPoint fold = placeOf("History and baseline");
    click("History and baseline");
    settle();
    EXPECT_EQ(placeOf("History and baseline"), fold);
    const int top = window->views().y();
    for (const char* view : {"occupancy", "blocks", "latency", "sweep"}) {
        window->showView(view);
        settle();
        EXPECT_EQ(window->views().y(), top) << view;
        EXPECT_EQ(placeOf("Views"), first.front()) << view;
    }
}

TEST_F(Shape, TheKnobsComeBackWholeAfterAPageThatHasNone)
{
    open();
    for (const char* view : {"lab", "latency", "timeline"}) {
        window->showView(view);
        settle();
    }
    EXPECT_FALSE(find("Host memory").visibleRegion().isEmpty());
}

TEST_F(Shape, ACaptureShowsNoSimulatedDevice)
{
    open();
    choose("Device", "GeForce GTX 780");
    openTab("Sweep");
    drop(capture);
    EXPECT_EQ(window->views().currentId(), "timeline");
    EXPECT_FALSE(find<QTabBar>("Views").isTabEnabled(2));
    EXPECT_THAT(titlesOf("Tabs"), ElementsAre("Findings", "Details", "Tables"));
    EXPECT_EQ(find<QComboBox>("Device").currentText(), "NVIDIA H200 (captured)");
    EXPECT_FALSE(shows("Chunks"));
    openTab("Device");
    EXPECT_EQ(textOf("Device name"), "NVIDIA H200");
    EXPECT_FALSE(shows("Copy engines"));

    models->runs.run();
    settle();
    EXPECT_EQ(find<QComboBox>("Device").currentText(), "GeForce GTX 780 (simulated)");
    EXPECT_EQ(textOf("Device name"), "GeForce GTX 780 (simulated)");
    EXPECT_TRUE(find<QTabBar>("Views").isTabEnabled(2));
}

TEST_F(Shape, TheDevicesCellsAreWhole)
{
    open();
    openTab("Device");
    const auto& table = find<QTableWidget>("Device figures");
    ASSERT_GT(table.rowCount(), 10);
    EXPECT_LE(table.horizontalHeader()->length(), table.viewport()->width());
    for (int row = 0; row < table.rowCount(); ++row) {
        for (int column = 0; column < table.columnCount(); ++column) {
            const QString text = table.item(row, column)->text();
            const QRect cell(0, 0, table.columnWidth(column), table.rowHeight(row));
            EXPECT_TRUE(cell.contains(table.fontMetrics().boundingRect(cell, Qt::TextWordWrap, text)))
                << text.toStdString();
        }
    }
}

} // namespace
} // namespace warpline::test
