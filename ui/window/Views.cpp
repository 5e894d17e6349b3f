#include "ui/window/Views.h"

#include "engine/workloads/Workloads.h"
#include "ui/inside/InsideView.h"
#include "ui/state/Models.h"
#include "ui/sweep/SweepView.h"

#include <QTabBar>

namespace warpline::ui {
namespace {

constexpr const char* sweepHelp = "Run a knob's values one after another, and plot the results (Ctrl+7)";

} // namespace

Views::Views(Models& models, View* timelinePage, const TimelineView& timeline) : m_tabs(makeSegments("Views"))
{
    addView("Timeline", "What each engine did, and when (Ctrl+1)", timelinePage);
    addView("Inside the kernel", "Occupancy, blocks on SMs, memory accesses and latency (Ctrl+2 to Ctrl+6)",
            makeInsideView(models, timeline));
    m_sweepTab = addView("Sweep", sweepHelp, makeSweepView(models));

    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) {
        setCurrentIndex(index);
        emit pageChanged();
        emit headingChanged();
    });
    connect(&models.scene, &SceneModel::changed, this, [this, &models] { followScene(models); });
    connect(&models.scene, &SceneModel::viewWanted, this, [this, &scene = models.scene] {
        if (!scene.knobsApply() || scene.visible().correlation)
            showView("timeline");
    });
}

int Views::addView(const QString& title, const QString& help, View* view)
{
    // A view that is out of sight must not set the window's minimum size.
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_views.push_back(view);
    addWidget(view);
    const int index = m_tabs->addTab(title);
    m_tabs->setTabToolTip(index, help);
    connect(view, &View::headingChanged, this, [this, view] {
        if (view == &current())
            emit headingChanged();
    });
    connect(view, &View::pageChanged, this, [this, view] {
        if (view == &current())
            emit pageChanged();
    });
    return index;
}

void Views::followScene(const Models& models)
{
    const bool canSweep = models.openCapture() == nullptr;
    if (canSweep != m_tabs->isTabEnabled(m_sweepTab)) {
        if (currentIndex() == m_sweepTab)
            showView("timeline");
        m_tabs->setTabEnabled(m_sweepTab, canSweep);
        m_tabs->setTabToolTip(m_sweepTab, canSweep ? sweepHelp : "A capture has no knobs to sweep");
    }
    // A lab's timeline is one bar, and a pipeline has no mechanism on show.
    const ShownPtr& shown = models.scene.current();
    const bool isLab = shown && labOf(shown->run().experiment()) != nullptr;
    if (isLab != m_showedLab && currentId() == (isLab ? "timeline" : "lab"))
        showView(isLab ? "lab" : "timeline");
    m_showedLab = isLab;
}

void Views::showView(const QString& id)
{
    for (int index = 0; index < count(); ++index) {
        if (m_tabs->isTabEnabled(index) && m_views[index]->showPage(id))
            return m_tabs->setCurrentIndex(index);
    }
    m_tabs->setCurrentIndex(0);
}

} // namespace warpline::ui
