#include "ui/window/MainWindow.h"

#include "ui/Panels.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/panels/HeadlineBar.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/Dialogs.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/RunToolBar.h"
#include "ui/window/SideColumn.h"

#include <QCloseEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSplitter>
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

/// The timeline's share of the height, in per cent.
constexpr int usualShare = 66;
constexpr int shareAboveTallTab = 47;

/// Shares the height between the timeline and the tabs below it. A tall tab takes more than its usual share,
/// but not the room that the lanes need, unless the user drags the handle.
class TimelineSplitter final : public QSplitter {
public:
    TimelineSplitter(TimelinePanel& timeline, LowerPanels& tabs)
        : QSplitter(Qt::Vertical), m_timeline(timeline)
    {
        setHandleWidth(8);
        setChildrenCollapsible(false);
        addWidget(&timeline);
        addWidget(&tabs);
        share(false);
        connect(&tabs, &LowerPanels::roomWanted, this, &TimelineSplitter::share);
        connect(this, &QSplitter::splitterMoved, this, [this] { m_yieldsToLanes = false; });
        // Queued, since the lanes change in the middle of a resize.
        connect(&timeline.view(), &TimelineView::geometryChanged, this, &TimelineSplitter::makeRoomForLanes,
                Qt::QueuedConnection);
    }

private:
    void share(bool tabIsTall)
    {
        // Sizes are weights only while they are above the widgets' minimum heights.
        const int above = 100 * (tabIsTall ? shareAboveTallTab : usualShare);
        setSizes({above, 10'000 - above});
        m_yieldsToLanes = tabIsTall;
        makeRoomForLanes();
    }

    void makeRoomForLanes()
    {
        if (!m_yieldsToLanes || !isVisible())
            return;
        const LaneGeometry& lanes = m_timeline.view().lanes();
        const int now = sizes().front();
        const int whole = now + sizes().back();
        const int wanted =
            std::min(now + qRound(lanes.contentHeight - lanes.area.height()), whole * usualShare / 100);
        if (wanted > now)
            setSizes({wanted, whole - wanted});
    }

    TimelinePanel& m_timeline;
    bool m_yieldsToLanes = false;
};

} // namespace

MainWindow::MainWindow(Models& models)
    : m_models(models), m_files(*this, models), m_programs(*this, models),
      m_bar(new RunToolBar(models.experiment, models.scene, models.source, models.runs, models.jobs))
{
    setAcceptDrops(true);
    addToolBar(m_bar);
    auto* spacer = new QWidget;
    spacer->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_bar->addWidget(spacer);
    setCentralWidget(makeCentre());
    addMenus(*addExportMenu());
    addViewCommands();
    setStatusBar(makeStatusLine(models.jobs, models.notifier, models.experiment, models.scene, models.runs));
    resize(1440, 860);
    m_timeline->view().setFocus();

    connect(m_bar, &RunToolBar::remoteWanted, this,
            [this] { askForRemote(*this, m_models.runs, m_models.settings, m_models.tools); });
    connect(&models.experiment, &ExperimentModel::draggingChanged, &m_timeline->view(),
            &TimelineView::holdAxis);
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
    m_bar->setHidden(projecting);
    statusBar()->setHidden(projecting);
    m_timeline->setBare(projecting);
    // So that about this many lines of text fit on the screen, whatever its resolution.
    constexpr double lines = 38;
    applyMagnification(projecting ? std::max(1.2, screen()->size().height() / lines / fontMetrics().height())
                                  : 1);
    m_headline->fit();
    m_lower->setBrief(projecting);
    m_side->arrange();
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, projecting));
}

void MainWindow::resizeEvent(QResizeEvent* event)
{
    QMainWindow::resizeEvent(event);
    m_side->arrange();
}

QWidget* MainWindow::makeCentre()
{
    m_timeline = new TimelinePanel(m_models.scene, m_models.history, m_models.notifier);
    m_side = new SideColumn(m_models, *m_timeline);
    m_lower = new LowerPanels(m_models, *m_timeline);
    m_headline = new HeadlineBar(m_models.scene);
    m_views = new Views(m_models, new TimelineSplitter(*m_timeline, *m_lower), m_timeline->view());
    menuBar()->setCornerWidget(m_views->tabs());
    connect(m_lower, &LowerPanels::calculatorWanted, this, [this] { showView("occupancy"); });

    auto* centre = new QWidget;
    QWidget* notice = makeProgramNotice(m_models.scene, m_models.source, m_models.notifier, m_models.tools);
    QLayout* right = vbox({{m_headline},
                           {makeErrorBanner(m_models.notifier, m_models.scene)},
                           {notice},
                           {m_views, 1},
                           {makeWaitingPage(), 1}});
    setContents(*centre, {8, 8, 8, 0}, hbox({{m_side}, {right, 1}}, 8));
    return centre;
}

QWidget* MainWindow::makeWaitingPage()
{
    auto* page = new QFrame;
    makeCard(*page);
    page->setFocusPolicy(Qt::ClickFocus);
    page->hide();
    setContents(*page, {3, 3, 3, 3}, vbox({{makeOutputPanel(m_models.scene, m_models.source)}}));
    connect(&m_models.source, &SourceModel::changed, page, [this, page] {
        const bool hasPicture = m_models.source.hasPicture();
        if (hasPicture == page->isHidden())
            return;
        const bool passesFocus = focusWidget() == page || focusWidget() == &m_timeline->view();
        page->setHidden(hasPicture);
        m_headline->setHidden(!hasPicture);
        m_views->setHidden(!hasPicture);
        m_views->tabs()->setEnabled(hasPicture);
        if (passesFocus && hasPicture)
            m_timeline->view().setFocus();
        else if (passesFocus)
            page->setFocus();
    });
    return page;
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    emit m_models.experiment.pendingEditsWanted();
    if (m_models.documents.isModified() && !m_mayClose) {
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
