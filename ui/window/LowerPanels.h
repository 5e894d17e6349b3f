#pragma once

#include "engine/run/Run.h"

#include <QFrame>

class QStackedWidget;
class QTabBar;

namespace warpline::ui {

struct Models;
class PlayPanel;
class TimelinePanel;

/// The tabs under the timeline. Play stands beside them, and shows its queues in their room.
class LowerPanels : public QFrame {
    Q_OBJECT

public:
    struct Tab {
        QString id;
        QString title;
        QWidget* page;
        /// A tab with a name here can be exported as a figure.
        QString figureName = {};
        /// A tab with a test here shows only for runs that pass it.
        bool (*appliesTo)(const Run& run) = nullptr;
    };

    LowerPanels(Models& models, TimelinePanel& timeline);

    const Tab& tab(const QString& id) const { return m_tabs.at(indexOfTab(id)); }
    const Tab& currentTab() const;
    void showTab(const QString& id);
    /// Folding leaves only the tab bar.
    void setFolded(bool folded);
    /// For a projector, whose large font leaves little room. A click on the open tab then folds it.
    void setBrief(bool brief);
    void togglePlaying();

signals:
    void unfolded();

private:
    int indexOfTab(const QString& id) const;
    void showTabsFor(const Run* run);
    void clickTab(int index);
    void markOpenTab();

    /// The last one holds the queues, and has no place in the bar.
    std::vector<Tab> m_tabs;
    QTabBar* m_bar;
    QStackedWidget* m_pages;
    PlayPanel* m_play;
    bool m_isFolded = false;
    bool m_foldsOnClick = false;
};

} // namespace warpline::ui
