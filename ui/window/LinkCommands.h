#pragma once

#include "ui/state/Link.h"
#include "ui/state/Models.h"

class QMenu;

namespace warpline::ui {

class MainWindow;

/// Makes a link to what is on screen, and opens one.
class LinkCommands : public QObject {
public:
    LinkCommands(MainWindow& window, Models& models) : m_window(window), m_models(models) {}

    void addCommands(QMenu& menu);
    /// It asks first where that would replace a typed script or an unsaved answer.
    void open(const QString& text);

private:
    /// Throws an Error where a link cannot carry what is open.
    Link linkToScreen() const;
    void copyLink();
    void askForSite(const Continuation& then);
    void openKnobs(const Link& link);
    /// Saves a lesson that came in a link, so that homework for it finds it again.
    lessons::LessonPtr kept(const lessons::LessonPtr& lesson) const;

    MainWindow& m_window;
    Models& m_models;
};

} // namespace warpline::ui
