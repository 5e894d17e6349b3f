#include "ui/window/MainWindow.h"

#include "ui/Theme.h"
#include "ui/panels/HeadlineBar.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/Messages.h"
#include "ui/window/RunToolBar.h"
#include "ui/window/SideColumn.h"
#include "ui/window/TimelineSplitter.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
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

MainWindow::MainWindow(Workbench& workbench)
    : m_workbench(workbench), m_classroom(workbench), m_documents(workbench, m_classroom),
      m_files(*this, workbench, m_documents), m_bar(new RunToolBar(workbench))
{
    setAcceptDrops(true);
    addToolBar(m_bar);
    auto* spacer = new QWidget;
    spacer->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_bar->addWidget(spacer);
    setCentralWidget(makeCentre());
    addMenus(*addExportMenu());
    addViewCommands();
    setStatusBar(new StatusLine(workbench));
    resize(1440, 860);
    m_timeline->view().setFocus();

    connect(&m_classroom, &Classroom::changed, this, [this] {
        if (!m_classroom.lesson())
            m_lower->setFolded(m_isProjecting);
    });
    connect(&m_classroom, &Classroom::viewWanted, this, [this](const std::string& view, LaneMode lanes) {
        m_timeline->setModes(lanes, m_timeline->view().view().colors);
        m_lower->showTab(LowerPanels::Findings);
        // The findings would give the answer away.
        m_lower->setFolded(m_isProjecting || m_classroom.page() == 0 || m_classroom.isAtChallenge());
        showView(view);
    });
}

MainWindow::~MainWindow()
{
    // A sweep would deliver its points to a panel that is gone.
    m_workbench.cancel();
    // The panels refer to members, which would go before them.
    delete takeCentralWidget();
    if (m_isProjecting)
        applyMagnification(1);
}

void MainWindow::showView(std::string_view name)
{
    const auto index = std::ranges::find(lessons::viewNames, name) - lessons::viewNames.begin();
    m_views->showView(index < m_views->count() ? static_cast<Views::View>(index) : Views::Timeline);
    if (name == "snapshots")
        m_lower->showTab(LowerPanels::Snapshots);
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
    m_timeline = new TimelinePanel(m_workbench);
    m_side = new SideColumn(m_workbench, m_classroom, m_timeline->view());
    m_lower = new LowerPanels(m_workbench, *m_timeline);
    m_headline = new HeadlineBar(m_workbench);
    auto* splitter = new TimelineSplitter(*m_timeline, *m_lower);

    auto* centre = new QWidget;
    auto* row = new QHBoxLayout(centre);
    row->setContentsMargins(8, 8, 8, 0);
    row->setSpacing(8);
    row->addWidget(m_side);
    auto* column = new QVBoxLayout;
    row->addLayout(column, 1);
    column->addWidget(m_headline);
    column->addWidget(new ErrorBanner(m_workbench));
    m_views = new Views(m_workbench, splitter, m_timeline->view());
    column->addWidget(m_views, 1);
    menuBar()->setCornerWidget(m_views->tabs());
    connect(m_lower, &LowerPanels::calculatorWanted, this, [this] { m_views->showView(Views::Calculator); });
    return centre;
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    m_workbench.commitEdits();
    if (m_documents.isModified() && !m_mayClose) {
        event->ignore();
        return m_documents.whenSettled([this] {
            m_mayClose = true;
            close();
        });
    }
    m_workbench.cancel();
    m_documents.close();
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
    m_documents.open(filesIn(*event->mimeData()));
}

} // namespace warpline::ui
