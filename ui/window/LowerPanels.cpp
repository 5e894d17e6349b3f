#include "ui/window/LowerPanels.h"

#include "engine/workloads/heat/Heat.h"
#include "ui/Widgets.h"
#include "ui/code/CodePanel.h"
#include "ui/inside/OccupancyPanel.h"
#include "ui/panels/DevicePanel.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/panels/HistoryPanel.h"
#include "ui/panels/OperationsTable.h"
#include "ui/panels/SummaryPanel.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/teaching/PlayPanel.h"
#include "ui/teaching/SnapshotsPanel.h"
#include "ui/timeline/Details.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QBoxLayout>
#include <QEvent>
#include <QStackedWidget>
#include <QTabBar>

namespace warpline::ui {
namespace {

/// All that is known about the selected bar.
class DetailsPanel final : public QTextBrowser {
public:
    explicit DetailsPanel(const TimelineView& timeline) : m_timeline(timeline)
    {
        setAccessibleName("Details");
        setFrameShape(QFrame::NoFrame);
        document()->setDocumentMargin(9);
        connect(&timeline, &TimelineView::selectionChanged, this, &DetailsPanel::showSelection);
        showSelection();
    }

private:
    void changeEvent(QEvent* event) override
    {
        QTextBrowser::changeEvent(event);
        if (event->type() == QEvent::PaletteChange)
            showSelection();
    }

    void showSelection()
    {
        const std::optional<Selection>& selection = m_timeline.view().selection;
        setHtml(selection ? detailsOf(m_timeline.scene(), *selection, 2)
                          : "Click a bar, or use the arrow keys in the timeline, to see what it is and what "
                            "it waited for.");
    }

    const TimelineView& m_timeline;
};

} // namespace

LowerPanels::LowerPanels(Workbench& workbench, TimelinePanel& timeline)
    : m_tabs(new QTabBar), m_pages(new QStackedWidget), m_play(new PlayPanel(workbench, timeline.view()))
{
    makeCard(*this);
    m_tabs->setAccessibleName("Tabs");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    for (const auto& [page, name] : std::initializer_list<std::pair<QWidget*, const char*>>{
             {new FindingsPanel(workbench, timeline), "Findings"},
             {new DetailsPanel(timeline.view()), "Details"},
             {new OperationsTable(workbench, timeline.view()), "Operations"},
             {new CodePanel(workbench, timeline), "Code"},
             {m_play, "Play"},
             {new SnapshotsPanel(workbench), "Snapshots"},
             {new SummaryPanel(workbench, timeline), "Summary"},
             {new HistoryPanel(workbench), "History"},
             {new SweepPanel(workbench), "Sweep"},
             {new DevicePanel(workbench), "Device"}}) {
        m_pages->addWidget(page);
        m_tabs->addTab(name);
    }
    m_tabs->setTabVisible(Snapshots, false);
    // The wide tabs must not set the least size of the narrow ones.
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* occupancy = new OccupancyPanel(workbench, timeline.view());
    m_occupancy = occupancy;
    m_occupancy->setProperty("card", false);
    auto* row = new QHBoxLayout;
    row->addWidget(m_pages, 5);
    row->addWidget(occupancy, 3);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(3, 1, 3, 3);
    column->setSpacing(0);
    column->addWidget(m_tabs);
    column->addLayout(row, 1);

    connect(occupancy, &OccupancyPanel::calculatorWanted, this, &LowerPanels::calculatorWanted);
    connect(m_tabs, &QTabBar::currentChanged, this, [this] { setFolded(false); });
    connect(m_tabs, &QTabBar::tabBarClicked, this, [this](int tab) {
        if (tab == m_tabs->currentIndex())
            setFolded(!m_isFolded && m_isBrief);
    });
    connect(&timeline.view(), &TimelineView::selectionChanged, this, [this, &timeline] {
        const bool selected = timeline.view().view().selection.has_value();
        if (!m_isFolded && m_tabs->currentIndex() == (selected ? Findings : Details))
            showTab(selected ? Details : Findings);
    });
    connect(&workbench, &Workbench::sceneChanged, this, [this, &workbench] {
        const bool hasSnapshots =
            workbench.current() && workbench.current()->run().experiment().has(knobs::snapshots);
        const bool wasFolded = m_isFolded;
        if (!hasSnapshots && m_tabs->currentIndex() == Snapshots)
            showTab(Findings);
        setFolded(wasFolded);
        m_tabs->setTabVisible(Snapshots, hasSnapshots);
    });
}

QWidget* LowerPanels::page(Tab tab) const
{
    return m_pages->widget(tab);
}

void LowerPanels::showTab(Tab tab)
{
    m_tabs->setCurrentIndex(tab);
    setFolded(false);
}

void LowerPanels::setFolded(bool folded)
{
    m_isFolded = folded;
    arrange();
}

void LowerPanels::setBrief(bool brief)
{
    m_isBrief = brief;
    setFolded(brief && m_tabs->currentIndex() < Code);
}

void LowerPanels::togglePlaying()
{
    showTab(Play);
    m_play->togglePlaying();
}

void LowerPanels::arrange()
{
    const int tab = m_tabs->currentIndex();
    const bool unfolds = m_pages->isHidden() && !m_isFolded;
    m_pages->setCurrentIndex(tab);
    m_pages->setHidden(m_isFolded);
    m_occupancy->setVisible(!m_isFolded && !m_isBrief && tab < Code);
    setMaximumHeight(m_isFolded ? m_tabs->sizeHint().height() + 6 : QWIDGETSIZE_MAX);
    if (const bool tall = tab == Code || tab >= Sweep; std::exchange(m_wasTall, tall) != tall || unfolds)
        emit roomWanted(tall);
}

} // namespace warpline::ui
