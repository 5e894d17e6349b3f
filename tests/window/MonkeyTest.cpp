#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/files/session/SessionFile.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/WindowTest.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QTimer>
#include <QToolButton>

#include <random>

namespace warpline::test {
namespace {

/// Does seeded random things to the real window, mostly without waiting for the last to finish.
/// WARPLINE_MONKEY_ACTIONS and WARPLINE_MONKEY_SEED change how many and which; the timing of background work
/// still differs from run to run.
class Monkey : public WindowTest {
protected:
    static std::int64_t setting(const char* name, std::int64_t usual)
    {
        return parseInteger(environmentVariable(name).value_or("")).value_or(usual);
    }

    Monkey()
    {
        // A file dialog asks its questions in an event loop of its own, where no action comes.
        m_answering.callOnTimeout([this] {
            auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            if (box != nullptr && qobject_cast<QFileDialog*>(box->parent()) != nullptr)
                anyOf(box->buttons())->click();
        });
        m_answering.start(20);
    }

    void begin()
    {
        dataFolder = ui::qt(m_folder.file("data"));
        open(oneIn(2));
        QObject::connect(&models->notifier, &ui::Notifier::failed, [](const QString& message) {
            EXPECT_FALSE(message.contains("A fault in Warpline")) << message.toStdString();
        });
        models->documents.recover();
    }

    void act()
    {
        if (auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget())) {
            menu->close();
            return pickFrom(*menu);
        }
        if (QDialog* dialog = topDialog())
            return dealWith(*dialog);
        const int roll = below(100);
        if (roll < 55)
            operate(*window);
        else if (roll < 75)
            pickFromAnyMenu();
        else if (roll < 83)
            useTimeline();
        else if (roll < 88)
            load();
        else if (roll < 91)
            models->jobs.cancel();
        else if (roll < 94)
            gpu->hold(oneIn(3));
        else if (roll < 95)
            gpu->failNext({ErrorKind::Cuda, "A passing failure."});
        else if (roll < 99)
            QTest::qWait(30);
        else
            closeInMidRun();
    }

    std::vector<std::string> written(const char* pattern) const
    {
        std::vector<std::string> paths;
        for (const QFileInfo& file :
             QDir(ui::qt(m_folder.path().string())).entryInfoList({pattern}, QDir::Files))
            paths.push_back(file.filePath().toStdString());
        return paths;
    }

    int closings = 0;

private:
    int below(std::size_t count) { return static_cast<int>(m_generator() % std::max<std::size_t>(count, 1)); }
    bool oneIn(std::size_t count) { return below(count) == 0; }
    template <class List>
    typename List::value_type anyOf(const List& list)
    {
        return *std::next(std::begin(list), below(std::size(list)));
    }
    QPoint pointIn(const QWidget& widget) { return {below(widget.width()), below(widget.height())}; }

    QDialog* topDialog() const
    {
        if (auto* modal = qobject_cast<QDialog*>(QApplication::activeModalWidget()))
            return modal;
        const QList<QDialog*> dialogs = window->findChildren<QDialog*>();
        const auto shown = std::ranges::find_if(dialogs, &QDialog::isVisible);
        return shown == dialogs.end() ? nullptr : *shown;
    }

    /// Files go only into the test's own folder.
    void dealWith(QDialog& dialog)
    {
        auto* files = qobject_cast<QFileDialog*>(&dialog);
        if (oneIn(5))
            return dialog.reject();
        if (auto* box = qobject_cast<QMessageBox*>(&dialog))
            return anyOf(box->buttons())->click();
        if (files == nullptr)
            return operate(dialog);
        const bool saves = files->acceptMode() == QFileDialog::AcceptSave;
        enterFileName(*files, saves ? m_folder.file(fmt::format("file{}", ++m_files)) : anyFile());
        dialog.accept();
    }

    std::string anyFile()
    {
        const std::vector<std::string> own = written("*.*");
        return !own.empty() && !oneIn(3) ? anyOf(own)
                                         : dataFile(anyOf(std::array{"traces/h200-depth-pinned.sqlite.gz",
                                                                     "traces/h200-depth-pinned.csv",
                                                                     "occupancy.csv", "profile-v1.json"}));
    }

    void load() { models->documents.open({ui::qt(anyFile())}); }

    void pickFromAnyMenu() { pickFrom(*anyOf(window->findChildren<QMenu*>())); }

    void pickFrom(QMenu& menu)
    {
        emit menu.aboutToShow();
        QAction* action = menu.actions().isEmpty() ? nullptr : anyOf(menu.actions());
        if (action != nullptr && action->isEnabled() && action->text() != "&Quit" &&
            !action->text().contains("nsys") && !action->text().endsWith(".cu)"))
            action->trigger();
    }

    void useTimeline()
    {
        QTest::mouseClick(&timeline(), Qt::LeftButton, {}, pointIn(timeline()));
        QTest::keyClick(&timeline(),
                        anyOf(std::array{Qt::Key_W, Qt::Key_S, Qt::Key_D, Qt::Key_Z, Qt::Key_M, Qt::Key_L,
                                         Qt::Key_C, Qt::Key_N, Qt::Key_Right, Qt::Key_Down, Qt::Key_Escape}));
    }

    void operate(QWidget& parent)
    {
        std::vector<QWidget*> controls;
        for (QWidget* widget : parent.findChildren<QWidget*>()) {
            const auto* button = qobject_cast<QToolButton*>(widget);
            if (widget->isVisible() && widget->isEnabled() && !widget->accessibleName().isEmpty() &&
                (!widget->inherits("QLabel") || widget->property("text").toString().contains("<a ")) &&
                (button == nullptr || button->menu() == nullptr))
                controls.push_back(widget);
        }
        if (controls.empty())
            return QTest::keyClick(&parent, Qt::Key_Return);
        // Tabs, folds and the workload open up most of the other controls.
        constexpr std::array gates{
            "Tabs", "Views", "Pages", "Workload", "More knobs", "History and baseline", "Change the figures"};
        const auto gate = std::ranges::find(controls, anyOf(gates), &QWidget::accessibleName);
        operateControl(gate != controls.end() && oneIn(4) ? **gate : *anyOf(controls));
    }

    void operateControl(QWidget& control)
    {
        constexpr std::array words{"0",
                                   "1",
                                   "3",
                                   "17",
                                   "64",
                                   "-1",
                                   "1MiB",
                                   "2ms",
                                   "0,1",
                                   "1e99",
                                   "",
                                   "K",
                                   "<b>",
                                   "%1",
                                   "}",
                                   "; hostWork(1ms)",
                                   "; cudaDeviceSynchronize()"};
        auto* area = qobject_cast<QAbstractScrollArea*>(&control);
        if (auto* list = qobject_cast<QComboBox*>(&control)) {
            const int index = below(list->count());
            if ((list->model()->flags(list->model()->index(index, 0)) & Qt::ItemIsEnabled) != 0) {
                list->setCurrentIndex(index);
                emit list->activated(index);
            }
        } else if (control.inherits("QLineEdit") || control.inherits("QAbstractSpinBox")) {
            QTest::keyClick(&control, Qt::Key_A, Qt::ControlModifier);
            QTest::keyClicks(&control, anyOf(words));
            QTest::keyClick(&control, Qt::Key_Return);
        } else {
            QWidget& surface = area != nullptr ? *area->viewport() : control;
            const QPointer<QWidget> alive = &surface;
            const QPoint from = pointIn(surface);
            QTest::mousePress(&surface, Qt::LeftButton, {}, from);
            if (alive != nullptr)
                QTest::mouseRelease(&surface, Qt::LeftButton, {}, oneIn(4) ? pointIn(surface) : from);
            if (alive != nullptr && control.inherits("QPlainTextEdit"))
                QTest::keyClicks(&control, anyOf(words));
        }
    }

    void closeInMidRun()
    {
        gpu->hold(true);
        models->runs.run();
        window->close();
        window.reset();
        models.reset();
        gpu->hold(false);
        ++closings;
        begin();
    }

    TemporaryFolder m_folder;
    std::mt19937 m_generator{static_cast<unsigned>(setting("WARPLINE_MONKEY_SEED", 1))};
    int m_files = 0;
    QTimer m_answering;
};

TEST_F(Monkey, TheWindowSurvivesAndAllThatItSavedOpens)
{
    // Whatever is typed as a host, nothing is contacted.
    qputenv("WARPLINE_SSH", "false");
    begin();
    const std::int64_t actions = setting("WARPLINE_MONKEY_ACTIONS", 600);
    for (std::int64_t i = 0; i < actions && !HasFailure(); ++i) {
        act();
        QTest::qWait(1);
    }
    RecordProperty("closings", closings);
    RecordProperty("files", static_cast<int>(written("*.*").size()));
    for (const std::string& session : written("*.warpline"))
        EXPECT_NO_THROW(openFile(session)) << session;

    gpu->hold(false);
    models->jobs.cancel();
    settle();
    models->classroom.close();
    models->runs.runCommand({experimentOf("chunks=5"), "t4"});
    settle();
    EXPECT_EQ(current().totalTime(), simulated("chunks=5", "t4")->totalTime());
    window.reset();
    ui::applyTheme(ui::Theme::light());
    qunsetenv("WARPLINE_SSH");
}

} // namespace
} // namespace warpline::test
