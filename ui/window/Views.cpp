#include "ui/window/Views.h"

#include "engine/workloads/Workloads.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/state/Models.h"

#include <QAction>
#include <QTabBar>

namespace warpline::ui {

Views::Views(Models& models, QWidget* timelinePage, const TimelineView& timeline)
    : m_tabs(makeTabBar("Views"))
{
    SceneModel& scene = models.scene;
    ExperimentModel& experiment = models.experiment;
    addView("timeline", "Timeline", timelinePage);
    addView("occupancy", "Occupancy",
            makeCalculatorPage(scene, experiment, models.notifier, models.files, timeline));
    addView("blocks", "Blocks on SMs", makeBlocksPage(scene));
    addView("lab", "Kernel lab", makeLabPage(scene, experiment, models.runs, models.jobs));
    addView("latency", "Latency hiding", makeLatencyPage(scene, experiment, models.jobs));

    m_tabs->setObjectName("views");
    connect(m_tabs, &QTabBar::currentChanged, this, &QStackedWidget::setCurrentIndex);
    showView("timeline");

    // A lab's timeline is one bar, and a pipeline has no mechanism on show.
    connect(&scene, &SceneModel::changed, this, [this, &scene] {
        const bool isLab = scene.current() && labOf(scene.current()->run().experiment()) != nullptr;
        if (isLab != m_showedLab && currentId() == (isLab ? "timeline" : "lab"))
            showView(isLab ? "lab" : "timeline");
        m_showedLab = isLab;
    });
    connect(&scene, &SceneModel::viewWanted, this, [this, &scene] {
        if (!scene.knobsApply() || scene.visible().correlation)
            showView("timeline");
    });
}

void Views::addView(const QString& id, const QString& title, QWidget* page)
{
    page->setObjectName(id);
    // A page that is out of sight must not set the window's minimum size.
    page->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    addWidget(page);
    const int index = m_tabs->addTab(title);
    const QKeySequence shortcut(QString("Ctrl+%1").arg(index + 1));
    m_tabs->setTabToolTip(index, shortcut.toString(QKeySequence::NativeText));
    addAction(title, shortcut, this, [this, id] { showView(id); });
}

void Views::showView(const QString& id)
{
    if (auto* page = findChild<QWidget*>(id, Qt::FindDirectChildrenOnly))
        m_tabs->setCurrentIndex(indexOf(page));
    else
        showView("timeline");
}

} // namespace warpline::ui
