#pragma once

#include "ui/state/Models.h"
#include "ui/window/FileMenus.h"
#include "ui/window/LinkCommands.h"
#include "ui/window/ProgramMenus.h"
#include "ui/window/Views.h"

#include <QMainWindow>

class QDialog;

namespace warpline::ui {

class HeadingBar;
class LeftPane;
class LowerPanels;
class TimelinePanel;

/// Arranges the panels. The models must outlive it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Models& models);
    ~MainWindow() override;

    TimelinePanel& timeline() { return *m_timeline; }
    Views& views() { return *m_views; }
    LowerPanels& lowerPanels() { return *m_lower; }

    /// Takes one of lessons::viewNames, "kernels" or "sweep".
    void showView(std::string_view name);
    void openLink(const QString& link) { m_links.open(link); }
    /// Projector mode is full screen, with a large font, thick lines and few controls.
    void setProjecting(bool projecting);

signals:
    void themeChosen(bool dark);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeRightSide();
    /// Until a program has a picture, this shows its output in the place of a picture of something else.
    QWidget* makeWaitingPage(QWidget& lessonCover);
    void followLessons();
    void showDeviceDetails();

    void addMenus(QMenu& lessons, QMenu& exports);
    QMenu* makeProgramsMenu();
    QMenu* makeOpenMenu(const QMenu& programs);
    void fillEditMenu(QMenu& edit);
    void fillRunMenu(QMenu& menu);
    void fillBaselineMenu(QMenu& menu);
    void fillViewMenu(QMenu& menu);
    void fillHelpMenu(QMenu& menu);

    Models& m_models;
    FileMenus m_files;
    ProgramMenus m_programs;
    LinkCommands m_links;
    TimelinePanel* m_timeline;
    LowerPanels* m_lower;
    Views* m_views;
    HeadingBar* m_heading;
    LeftPane* m_pane = nullptr;
    QDialog* m_deviceDetails = nullptr;
    bool m_isProjecting = false;
    bool m_mayClose = false;
};

} // namespace warpline::ui
