#include "ui/inside/InsideView.h"

#include "engine/workloads/CommonKnobs.h"
#include "ui/ExportedText.h"
#include "ui/Panels.h"
#include "ui/inside/InsidePage.h"
#include "ui/state/Models.h"

#include <QStackedWidget>
#include <QTabBar>

namespace warpline::ui {

InsidePage::InsidePage(SceneModel& scene, QString id, QString title)
    : View(scene), m_id(std::move(id)), m_title(std::move(title))
{
    QLabel* sentence = addExportedText(*this);
    connect(this, &View::headingChanged, sentence,
            [this, sentence] { sentence->setText(qt(heading().sentence)); });
}

bool InsidePage::usesKnob(const Knob& knob) const
{
    return knob.group == KnobGroup::Work || &knob == &knobs::chunks || &knob == &knobs::shared ||
           &knob == &knobs::registers;
}

namespace {

/// The counts by line of a person's own kernels.
class OwnKernelsPage final : public InsidePage {
public:
    OwnKernelsPage(Models& models, const TimelineView& timeline)
        : InsidePage(models.scene, "kernels", "Cost by line")
    {
        setContents(*this, {}, vbox({{makeKernelsPage(models.scene, models.source, timeline)}}));
    }

    bool appliesTo(const Run& run) const override { return run.execution != nullptr; }

private:
    void refresh() override
    {
        setHeading(
            {"What each line of a kernel costs, as counted on the CPU. Choose a line to see the sectors, "
             "bank conflicts or divergence of one warp there."});
    }
};

class InsideView final : public View {
public:
    InsideView(Models& models, const TimelineView& timeline) : View(models.scene)
    {
        makeCard(*this);
        setContents(*this, {2, 2, 2, 2}, vbox({{m_tabs}, {m_stack, 1}}, 2));
        add(makeOccupancyPage(models, timeline));
        add(makeBlocksPage(models.scene));
        add(makeLabPage(models));
        add(makeLatencyPage(models.scene, models.experiment, models.jobs));
        add(new OwnKernelsPage(models, timeline));
        connect(m_tabs, &QTabBar::currentChanged, this, &InsideView::followTab);
    }

    bool usesKnob(const Knob& knob) const override { return page().usesKnob(knob); }
    bool showsControls() const override { return page().showsControls(); }
    QString pageId() const override { return page().pageId(); }
    QString pageTitle() const override { return page().pageTitle(); }
    QWidget* pageWidget() override { return &page(); }

    QWidget* controls() override
    {
        auto* all = new QWidget;
        setContents(*all, {}, vbox({}));
        for (InsidePage* each : m_pages) {
            QWidget* own = each->controls();
            if (own == nullptr)
                continue;
            all->layout()->addWidget(own);
            const auto showWithPage = [this, each, own] { own->setHidden(each != &page()); };
            connect(this, &View::pageChanged, own, showWithPage);
            showWithPage();
        }
        return all;
    }

    /// A page that does not apply gives way to the nearest one that does.
    bool showPage(const QString& id) override
    {
        const RunPtr run = runOf(scene().current());
        const auto found =
            std::ranges::find_if(m_pages, [&](InsidePage* each) { return each->showPage(id); });
        if (found == m_pages.end())
            return false;
        // The model of a scheduler needs no run.
        if (run && !(*found)->appliesTo(*run) && id != "latency")
            return showPage(id == "lab" ? "kernels" : "occupancy");
        const auto index = static_cast<int>(found - m_pages.begin());
        m_run = run;
        m_tabs->setTabVisible(index, true);
        m_tabs->setCurrentIndex(index);
        return true;
    }

private:
    InsidePage& page() const { return *m_pages.at(m_stack->currentIndex()); }

    void add(InsidePage* added)
    {
        added->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        m_pages.push_back(added);
        m_stack->addWidget(added);
        m_tabs->setTabToolTip(m_tabs->addTab(added->pageTitle()), QString("Ctrl+%1").arg(m_pages.size() + 1));
        connect(added, &View::pageChanged, this, &View::pageChanged);
        connect(added, &View::headingChanged, this, [this, added] {
            if (added == &page())
                setHeading(added->heading());
        });
    }

    void followTab(int index)
    {
        m_stack->setCurrentIndex(std::max(index, 0));
        setHeading(page().heading());
        emit pageChanged();
    }

    void refresh() override
    {
        const RunPtr run = runOf(scene().current());
        if (!run)
            return;
        if (takeNewRun(m_run) && !page().appliesTo(*run))
            m_tabs->setCurrentIndex(0);
        for (int index = 0; index < m_tabs->count(); ++index)
            m_tabs->setTabVisible(index, m_pages[index]->appliesTo(*run) || index == m_tabs->currentIndex());
        // A tab bar lays its tabs out again only when something else changes.
        m_tabs->setElideMode(m_tabs->elideMode());
    }

    QTabBar* m_tabs = makeTabBar("Pages");
    QStackedWidget* m_stack = new QStackedWidget;
    std::vector<InsidePage*> m_pages;
    /// The open page was chosen for this run.
    RunPtr m_run;
};

} // namespace

View* makeInsideView(Models& models, const TimelineView& timeline)
{
    return new InsideView(models, timeline);
}

} // namespace warpline::ui
