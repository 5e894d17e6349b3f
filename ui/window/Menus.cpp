// The menus of MainWindow that have no class of their own.

#include "engine/gpu/ProfileFile.h"
#include "engine/workloads/Workloads.h"
#include "ui/Theme.h"
#include "ui/help/HelpWindow.h"
#include "ui/source/ProgramText.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/Dialogs.h"
#include "ui/window/LeftPane.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>

namespace warpline::ui {

void MainWindow::addMenus(QMenu& lessons, QMenu& exports)
{
    QMenu& file = *menuBar()->addMenu("&File");
    m_files.fillFileMenu(file, [this](QMenu& menu) { m_programs.addOpenCommands(menu); });
    file.addMenu(&exports);
    const bool isDesktop = !m_models.tools.browser;
    if (isDesktop) {
        file.addSeparator();
        file.addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
    }
    fillEditMenu(*menuBar()->addMenu("&Edit"));
    fillRunMenu(*menuBar()->addMenu("&Run"));
    fillViewMenu(*menuBar()->addMenu("&View"));
    if (isDesktop)
        m_programs.fillExamplesMenu(*menuBar()->addMenu("E&xamples"));
    menuBar()->addMenu(&lessons);
    if (isDesktop)
        m_files.fillNsightMenu(*menuBar()->addMenu("&Nsight"));
    fillHelpMenu(*menuBar()->addMenu("&Help"));
}

QMenu* MainWindow::makeProgramsMenu()
{
    auto* menu = new QMenu(this);
    if (m_models.tools.browser) {
        menu->addAction("Write a script of CUDA calls", &m_models.runs, &RunController::editAsScript);
        menu->addAction("A .cu file needs the desktop program…", this, [] { showHelp("installing.md"); });
        return menu;
    }
    menu->addAction("Your own CUDA program…", this, [this] { m_programs.askForProgram(); });
    menu->addSeparator();
    m_programs.fillExamplesMenu(*menu, "Example: ");
    return menu;
}

QMenu* MainWindow::makeOpenMenu(const QMenu& programs)
{
    auto* menu = new QMenu(this);
    menu->addAction("A trace from PyTorch, Nsight Systems or nvprof…", this,
                    [this] { m_files.askForTrace(); });
    menu->addAction("A session, a script or any other file…", this, [this] { m_files.askForAnyFile(); });
    menu->addActions(programs.actions());
    return menu;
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
    m_links.addCommands(edit);
    edit.addAction("&Paste a command line or a link", Qt::CTRL | Qt::Key_V, this, [this] {
        const QString text = QApplication::clipboard()->text();
        if (isLink(text))
            return m_links.open(text);
        m_models.notifier.reportErrors([&] { m_models.runs.openCommand(parseCommand(text.toStdString())); },
                                       "Cannot use the clipboard. ");
    });
    QAction* asScript =
        edit.addAction("&Edit as script", Qt::CTRL | Qt::Key_U, &m_models.runs, &RunController::editAsScript);
    const auto offerScript = [this, asScript] {
        asScript->setEnabled(!m_models.source.isOpen() && m_models.scene.knobsApply() &&
                             m_models.experiment.lessonStage() != LessonStage::Challenge);
    };
    connect(&m_models.source, &SourceModel::changed, this, offerScript);
    connect(&m_models.scene, &SceneModel::changed, this, offerScript);
    connect(&experiment, &ExperimentModel::changed, this, offerScript);
    edit.addSeparator();
    edit.addAction("Pin a &note to the selected bar…", m_timeline, &TimelinePanel::askForNote);
    edit.addAction("&Search the timeline", Qt::CTRL | Qt::Key_F, this, [this] {
        showView("timeline");
        m_timeline->search().begin();
    });
}

void MainWindow::fillRunMenu(QMenu& menu)
{
    RunController& runs = m_models.runs;
    QAction* run = menu.addAction("&Run", &runs, &RunController::runAndKeep);
    run->setShortcuts({Qt::Key_F5, Qt::CTRL | Qt::Key_R});
    QAction* cancel = menu.addAction("&Cancel", Qt::CTRL | Qt::Key_Period, &m_models.jobs, &JobPool::cancel);
    QAction* live = menu.addAction("&Live: run at every change", &runs, &RunController::setLive);
    live->setCheckable(true);
    live->setChecked(runs.isLive());
    QAction* predict = menu.addAction("Predict, then &measure", &runs, &RunController::setPredicting);
    predict->setCheckable(true);
    menu.addSeparator();
    QAction* keep = menu.addAction("&Keep", Qt::CTRL | Qt::Key_K, &m_models.scene, &SceneModel::keep);
    QAction* pin =
        menu.addAction("Pin as &baseline", Qt::CTRL | Qt::Key_B, &m_models.scene, &SceneModel::pinBaseline);
    fillBaselineMenu(*menu.addMenu("B&aseline"));
    menu.addAction("&History and notes", this, [this] { m_pane->openHistory(); });
    menu.addSeparator();
    menu.addAction("&Play or pause", Qt::CTRL | Qt::Key_P, this, [this] {
        showView("timeline");
        m_lower->togglePlaying();
    });

    const auto enable = [this, cancel, predict, keep, pin] {
        cancel->setEnabled(m_models.jobs.isBusy());
        predict->setEnabled(m_models.devices.current().isReal());
        keep->setEnabled(m_models.source.hasPicture());
        pin->setEnabled(m_models.source.hasPicture());
    };
    connect(&m_models.jobs, &JobPool::busyChanged, &menu, enable);
    connect(&m_models.devices, &DeviceCatalog::currentChanged, &menu, enable);
    connect(&m_models.source, &SourceModel::changed, &menu, enable);
    enable();
}

void MainWindow::fillBaselineMenu(QMenu& menu)
{
    const auto addMode = [this, &menu](const QString& text, BaselineMode mode,
                                       std::function<bool()> isOffered) {
        QAction* action = menu.addAction(text, this, [this, mode] { m_models.runs.chooseBaseline(mode); });
        action->setCheckable(true);
        connect(&menu, &QMenu::aboutToShow, action, [this, action, mode, test = std::move(isOffered)] {
            action->setEnabled(m_models.source.hasPicture() && test());
            action->setChecked(m_models.scene.baselineMode() == mode);
        });
    };
    addMode("&Automatic: the serial, plain or previous run", BaselineMode::Serial,
            [this] { return m_models.openCapture() == nullptr; });
    addMode("The run that you &pinned", BaselineMode::Pinned,
            [this] { return m_models.scene.visible().pinned != nullptr; });
    addMode("&None", BaselineMode::None, [] { return true; });
}

void MainWindow::fillViewMenu(QMenu& menu)
{
    QAction* timeline = menu.addAction("&Timeline", this, [this] {
        showView("timeline");
        m_timeline->view().setFocus();
    });
    timeline->setShortcuts({Qt::CTRL | Qt::Key_1, Qt::CTRL | Qt::Key_T});
    constexpr std::array pages{std::pair{"occupancy", "&Occupancy"},  std::pair{"blocks", "&Blocks on SMs"},
                               std::pair{"lab", "Kernel &lab"},       std::pair{"latency", "Latency &hiding"},
                               std::pair{"kernels", "&Cost by line"}, std::pair{"sweep", "&Sweep"}};
    int number = 1;
    for (const auto& page : pages)
        menu.addAction(page.second, QKeySequence(QString("Ctrl+%1").arg(++number)), this,
                       [this, page] { showView(page.first); });
    menu.addSeparator();
    menu.addAction("D&evice details…", this, &MainWindow::showDeviceDetails);
    menu.addSeparator();
    QAction* dark = menu.addAction("&Dark theme", Qt::CTRL | Qt::Key_D, this, [this](bool isDark) {
        applyTheme(isDark ? Theme::dark() : Theme::light());
        emit themeChosen(isDark);
    });
    dark->setCheckable(true);
    dark->setChecked(theme().isDark);
    menu.addAction("&Projector mode", Qt::Key_F11, this, [this] { setProjecting(!m_isProjecting); });
}

void MainWindow::fillHelpMenu(QMenu& menu)
{
    for (const HelpPage& page : helpPages()) {
        QAction* action = menu.addAction(page.title, this, [page] { showHelp(page.file); });
        if (std::string_view(page.file) == "keys.md")
            action->setShortcut(Qt::Key_F1);
    }
    menu.addSeparator();
    menu.addAction("&About Warpline", this, [this] { showAbout(*this, m_models.devices); });
}

} // namespace warpline::ui
