#pragma once

#include "ui/state/Models.h"
#include "ui/window/FileMenus.h"
#include "ui/window/ProgramMenus.h"
#include "ui/window/Views.h"

#include <QMainWindow>

namespace warpline::ui {

class HeadlineBar;
class LowerPanels;
class RunToolBar;
class SideColumn;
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

    /// Takes one of lessons::viewNames.
    void showView(std::string_view name);
    /// Projector mode is full screen, with a large font, thick lines and few controls.
    void setProjecting(bool projecting);

signals:
    void themeChosen(bool dark);

protected:
    void closeEvent(QCloseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeCentre();
    /// Until a program has a picture, this shows its output in the place of a picture of something else.
    QWidget* makeWaitingPage();
    QMenu* addExportMenu();
    void addMenus(QMenu& exports);
    void fillEditMenu(QMenu& edit);
    void fillTeachMenu(QMenu& teach);
    void addViewCommands();

    Models& m_models;
    FileMenus m_files;
    ProgramMenus m_programs;
    RunToolBar* m_bar;
    SideColumn* m_side = nullptr;
    HeadlineBar* m_headline = nullptr;
    LowerPanels* m_lower = nullptr;
    bool m_isProjecting = false;
    TimelinePanel* m_timeline = nullptr;
    Views* m_views = nullptr;
    bool m_mayClose = false;
};

} // namespace warpline::ui
