// The menus and the tool bar's own commands of MainWindow.

#include "engine/base/Files.h"
#include "engine/program/codegen/CudaSource.h"
#include "engine/reports/TraceExport.h"
#include "engine/workloads/Workloads.h"
#include "ui/Theme.h"
#include "ui/figure/FigureDialog.h"
#include "ui/figure/FigureFiles.h"
#include "ui/source/ProgramText.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/Dialogs.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/MainWindow.h"
#include "ui/window/RunToolBar.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabBar>
#include <QToolButton>

namespace warpline::ui {
namespace {

constexpr const char* keysHelp = R"(<table cellspacing='5'>
<tr><td><b>Zoom</b></td><td>Wheel, W and S. Z or a double click: to the selection</td></tr>
<tr><td><b>Pan</b></td><td>Drag, A and D. Page Up and Page Down scroll the lanes</td></tr>
<tr><td><b>Fit</b></td><td>F, or a double click beside the bars</td></tr>
<tr><td><b>Select</b></td><td>Click, or the arrow keys. C goes to what it waited for, and N pins a note</td></tr>
<tr><td><b>Measure</b></td><td>Shift+drag. M for the selection, Shift+arrows for more</td></tr>
<tr><td><b>Focus</b></td><td>L limits the figures to the measured interval or the selected range</td></tr>
<tr><td><b>Search</b></td><td>Ctrl+F. Enter goes to the next match, Shift+Enter back</td></tr>
<tr><td><b>Clear</b></td><td>Esc</td></tr>
<tr><td><b>Views</b></td><td>Ctrl+1 to Ctrl+6. F11 is projector mode</td></tr>
<tr><td><b>Script</b></td><td>Alt+Up and Alt+Down move a line</td></tr>
<tr><td><b>Lesson</b></td><td>Ctrl+Page Up and Ctrl+Page Down turn the page</td></tr>
<tr><td><b>Anywhere</b></td><td>Tab goes through every control, and Ctrl+T to the timeline.<br>
F5 runs, Ctrl+. cancels, Ctrl+K keeps, Ctrl+B pins and Ctrl+P plays.<br>The menus give the rest</td></tr></table>)";

/// Pictures, code and traces of what is on screen.
class ExportMenu final : public QMenu {
public:
    ExportMenu(MainWindow& window, Models& models)
        : QMenu("&Export", &window), m_window(window), m_models(models), m_exports(models.jobs)
    {
        addCommand("Figure as PNG, SVG or PDF…", Qt::CTRL | Qt::Key_E, [this] { askForFigure(); });
        addCommand("Window as PNG…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, [&window, &models] {
            const QImage picture = imageOf(window, models.scene);
            models.files.ask(window,
                             {"Export a picture", "PNG pictures", "png", "warpline.png", FileContent::Figure},
                             [picture](const std::string& path) { savePng(picture, path); });
        });
        addCommand("CUDA program…", {}, [&window, &models] {
            const Run& run = models.scene.current()->run();
            if (run.sourceProgram() != nullptr)
                fail(ErrorKind::Usage,
                     "This run is of your own program. \"Save a copy\" above its source saves that.");
            if (!run.hasKnobs())
                fail(ErrorKind::Usage, "An imported trace does not hold the code that made it.");
            models.files.askToSaveText(window, {"Export a CUDA program", "CUDA C++", "cu", "example.cu"},
                                       textOf(cudaSourceOf(run.experiment(), run.device).lines));
        });
        addCommand("Chrome trace, for Perfetto…", {}, [this] {
            askForTrace(
                {"Export a Chrome trace", "Chrome traces", "json", "warpline.json", FileContent::Other, true},
                TraceFormat::Chrome);
        });
        addCommand("Table as CSV…", {}, [this] {
            askForTrace({"Export a table", "CSV tables", "csv", "warpline.csv", FileContent::Other, true},
                        TraceFormat::Csv);
        });
        addSeparator();
        addCommand("Copy the timeline", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [&window, &models] {
            const TimelineView& timeline = window.timeline().view();
            copyToClipboard(imageOf(Figure({timeline.scene(), timeline.view()}, {})), models.notifier);
        });
        addCommand("Copy the window", {},
                   [&window, &models] { copyToClipboard(imageOf(window, models.scene), models.notifier); });
    }

private:
    /// The command does nothing before the first run, and shows any Error.
    void addCommand(const QString& text, const QKeySequence& shortcut, const std::function<void()>& command)
    {
        addAction(text, shortcut, this, [this, command] {
            if (m_models.scene.current() && m_models.source.hasPicture())
                m_models.notifier.reportErrors(command);
        });
    }

    void askForFigure()
    {
        std::vector<std::pair<QString, QWidget*>> pages;
        const Views& views = m_window.views();
        if (views.currentId() != "timeline")
            pages.emplace_back(views.tabs()->tabText(views.currentIndex()), views.currentWidget());
        pages.emplace_back("Timeline", nullptr);
        const LowerPanels::Tab& tab = m_window.lowerPanels().currentTab();
        if (!tab.figureName.isEmpty() && tab.page->isVisible())
            pages.emplace_back(tab.figureName, tab.page);
        if (m_dialog == nullptr)
            m_dialog = new FigureDialog(m_window, m_models.history, m_models.jobs, m_models.notifier,
                                        m_models.files);
        const TimelineView& timeline = m_window.timeline().view();
        m_dialog->offer(timeline.scene(), timeline.view(), pages);
    }

    void askForTrace(const FileQuestion& question, TraceFormat format)
    {
        m_models.files.ask(
            m_window, question, [this, format, result = m_models.scene.result()](const std::string& path) {
                // A trace from an earlier start is easily picked by mistake too.
                for (const QString& opened : m_models.documents.recent())
                    requireDifferent(native(opened), path);
                m_exports.submit([this, format, result, path](const JobContext& job) {
                    job.progress({0, "Exporting"});
                    exportTrace(*result, path, format, job.stop);
                    job.deliver([this, path] { emit m_models.notifier.noted("Saved " + fromNative(path)); });
                });
            });
    }

    MainWindow& m_window;
    Models& m_models;
    FigureDialog* m_dialog = nullptr;
    JobRunner m_exports;
};

} // namespace

void MainWindow::addMenus(QMenu& exports)
{
    QMenu& file = *menuBar()->addMenu("&File");
    m_files.fillFileMenu(file, [this](QMenu& menu) { m_programs.addOpenCommands(menu); });
    file.addMenu(&exports);
    file.addSeparator();
    file.addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    fillEditMenu(*menuBar()->addMenu("&Edit"));
    m_programs.fillExamplesMenu(*menuBar()->addMenu("E&xamples"));
    fillTeachMenu(*menuBar()->addMenu("&Lessons"));
    m_files.fillNsightMenu(*menuBar()->addMenu("&Nsight"));
    QMenu& help = *menuBar()->addMenu("&Help");
    help.addAction("Mouse and &keys", Qt::Key_F1, this, [this] {
        auto* box =
            new QMessageBox(QMessageBox::NoIcon, "Mouse and keys", keysHelp, QMessageBox::Close, this);
        box->setTextFormat(Qt::RichText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->open();
    });
    help.addAction("&About Warpline", this, [this] { showAbout(*this, m_models.devices); });
}

void MainWindow::fillEditMenu(QMenu& edit)
{
    ExperimentModel& experiment = m_models.experiment;
    QAction* undo =
        edit.addAction("&Undo knob change", Qt::CTRL | Qt::Key_Z, &experiment, &ExperimentModel::undo);
    QAction* redo = edit.addAction("&Redo knob change", &experiment, &ExperimentModel::redo);
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    const auto enable = [&experiment, &source = m_models.source, undo, redo] {
        undo->setEnabled(experiment.canUndo() && !source.isOpen());
        redo->setEnabled(experiment.canRedo() && !source.isOpen());
    };
    connect(&m_models.source, &SourceModel::changed, this, enable);
    connect(&experiment, &ExperimentModel::changed, this, enable);
    enable();
    edit.addSeparator();
    edit.addAction("&Copy as a command line", Qt::CTRL | Qt::Key_L, this, [this, &experiment] {
        emit experiment.pendingEditsWanted();
        const Request request = m_models.source.isOpen() ? m_models.source.request() : experiment.request();
        const std::string device = request.simulated ? builtInNameOf(*request.simulated) : "";
        std::string command = commandFor({request.experiment, device});
        if (request.source)
            command.append(" ").append(commandWordsOf(*request.source));
        QApplication::clipboard()->setText(qt(command));
        QString note = "The command is on the clipboard.";
        if (device.empty())
            note += " It names no device, since this one is not built in.";
        emit m_models.notifier.noted(note);
    });
    edit.addAction("&Paste a command line", Qt::CTRL | Qt::Key_V, this, [this] {
        const std::string text = QApplication::clipboard()->text().toStdString();
        m_models.notifier.reportErrors([&] { m_models.runs.runCommand(parseCommand(text)); },
                                       "Cannot use the clipboard. ");
    });
    QAction* asScript =
        edit.addAction("&Edit as script", Qt::CTRL | Qt::Key_U, &m_models.runs, &RunController::editAsScript);
    connect(&m_models.source, &SourceModel::changed, this,
            [this, asScript] { asScript->setDisabled(m_models.source.isOpen()); });
    edit.addSeparator();
    edit.addAction("Pin a &note to the selected bar…", m_timeline, &TimelinePanel::askForNote);
    edit.addAction("&Search the timeline", Qt::CTRL | Qt::Key_F, this, [this] {
        showView("timeline");
        m_timeline->search().begin();
    });
}

void MainWindow::fillTeachMenu(QMenu& teach)
{
    QAction* open = teach.addAction("&Open a lesson's file…", this, [this] {
        const FileQuestion question{"Open a lesson", "Lessons", "lesson txt", {}, FileContent::Lesson, true};
        m_models.files.ask(*this, question, [this](const std::string& path) {
            m_models.classroom.moveOnTo(lessons::loadLesson(path, m_models.tools.exportNsysReport));
        });
    });
    teach.addAction("&Save a copy of this lesson…", this, [this] {
        const lessons::LessonPtr& lesson = m_models.classroom.lesson();
        if (!lesson)
            return emit m_models.notifier.noted("First open the lesson that you want to copy.");
        m_models.files.askToSaveText(
            *this, {"Save a copy of the lesson", "Lessons", "lesson", "my.lesson", FileContent::Lesson},
            lesson->source);
    });
    teach.addSeparator();
    teach.addAction("P&lay or pause the run", Qt::CTRL | Qt::Key_P, this, [this] {
        showView("timeline");
        m_lower->togglePlaying();
    });
    teach.addAction("&Projector mode", Qt::Key_F11, this, [this] { setProjecting(!m_isProjecting); });
    // Reading the lessons would hold up the first picture.
    connect(
        &teach, &QMenu::aboutToShow, this,
        [this, &teach, open] {
            int number = 0;
            for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
                auto* action = new QAction(QString("%1. %2").arg(++number).arg(qt(lesson->title)), &teach);
                connect(action, &QAction::triggered, this,
                        [this, lesson] { m_models.classroom.moveOnTo(lesson); });
                teach.insertAction(open, action);
            }
            teach.insertSeparator(open);
        },
        Qt::SingleShotConnection);
}

QMenu* MainWindow::addExportMenu()
{
    auto* menu = new ExportMenu(*this, m_models);
    auto* button = qobject_cast<QToolButton*>(
        m_bar->widgetForAction(m_bar->addCommand("Export ▾", {}, "Save or copy a picture, or the code")));
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    return menu;
}

void MainWindow::addViewCommands()
{
    QAction* dark =
        m_bar->addCommand("Dark", Qt::CTRL | Qt::Key_D, "Switch between the light and the dark theme");
    dark->setCheckable(true);
    dark->setChecked(theme().isDark);
    connect(dark, &QAction::toggled, this, [this](bool on) {
        applyTheme(on ? Theme::dark() : Theme::light());
        emit themeChosen(on);
    });
    addAction("Timeline", Qt::CTRL | Qt::Key_T, this, [this] {
        showView("timeline");
        m_timeline->view().setFocus();
    });
    // So that their keys work while the tool bar is hidden.
    for (QAction* action : m_bar->actions()) {
        if (!action->shortcut().isEmpty())
            addAction(action);
    }
}

} // namespace warpline::ui
