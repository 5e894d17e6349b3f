#include "ui/window/LowerPanels.h"

#include "engine/workloads/Workloads.h"
#include "ui/Widgets.h"
#include "ui/code/CodePanel.h"
#include "ui/inside/OccupancyPanel.h"
#include "ui/panels/DevicePanel.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/panels/HistoryPanel.h"
#include "ui/panels/OperationsTable.h"
#include "ui/panels/SummaryPanel.h"
#include "ui/state/Models.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/teaching/PlayPanel.h"
#include "ui/teaching/SnapshotsPanel.h"
#include "ui/timeline/Details.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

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

bool hasSnapshots(const Run& run)
{
    return hasSnapshots(run.experiment());
}

} // namespace

LowerPanels::LowerPanels(Models& models, TimelinePanel& timeline)
    : m_bar(makeTabBar("Tabs")), m_pages(new QStackedWidget),
      m_play(new PlayPanel(models.scene, models.jobs, timeline.view()))
{
    using enum Room;
    SceneModel& scene = models.scene;
    ExperimentModel& experiment = models.experiment;
    RunController& runs = models.runs;
    m_tabs = {
        {"findings", "Findings", new FindingsPanel(scene, experiment, runs, timeline), BesideOccupancy},
        {"details", "Details", new DetailsPanel(timeline.view()), BesideOccupancy},
        {"operations", "Operations", new OperationsTable(scene, timeline.view()), BesideOccupancy},
        {"code", "Code", new CodePanel(scene, models.jobs, timeline), Tall},
        {"play", "Play", m_play, Wide, "Queues"},
        {"snapshots", "Snapshots", new SnapshotsPanel(scene, models.jobs), Wide, "Snapshots", hasSnapshots},
        {"summary", "Summary", new SummaryPanel(scene, timeline), Wide},
        {"history", "History", new HistoryPanel(scene, models.history), Wide},
        {"sweep", "Sweep", new SweepPanel(experiment, runs, models.notifier, models.files), Tall, "Sweep"},
        {"device", "Device", new DevicePanel(models.devices, runs, models.notifier, models.files), Tall},
    };
    for (const Tab& each : m_tabs) {
        m_pages->addWidget(each.page);
        m_bar->addTab(each.title);
    }
    // The wide tabs must not set the minimum size of the narrow ones.
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* occupancy = new OccupancyPanel(scene, experiment, timeline.view());
    m_occupancy = occupancy;
    makeCard(*this);
    setContents(*this, {3, 1, 3, 3}, vbox({{m_bar}, {hbox({{m_pages, 5}, {occupancy, 3}}), 1}}, 0));
    showTab("findings");
    showTabsFor(nullptr);

    connect(occupancy, &OccupancyPanel::calculatorWanted, this, &LowerPanels::calculatorWanted);
    connect(m_bar, &QTabBar::currentChanged, this, [this] { setFolded(false); });
    connect(m_bar, &QTabBar::tabBarClicked, this, [this](int index) {
        if (index == m_bar->currentIndex())
            setFolded(!m_isFolded && m_isBrief);
    });
    connect(&timeline.view(), &TimelineView::selectionChanged, this, [this, &timeline] {
        const bool selected = timeline.view().view().selection.has_value();
        if (!m_isFolded && currentTab().id == (selected ? "findings" : "details"))
            showTab(selected ? "details" : "findings");
    });
    connect(&scene, &SceneModel::changed, this,
            [this, &scene] { showTabsFor(runOf(scene.current()).get()); });
}

int LowerPanels::indexOfTab(const QString& id) const
{
    return static_cast<int>(std::ranges::find(m_tabs, id, &Tab::id) - m_tabs.begin());
}

const LowerPanels::Tab& LowerPanels::currentTab() const
{
    return m_tabs.at(m_bar->currentIndex());
}

void LowerPanels::showTab(const QString& id)
{
    m_bar->setCurrentIndex(indexOfTab(id));
    setFolded(false);
}

void LowerPanels::showTabsFor(const Run* run)
{
    const bool wasFolded = m_isFolded;
    for (const Tab& each : m_tabs) {
        if (each.appliesTo == nullptr)
            continue;
        const bool applies = run != nullptr && each.appliesTo(*run);
        if (!applies && currentTab().id == each.id)
            showTab("findings");
        m_bar->setTabVisible(indexOfTab(each.id), applies);
    }
    setFolded(wasFolded);
}

void LowerPanels::setFolded(bool folded)
{
    const Room room = currentTab().room;
    const bool isTall = room == Room::Tall;
    const bool needsOtherRoom = isTall != m_wasTall || (m_isFolded && !folded);
    m_isFolded = folded;
    m_wasTall = isTall;
    m_pages->setCurrentWidget(currentTab().page);
    m_pages->setHidden(folded);
    m_occupancy->setVisible(!folded && !m_isBrief && room == Room::BesideOccupancy);
    setMaximumHeight(folded ? m_bar->sizeHint().height() + 6 : QWIDGETSIZE_MAX);
    if (needsOtherRoom)
        emit roomWanted(isTall);
}

void LowerPanels::setBrief(bool brief)
{
    m_isBrief = brief;
    setFolded(brief && currentTab().room == Room::BesideOccupancy);
}

void LowerPanels::togglePlaying()
{
    showTab("play");
    m_play->togglePlaying();
}

} // namespace warpline::ui
