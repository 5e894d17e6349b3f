#pragma once

#include "ui/state/Models.h"

class QMainWindow;
class QMenu;

namespace warpline::ui {

/// The File and Nsight menus, the window's title, and the questions that saving raises.
class FileMenus : public QObject {
public:
    FileMenus(QMainWindow& window, Models& models);

    void fillFileMenu(QMenu& menu, const std::function<void(QMenu&)>& addProgramCommands);
    void fillNsightMenu(QMenu& menu);
    void askForAnyFile();
    void askForTrace();

private:
    void addRecentFiles(QMenu& menu);
    void askToOpen(const QString& title, const QString& filterName, const QString& suffixes);
    void save(bool asksForName, const Continuation& then = {});
    void askWhereToSave(const Continuation& then);
    void askAboutUnsavedWork(const Continuation& proceed);
    void askAboutChangedFile(const QString& path, const Continuation& then);
    void runUnderNsys();
    void openInNsight();
    void showTitle();

    QMainWindow& m_window;
    Models& m_models;
    Documents& m_documents;
};

} // namespace warpline::ui
