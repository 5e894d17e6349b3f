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
#include <QStyle>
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

/// A person's own program stands beside the timeline instead, and a capture does not hold its code.
bool hasCodeTab(const Run& run)
{
    return run.hasKnobs();
}

} // namespace

LowerPanels::LowerPanels(Models& models, TimelinePanel& timeline)
    : m_bar(makeTabBar("Tabs")), m_pages(new QStackedWidget),
      m_play(new PlayPanel(models.scene, models.jobs, timeline.view(), [this] { togglePlaying(); }))
{
    SceneModel& scene = models.scene;
    ExperimentModel& experiment = models.experiment;
    RunController& runs = models.runs;
    m_tabs = {
        {"findings", "Findings", makeFindingsPanel(scene, experiment, models.source, runs, timeline)},
        {"details", "Details", makeDetailsPanel(timeline.view())},
        {"code", "Code", makeCodePanel(scene, models.jobs, timeline), {}, hasCodeTab},
        {"output", "Output", makeOutputPanel(scene, models.source), {}, hasOutput},
        {"tables", "Tables", makeTablesPanel(scene, timeline)},
        {"snapshots", "Snapshots", makeSnapshotsPanel(scene, models.jobs), "Snapshots", hasSnapshots},
        {"play", {}, m_play, "Queues"},
    };
    for (const Tab& each : m_tabs) {
        m_pages->addWidget(each.page);
        if (each.page != m_play)
            m_bar->addTab(each.title);
    }
    m_bar->setUsesScrollButtons(false);
    // One page must not set the minimum size of the others.
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    makeCard(*this);
    setContents(*this, {3, 1, 3, 3}, vbox({{hbox({{m_bar}, {m_play->controls(), 1}}, 16)}, {m_pages, 1}}, 0));
    showTabsFor(nullptr);

    connect(m_bar, &QTabBar::currentChanged, this, [this](int index) { showTab(m_tabs.at(index).id); });
    connect(m_bar, &QTabBar::tabBarClicked, this, &LowerPanels::clickTab);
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
    return m_tabs.at(m_pages->currentIndex());
}

void LowerPanels::showTab(const QString& id)
{
    const int index = indexOfTab(id);
    m_pages->setCurrentIndex(index);
    if (index < m_bar->count())
        m_bar->setCurrentIndex(index);
    setFolded(false);
}

void LowerPanels::clickTab(int index)
{
    if (index != m_bar->currentIndex())
        return;
    if (m_foldsOnClick && !m_isFolded && index == m_pages->currentIndex())
        setFolded(true);
    else
        showTab(m_tabs.at(index).id);
}

void LowerPanels::setBrief(bool brief)
{
    m_foldsOnClick = brief;
    setFolded(brief && currentTab().figureName.isEmpty());
}

void LowerPanels::showTabsFor(const Run* run)
{
    const bool wasFolded = m_isFolded;
    for (int index = 0; index < m_bar->count(); ++index) {
        const auto appliesTo = m_tabs[index].appliesTo;
        const bool applies = appliesTo == nullptr || (run != nullptr && appliesTo(*run));
        // A call that changes nothing makes Qt forget that an earlier one needs a new layout.
        if (m_bar->isTabVisible(index) == applies)
            continue;
        if (m_bar->currentIndex() == index)
            showTab("findings");
        m_bar->setTabVisible(index, applies);
        m_bar->updateGeometry();
    }
    setFolded(wasFolded);
}

void LowerPanels::setFolded(bool folded)
{
    const bool wasFolded = std::exchange(m_isFolded, folded);
    m_pages->setHidden(folded);
    setMaximumHeight(folded ? layout()->itemAt(0)->sizeHint().height() + 6 : QWIDGETSIZE_MAX);
    markOpenTab();
    if (wasFolded && !folded)
        emit unfolded();
}

/// A tab bar always has a current tab, so the style sheet hides its mark while no tab's page is shown.
void LowerPanels::markOpenTab()
{
    const bool isResting = m_isFolded || currentTab().page == m_play;
    if (m_bar->property("resting").toBool() == isResting)
        return;
    m_bar->setProperty("resting", isResting);
    m_bar->style()->polish(m_bar);
    m_bar->update();
}

void LowerPanels::togglePlaying()
{
    showTab("play");
    m_play->togglePlaying();
}

} // namespace warpline::ui
