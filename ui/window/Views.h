#pragma once

#include "ui/View.h"

#include <QStackedWidget>

class QTabBar;

namespace warpline::ui {

struct Models;
class TimelineView;

/// The three views, and the tabs that choose among them.
class Views : public QStackedWidget {
    Q_OBJECT

public:
    Views(Models& models, View* timelinePage, const TimelineView& timeline);

    /// The window gives these their place.
    QTabBar& tabs() const { return *m_tabs; }
    const std::vector<View*>& all() const { return m_views; }
    View& current() const { return *m_views.at(currentIndex()); }

    /// The ids are those that lessons and --picture use. One that does not apply shows the timeline.
    void showView(const QString& id);
    QString currentId() const { return current().pageId(); }

signals:
    /// Both are about the current view, and also come when another one becomes current.
    void headingChanged();
    void pageChanged();

private:
    int addView(const QString& title, const QString& help, View* view);
    void followScene(const Models& models);

    std::vector<View*> m_views;
    QTabBar* m_tabs;
    int m_sweepTab = 0;
    bool m_showedLab = false;
};

} // namespace warpline::ui
