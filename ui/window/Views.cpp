#include "ui/window/Views.h"

#include "engine/workloads/Workloads.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/state/Models.h"

#include <QAction>
#include <QCoreApplication>
#include <QResizeEvent>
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
    addView("kernels", "Inside the kernel", makeKernelsPage(scene, models.source, timeline));

    m_tabs->setObjectName("views");
    connect(m_tabs, &QTabBar::currentChanged, this, &QStackedWidget::setCurrentIndex);
    showView("timeline");
    offerViewsFor(nullptr);

    // A lab's timeline is one bar, and a pipeline has no mechanism on show.
    connect(&scene, &SceneModel::changed, this, [this, &scene] {
        offerViewsFor(runOf(scene.current()).get());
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

void Views::offerViewsFor(const Run* run)
{
    const bool isProgram = run != nullptr && run->sourceProgram() != nullptr;
    const std::map<QString, bool> applies{{"lab", !isProgram},
                                          {"latency", !isProgram},
                                          {"kernels", run != nullptr && run->execution != nullptr}};
    for (const auto& [id, isOffered] : applies) {
        if (!isOffered && currentId() == id)
            showView("timeline");
        const int index = indexOf(findChild<QWidget*>(id, Qt::FindDirectChildrenOnly));
        if (m_tabs->isTabVisible(index) == isOffered)
            continue;
        m_tabs->setTabVisible(index, isOffered);
        // A menu bar does not see that its corner wants another size.
        m_tabs->adjustSize();
        if (QWidget* menuBar = m_tabs->parentWidget()) {
            QResizeEvent resize(menuBar->size(), menuBar->size());
            QCoreApplication::sendEvent(menuBar, &resize);
        }
    }
}

void Views::showView(const QString& id)
{
    const int index = indexOf(findChild<QWidget*>(id, Qt::FindDirectChildrenOnly));
    if (index >= 0 && m_tabs->isTabVisible(index))
        m_tabs->setCurrentIndex(index);
    else if (id == "lab")
        showView("kernels"); // A person's own program has the lab's pictures there.
    else
        showView("timeline");
}

} // namespace warpline::ui
