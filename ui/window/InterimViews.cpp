#include "ui/window/InterimViews.h"

#include "ui/Panels.h"
#include "ui/panels/RunHeading.h"
#include "ui/state/Models.h"

#include <QStackedWidget>
#include <QTabBar>

namespace warpline::ui {
namespace {

class PagedView final : public View {
public:
    explicit PagedView(SceneModel& scene) : View(scene)
    {
        setContents(*this, {}, vbox({{m_tabs}, {m_pages, 1}}, 2));
        m_tabs->setAutoHide(true);
        connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
    }

    void add(const QString& id, const QString& title, QWidget* page)
    {
        m_ids << id;
        m_pages->addWidget(page);
        m_tabs->addTab(title);
    }

    bool showPage(const QString& id) override
    {
        if (m_ids.contains(id))
            m_tabs->setCurrentIndex(static_cast<int>(m_ids.indexOf(id)));
        return m_ids.contains(id);
    }
    QString pageId() const override { return m_ids.at(m_tabs->currentIndex()); }
    QString pageTitle() const override { return m_tabs->tabText(m_tabs->currentIndex()); }
    QWidget* pageWidget() override { return m_pages->currentWidget(); }

private:
    void refresh() override { setHeading(headingOfRun(scene())); }

    QStringList m_ids;
    QTabBar* m_tabs = makeTabBar("Pages");
    QStackedWidget* m_pages = new QStackedWidget;
};

} // namespace

View* makeInsideView(Models& models, const TimelineView& timeline)
{
    auto* view = new PagedView(models.scene);
    view->add("occupancy", "Occupancy",
              makeCalculatorPage(models.scene, models.experiment, models.notifier, models.files, timeline));
    view->add("blocks", "Blocks on SMs", makeBlocksPage(models.scene));
    view->add("lab", "Kernel lab", makeLabPage(models.scene, models.experiment, models.runs, models.jobs));
    view->add("latency", "Latency hiding", makeLatencyPage(models.scene, models.experiment, models.jobs));
    view->add("kernels", "Your kernels", makeKernelsPage(models.scene, models.source, timeline));
    return view;
}

View* makeSweepView(Models& models)
{
    auto* view = new PagedView(models.scene);
    view->add("sweep", "Sweep",
              makeSweepPanel(models.experiment, models.source, models.runs, models.notifier, models.files));
    return view;
}

} // namespace warpline::ui
