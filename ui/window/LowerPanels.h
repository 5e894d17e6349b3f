#pragma once

#include "engine/run/Run.h"

#include <QFrame>

class QStackedWidget;
class QTabBar;

namespace warpline::ui {

struct Models;
class PlayPanel;
class TimelinePanel;

/// The tabs under the timeline, and the occupancy beside the narrow ones.
class LowerPanels : public QFrame {
    Q_OBJECT

public:
    enum class Room : std::uint8_t { BesideOccupancy, Wide, Tall };
    struct Tab {
        QString id;
        QString title;
        QWidget* page;
        Room room;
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
    /// A large font leaves no room for the occupancy. A click on the open tab then folds it.
    void setBrief(bool brief);
    void togglePlaying();

signals:
    /// Some tabs need more height than the others.
    void roomWanted(bool more);
    void calculatorWanted();

private:
    int indexOfTab(const QString& id) const;
    void showTabsFor(const Run* run);

    std::vector<Tab> m_tabs;
    QTabBar* m_bar;
    QStackedWidget* m_pages;
    PlayPanel* m_play;
    QWidget* m_occupancy = nullptr;
    bool m_isFolded = false;
    bool m_isBrief = false;
    /// The source leaves no room for the occupancy, which "Inside the kernel" shows.
    bool m_isBesideSource = false;
    bool m_wasTall = false;
};

} // namespace warpline::ui
