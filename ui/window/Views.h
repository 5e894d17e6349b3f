#pragma once

#include "engine/run/Run.h"

#include <QStackedWidget>

class QTabBar;

namespace warpline::ui {

struct Models;
class TimelineView;

/// The timeline and the views that can take its place, and the tabs that choose among them.
class Views : public QStackedWidget {
public:
    Views(Models& models, QWidget* timelinePage, const TimelineView& timeline);

    /// The window gives these their place.
    QTabBar* tabs() const { return m_tabs; }
    /// The ids are those that lessons and --picture use. An unknown or hidden one shows the timeline.
    void showView(const QString& id);
    QString currentId() const { return currentWidget()->objectName(); }

private:
    void addView(const QString& id, const QString& title, QWidget* page);
    /// Shows the tabs of the views that apply to the run. It may be null.
    void offerViewsFor(const Run* run);

    QTabBar* m_tabs;
    bool m_showedLab = false;
};

} // namespace warpline::ui
