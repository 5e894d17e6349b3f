#include "ui/window/MainWindow.h"

#include "engine/workloads/CommonKnobs.h"
#include "ui/Panels.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/knobs/KnobPanel.h"
#include "ui/lessons/AssignmentBar.h"
#include "ui/lessons/LessonList.h"
#include "ui/panels/HeadingBar.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/Dialogs.h"
#include "ui/window/ExportMenu.h"
#include "ui/window/LeftPane.h"
#include "ui/window/LessonMenu.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/TimelinePage.h"
#include "ui/window/TopBar.h"
#include "ui/window/Welcome.h"

#include <QCloseEvent>
#include <QDialog>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QStatusBar>
#include <QTabBar>

namespace warpline::ui {
namespace {

QStringList filesIn(const QMimeData& data)
{
    QStringList files;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile())
            files << url.toLocalFile();
    }
    return files;
}

} // namespace

MainWindow::MainWindow(Models& models)
    : m_models(models), m_files(*this, models), m_programs(*this, models), m_links(*this, models),
      m_timeline(new TimelinePanel(models.scene, models.whatIf, models.history, models.notifier)),
      m_lower(new LowerPanels(models, *m_timeline)),
      m_views(new Views(models, makeTimelinePage(models.scene, *m_timeline, *m_lower), m_timeline->view())),
      m_heading(new HeadingBar)
{
    QMenu& lessons = *makeLessonMenu(*this, models);
    QMenu& programs = *makeProgramsMenu();
    auto* exports = new ExportMenu(*this, models);
    addMenus(lessons, *exports);
    auto* bar = new TopBar(models, m_views->tabs(), *makeOpenMenu(programs));
    const WaysIn ways{.turnKnob = [this] { m_pane->knobs().nudge(knobs::chunks, 3); },
                      .programs = programs,
                      .compiles = !models.tools.browser,
                      .openTrace = [this] { m_files.askForTrace(); },
                      .takeLesson = [this] { showLessonList(*this, m_models); }};
    m_pane = new LeftPane(models, *m_timeline, *m_views, ways);

    QLayout* body = vbox({{makePaneSplitter(*m_pane, *makeRightSide())}});
    body->setContentsMargins(8, 8, 8, 2);
    setCentralWidget(new QWidget);
    setContents(*centralWidget(), {}, vbox({{bar}, {body, 1}}, 0));
    setStatusBar(makeStatusLine(models.jobs, models.notifier, models.experiment, models.scene, models.runs));
    setAcceptDrops(true);
    setMinimumSize(900, 560);
    resize(1440, 860);
    m_timeline->view().setFocus();

    connect(bar, &TopBar::remoteWanted, this,
            [this] { askForRemote(*this, m_models.runs, m_models.settings, m_models.tools); });
    connect(bar, &TopBar::lessonsWanted, this, ways.takeLesson);
    connect(bar, &TopBar::deviceDetailsWanted, this, &MainWindow::showDeviceDetails);
    connect(bar, &TopBar::figureWanted, exports, &ExportMenu::askForFigure);
    connect(m_views, &Views::headingChanged, m_heading,
            [this] { m_heading->showHeading(m_views->current().heading()); });
    connect(&models.experiment, &ExperimentModel::draggingChanged, &m_timeline->view(),
            &TimelineView::holdAxis);
    followLessons();
}

void MainWindow::followLessons()
{
    connect(&m_models.classroom, &Classroom::changed, this, [this] {
        if (!m_models.classroom.lesson())
            m_lower->setFolded(m_isProjecting);
    });
    connect(&m_models.classroom, &Classroom::viewWanted, this,
            [this](const std::string& view, LaneMode lanes) {
                m_timeline->setModes(lanes, m_timeline->view().view().colors);
                m_lower->showTab("findings");
                // The findings would give the answer away.
                m_lower->setFolded(m_isProjecting ||
                                   m_models.experiment.lessonStage() != LessonStage::Explanation);
                showView(view);
            });
}

MainWindow::~MainWindow()
{
    // A sweep would deliver its points to a panel that is gone.
    m_models.jobs.cancel();
    // The panels use one another, and go while the window is still whole.
    delete takeCentralWidget();
    if (m_isProjecting)
        applyMagnification(1);
}

void MainWindow::showView(std::string_view name)
{
    m_views->showView(qt(name));
    if (name == "snapshots")
        m_lower->showTab("snapshots");
}

void MainWindow::setProjecting(bool projecting)
{
    m_isProjecting = projecting;
    statusBar()->setHidden(projecting);
    m_timeline->setBare(projecting);
    // So that about this many lines of text fit on the screen, whatever its resolution.
    constexpr double lines = 38;
    applyMagnification(projecting ? std::max(1.2, screen()->size().height() / lines / fontMetrics().height())
                                  : 1);
    m_lower->setBrief(projecting);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, projecting));
}

/// The dialog is not modal, so that the timeline can be seen to follow a what-if.
void MainWindow::showDeviceDetails()
{
    if (m_deviceDetails == nullptr) {
        m_deviceDetails = new QDialog(this);
        m_deviceDetails->setWindowTitle("Device details");
        QWidget* panel = makeDevicePanel(m_models.scene, m_models.devices, m_models.runs, m_models.notifier,
                                         m_models.files);
        QPushButton* close = makeButton("Close the details", {}, [this] { m_deviceDetails->close(); });
        close->setText("Close");
        setContents(*m_deviceDetails, {8, 8, 8, 8}, vbox({{panel, 1}, {hbox({emptyRoom, {close}})}}, 8));
        // Enter ends the typing of a number, and must press no button.
        for (QPushButton* button : m_deviceDetails->findChildren<QPushButton*>())
            button->setAutoDefault(false);
        m_deviceDetails->resize((QSize(64, 34) * fontMetrics().height()).boundedTo(size() * 0.9));
    }
    m_deviceDetails->show();
    m_deviceDetails->raise();
}

QWidget* MainWindow::makeRightSide()
{
    QWidget* notice = makeProgramNotice(m_models.scene, m_models.source, m_models.notifier, m_models.tools);
    QWidget* cover = makeLessonCover(m_models);
    auto* side = new QWidget;
    setContents(*side, {},
                vbox({{m_heading},
                      {makeErrorBanner(m_models.notifier, m_models.scene)},
                      {notice},
                      {m_views, 1},
                      {cover, 1},
                      {makeWaitingPage(*cover), 1}},
                     8));
    return side;
}

QWidget* MainWindow::makeWaitingPage(QWidget& lessonCover)
{
    auto* page = new QFrame;
    makeCard(*page);
    page->setFocusPolicy(Qt::ClickFocus);
    page->hide();
    setContents(*page, {3, 3, 3, 3}, vbox({{makeOutputPanel(m_models.scene, m_models.source)}}));
    const auto showWhatThereIs = [this, page, &lessonCover] {
        const Classroom& classroom = m_models.classroom;
        const bool isCovered = classroom.lesson() && !classroom.showsRun() && !m_models.source.isOpen();
        const bool hasPicture = m_models.source.hasPicture() && !isCovered;
        if (hasPicture != m_views->isHidden() && isCovered != lessonCover.isHidden())
            return;
        lessonCover.setVisible(isCovered);
        const bool passesFocus = focusWidget() == page || focusWidget() == &m_timeline->view();
        page->setHidden(hasPicture || isCovered);
        m_heading->setHidden(!hasPicture);
        m_views->setHidden(!hasPicture);
        m_views->tabs().setEnabled(hasPicture);
        if (passesFocus && hasPicture)
            m_timeline->view().setFocus();
        else if (passesFocus)
            page->setFocus();
    };
    connect(&m_models.source, &SourceModel::changed, page, showWhatThereIs);
    connect(&m_models.classroom, &Classroom::changed, page, showWhatThereIs);
    return page;
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    emit m_models.experiment.pendingEditsWanted();
    const bool hasUnsavedWork =
        m_models.documents.isModified() || !m_models.runs.typedScript().text().empty();
    if (hasUnsavedWork && !m_mayClose) {
        event->ignore();
        return m_models.documents.whenSettled([this] {
            m_mayClose = true;
            close();
        });
    }
    m_models.jobs.cancel();
    m_models.documents.discardRecoveryCopy();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!filesIn(*event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    // A move would let the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_models.documents.open(filesIn(*event->mimeData()));
}

} // namespace warpline::ui
