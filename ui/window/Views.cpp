#include "ui/window/Views.h"

#include "engine/workloads/Workloads.h"
#include "ui/inside/BlocksPage.h"
#include "ui/inside/CalculatorPage.h"
#include "ui/inside/LabPage.h"
#include "ui/inside/LatencyPage.h"

#include <QAction>
#include <QTabBar>

namespace warpline::ui {

Views::Views(Workbench& workbench, QWidget* timelinePage, const TimelineView& timeline) : m_tabs(new QTabBar)
{
    m_tabs->setAccessibleName("Views");
    m_tabs->setObjectName("views");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    for (const auto& [page, name] : std::initializer_list<std::pair<QWidget*, const char*>>{
             {timelinePage, "Timeline"},
             {new CalculatorPage(workbench, timeline), "Occupancy"},
             {new BlocksPage(workbench), "Blocks on SMs"},
             {new LabPage(workbench), "Kernel lab"},
             {new LatencyPage(workbench), "Latency hiding"}}) {
        // A page that is out of sight must not set the window's least size.
        page->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        const int index = addWidget(page);
        m_tabs->addTab(name);
        auto* action = new QAction(name, this);
        action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(index + 1)));
        m_tabs->setTabToolTip(index, action->shortcut().toString(QKeySequence::NativeText));
        addAction(action);
        connect(action, &QAction::triggered, this, [this, index] { showView(static_cast<View>(index)); });
    }
    connect(m_tabs, &QTabBar::currentChanged, this, &QStackedWidget::setCurrentIndex);

    // A lab's timeline is one bar, and a pipeline has no mechanism on show.
    connect(&workbench, &Workbench::sceneChanged, this, [this, &workbench] {
        const bool isLab = workbench.current() && labOf(workbench.current()->run().experiment()) != nullptr;
        if (std::exchange(m_showedLab, isLab) != isLab && currentIndex() == (isLab ? Timeline : Lab))
            showView(isLab ? Lab : Timeline);
    });
    connect(&workbench, &Workbench::viewWanted, this, [this, &workbench] {
        if (workbench.showsImport() || workbench.correlation() != nullptr)
            showView(Timeline);
    });
}

void Views::showView(View view)
{
    m_tabs->setCurrentIndex(view);
}

} // namespace warpline::ui
