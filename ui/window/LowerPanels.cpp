#include "ui/window/LowerPanels.h"

#include "engine/workloads/Workloads.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/state/Models.h"
#include "ui/teaching/PlayPanel.h"
#include "ui/timeline/Details.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QStackedWidget>
#include <QTabBar>
#include <QTextBrowser>

namespace warpline::ui {
namespace {

/// All that is known about the selected bar.
QWidget* makeDetailsPanel(const TimelineView& timeline)
{
    QTextBrowser* browser = named(new QTextBrowser, "Details");
    browser->setFrameShape(QFrame::NoFrame);
    browser->document()->setDocumentMargin(9);
    const auto showSelection = [browser, &timeline] {
        const std::optional<Selection>& selection = timeline.view().selection;
        browser->setHtml(selection ? detailsOf(timeline.scene(), *selection, 2)
                                   : "Click a bar, or use the arrow keys in the timeline, to see what it is "
                                     "and what it waited for.");
    };
    QObject::connect(&timeline, &TimelineView::selectionChanged, browser, showSelection);
    followTheme(*browser, showSelection);
    showSelection();
    return browser;
}

bool hasSnapshots(const Run& run)
{
    return hasSnapshots(run.experiment());
}

bool hasOutput(const Run& run)
{
    return run.sourceProgram() != nullptr && run.execution != nullptr;
}

/// A person's own program stands beside the timeline instead.
bool hasCodeTab(const Run& run)
{
    return run.sourceProgram() == nullptr;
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
        {"findings", "Findings", makeFindingsPanel(scene, experiment, models.source, runs, timeline),
         BesideOccupancy},
        {"details", "Details", makeDetailsPanel(timeline.view()), BesideOccupancy},
        {"operations", "Operations", makeOperationsTable(scene, timeline.view()), BesideOccupancy},
        {"code", "Code", makeCodePanel(scene, models.jobs, timeline), Tall, {}, hasCodeTab},
        {"output", "Output", makeOutputPanel(scene, models.source), Wide, {}, hasOutput},
        {"play", "Play", m_play, Wide, "Queues"},
        {"snapshots", "Snapshots", makeSnapshotsPanel(scene, models.jobs), Wide, "Snapshots", hasSnapshots},
        {"summary", "Summary", makeSummaryPanel(scene, timeline), Wide},
        {"history", "History", makeHistoryPanel(scene, models.history), Wide},
        {"sweep", "Sweep", makeSweepPanel(experiment, models.source, runs, models.notifier, models.files),
         Tall, "Sweep"},
        {"device", "Device", makeDevicePanel(models.devices, runs, models.notifier, models.files), Tall},
    };
    for (const Tab& each : m_tabs) {
        m_pages->addWidget(each.page);
        m_bar->addTab(each.title);
    }
    // The wide tabs must not set the minimum size of the narrow ones.
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_occupancy = makeOccupancyPanel(scene, experiment, timeline.view(), [this] { emit calculatorWanted(); });
    makeCard(*this);
    setContents(*this, {3, 1, 3, 3}, vbox({{m_bar}, {hbox({{m_pages, 5}, {m_occupancy, 3}}), 1}}, 0));
    showTab("findings");
    showTabsFor(nullptr);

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
    m_isBesideSource = run != nullptr && run->sourceProgram() != nullptr;
    for (const Tab& each : m_tabs) {
        if (each.appliesTo == nullptr)
            continue;
        const bool applies = run != nullptr && each.appliesTo(*run);
        if (!applies && currentTab().id == each.id)
            showTab("findings");
        // A call that changes nothing makes Qt forget that an earlier one needs a new layout.
        if (m_bar->isTabVisible(indexOfTab(each.id)) != applies)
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
    m_occupancy->setVisible(!folded && !m_isBrief && !m_isBesideSource && room == Room::BesideOccupancy);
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
