// The menus and the tool bar's own commands of MainWindow.

#include "ui/Theme.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/About.h"
#include "ui/window/ExportMenu.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/MainWindow.h"
#include "ui/window/RunToolBar.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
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
<tr><td><b>Views</b></td><td>Ctrl+1 to Ctrl+5. F11 is projector mode</td></tr>
<tr><td><b>Script</b></td><td>Alt+Up and Alt+Down move a line</td></tr>
<tr><td><b>Lesson</b></td><td>Ctrl+Page Up and Ctrl+Page Down turn the page</td></tr>
<tr><td><b>Anywhere</b></td><td>Tab goes through every control, and Ctrl+T to the timeline.<br>
F5 runs, Ctrl+. cancels, Ctrl+K keeps, Ctrl+B pins and Ctrl+P plays.<br>The menus give the rest</td></tr></table>)";

} // namespace

void MainWindow::addMenus(QMenu& exports)
{
    QMenu& file = *menuBar()->addMenu("&File");
    m_files.fillFileMenu(file);
    file.addMenu(&exports);
    file.addSeparator();
    file.addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    fillEditMenu(*menuBar()->addMenu("&Edit"));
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
    const auto enable = [&experiment, undo, redo] {
        undo->setEnabled(experiment.canUndo());
        redo->setEnabled(experiment.canRedo());
    };
    connect(&experiment, &ExperimentModel::changed, this, enable);
    enable();
    edit.addSeparator();
    edit.addAction("&Copy as a command line", Qt::CTRL | Qt::Key_L, this, [this, &experiment] {
        emit experiment.pendingEditsWanted();
        const Request request = experiment.request();
        const std::string device = request.simulated ? builtInNameOf(*request.simulated) : "";
        QApplication::clipboard()->setText(qt(commandFor({request.experiment, device})));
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
    edit.addAction("&Edit as script", Qt::CTRL | Qt::Key_U, &m_models.runs, &RunController::editAsScript);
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
