#pragma once

#include "ui/state/WhatIfModel.h"
#include "ui/timeline/SearchBox.h"

#include <QFrame>

class QAction;
class QActionGroup;
class QLabel;
class QMenu;
class QPushButton;

namespace warpline::ui {

class TimelineView;

/// The timeline with its own controls, and the line that says where its figures come from.
class TimelinePanel : public QFrame {
public:
    TimelinePanel(SceneModel& scene, WhatIfModel& whatIf, History& history, Notifier& notifier);

    TimelineView& view() { return *m_view; }
    SearchBox& search() { return *m_search; }
    WhatIfModel& whatIf() { return m_whatIf; }
    void setModes(LaneMode lanes, ColorMode colors);
    /// Highlights operations of the current run in place of the critical path.
    void highlight(const std::vector<OpId>& operations);
    /// Zooms to them where they would be hard to see.
    void bringIntoView(const std::vector<OpId>& operations);
    void showCriticalPath();
    /// Asks for a note to pin to the selected bar.
    void askForNote();
    /// Leaves only the picture and the changes that are being tried.
    void setBare(bool bare);

private:
    QLayout* makeFooter();
    QMenu* makeViewMenu();
    void showBarMenu(QPoint globalPosition);
    void onSceneChanged();
    void updateFooter();
    void updateButtons();
    void updateCriticalPath();
    void toggleFocus();

    SceneModel& m_scene;
    WhatIfModel& m_whatIf;
    History& m_history;
    Notifier& m_notifier;
    TimelineView* m_view;
    SearchBox* m_search;
    QWidget* m_overview;
    QWidget* m_footer;
    QLabel* m_note = nullptr;
    QPushButton* m_focus = nullptr;
    QPushButton* m_fit = nullptr;
    QPushButton* m_tryChange = nullptr;
    QActionGroup* m_lanes = nullptr;
    QActionGroup* m_colors = nullptr;
    QAction* m_criticalPath = nullptr;
};

} // namespace warpline::ui
