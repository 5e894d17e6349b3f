#pragma once

#include "ui/state/SceneModel.h"
#include "ui/timeline/SearchBox.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QToolButton;

namespace warpline::ui {

class TimelineView;

/// The timeline with its own controls, and the line that says where its figures come from.
class TimelinePanel : public QFrame {
public:
    TimelinePanel(SceneModel& scene, History& history, Notifier& notifier);

    TimelineView& view() { return *m_view; }
    SearchBox& search() { return *m_search; }
    void setModes(LaneMode lanes, ColorMode colors);
    /// Highlights operations of the current run in place of the critical path.
    void highlight(const std::vector<OpId>& operations);
    /// Zooms to them where they would be hard to see.
    void bringIntoView(const std::vector<OpId>& operations);
    void showCriticalPath();
    /// Asks for a note to pin to the selected bar.
    void askForNote();
    /// Leaves only the picture and the pinned notes.
    void setBare(bool bare);

private:
    QLayout* makeControls();
    void onSceneChanged();
    void updateCriticalPath();
    void toggleFocus();

    SceneModel& m_scene;
    History& m_history;
    Notifier& m_notifier;
    TimelineView* m_view;
    SearchBox* m_search;
    QToolButton* m_focus = nullptr;
    QComboBox* m_lanes = nullptr;
    QComboBox* m_colors = nullptr;
    QToolButton* m_criticalPath = nullptr;
    QLabel* m_note;
    QLabel* m_pins;
    QWidget* m_controls;
};

} // namespace warpline::ui
