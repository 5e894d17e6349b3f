#pragma once

#include "ui/state/Workbench.h"

#include <QFrame>

class QStackedWidget;
class QTabBar;

namespace warpline::ui {

class PlayPanel;
class TimelinePanel;

/// The tabs under the timeline, and the occupancy beside the narrow ones.
class LowerPanels : public QFrame {
    Q_OBJECT

public:
    enum Tab { Findings, Details, Operations, Code, Play, Snapshots, Summary, History, Sweep, Device };

    LowerPanels(Workbench& workbench, TimelinePanel& timeline);

    void showTab(Tab tab);
    /// Down to the tabs alone. A click on one opens it, and a click on the open one folds it again.
    void setFolded(bool folded);
    /// For large type, which leaves no room for the occupancy.
    void setBrief(bool brief);
    void togglePlaying();
    QWidget* page(Tab tab) const;

signals:
    /// Some tabs need more height than the others.
    void roomWanted(bool more);
    void calculatorWanted();

private:
    void arrange();

    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    QWidget* m_occupancy;
    PlayPanel* m_play;
    bool m_isFolded = false;
    bool m_isBrief = false;
    bool m_wasTall = false;
};

} // namespace warpline::ui
