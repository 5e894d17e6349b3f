#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/timeline/WhatIfControls.h"

#include <QActionGroup>
#include <QMenu>

// The View menu, and the menu of a bar. What follows a tab in an entry is its key in the timeline.
namespace warpline::ui {
namespace {

QActionGroup* addChoices(QMenu& menu, const QStringList& choices, const std::function<void(int)>& choose)
{
    auto* group = new QActionGroup(&menu);
    for (int i = 0; i < choices.size(); ++i) {
        QAction* action = group->addAction(menu.addAction(choices[i]));
        action->setCheckable(true);
        action->setChecked(i == 0);
        QObject::connect(action, &QAction::toggled, &menu, [i, choose](bool isChecked) {
            if (isChecked)
                choose(i);
        });
    }
    menu.addSeparator();
    return group;
}

} // namespace

QMenu* TimelinePanel::makeViewMenu()
{
    auto* menu = new QMenu(this);
    m_lanes = addChoices(*menu, {"A row for each engine", "A row for each stream"},
                         [this](int index) { m_view->setLaneMode(idAt<LaneMode>(index)); });
    m_colors = addChoices(*menu, {"Colour by chunk", "Colour by stream", "Colour by kind"},
                          [this](int index) { m_view->setColorMode(idAt<ColorMode>(index)); });
    m_criticalPath = menu->addAction("Critical path");
    m_criticalPath->setCheckable(true);
    connect(m_criticalPath, &QAction::toggled, this, &TimelinePanel::updateCriticalPath);
    QAction* measure = menu->addAction("Measure by dragging\tShift+drag");
    measure->setCheckable(true);
    connect(measure, &QAction::toggled, m_view, &TimelineView::setMeasuring);
    menu->addAction("Focus on a part, or end the focus\tL", this, [this] { toggleFocus(); });
    menu->addSeparator();
    menu->addAction("Unfold all ranges", this, [this] { m_view->setAllUnfolded(true); });
    menu->addAction("Fold all ranges", this, [this] { m_view->setAllUnfolded(false); });
    menu->addAction("Fold ranges to fit", this, [this] { m_view->setAllUnfolded(std::nullopt); });
    menu->addSeparator();
    menu->addAction("Zoom in\tW", this, [this] { m_view->zoom(2); });
    menu->addAction("Zoom out\tS", this, [this] { m_view->zoom(0.5); });
    menu->addAction("Fit\tF", this, [this] { m_view->fit(); });
    return menu;
}

void TimelinePanel::showBarMenu(QPoint globalPosition)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setAccessibleName("Bar menu");
    // Its entries are about the run that is on screen now.
    connect(&m_scene, &SceneModel::changed, menu, &QMenu::close);
    if (const std::optional<Selection> selection = m_view->view().selection) {
        const Scene& scene = m_view->scene();
        const Shown& shown = *scene[selection->section].shown;
        if (selection->section + 1 == scene.size() && m_whatIf.isOffered())
            addChangesForBar(*menu, m_whatIf, shown.trace(), selection->item);
        menu->addSeparator();
        if (const OpId id = selection->item.operation(); isSet(id)) {
            menu->addAction("Go to what it waited for\tC", m_view, &TimelineView::selectCause)
                ->setEnabled(causeOf(shown, id).has_value());
            menu->addAction("Pin a note…\tN", this, &TimelinePanel::askForNote);
        }
        menu->addAction("Zoom to it\tZ", m_view, &TimelineView::zoomToSelection);
    }
    if (const std::optional<Focus> marked = m_view->markedByHand()) {
        menu->addAction(marked->range ? "Focus on this range\tL" : "Focus on the measured interval\tL", this,
                        [this, marked] { m_scene.setFocus(marked); });
    }
    menu->addAction("Fit\tF", m_view, &TimelineView::fit);
    menu->popup(globalPosition);
}

} // namespace warpline::ui
