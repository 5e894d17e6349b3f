#pragma once

#include "ui/state/Classroom.h"
#include "ui/state/Workbench.h"
#include "ui/window/FileMenus.h"
#include "ui/window/Views.h"

#include <QMainWindow>

namespace warpline::ui {

class HeadlineBar;
class LowerPanels;
class RunToolBar;
class SideColumn;
class TimelinePanel;

/// Arranges the panels, and holds the open file and lesson. The workbench must outlive it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Workbench& workbench);
    ~MainWindow() override;

    TimelinePanel& timeline() { return *m_timeline; }
    Documents& documents() { return m_documents; }
    Views& views() { return *m_views; }
    LowerPanels& lowerPanels() { return *m_lower; }
    Classroom& classroom() { return m_classroom; }

    /// One of lessons::viewNames.
    void showView(std::string_view name);
    /// Full screen, large type, thick lines and few controls.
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
    QMenu* addExportMenu();
    void addMenus(QMenu& exports);
    void fillEditMenu(QMenu& edit);
    void fillTeachMenu(QMenu& teach);
    void addViewCommands();

    Workbench& m_workbench;
    Classroom m_classroom;
    Documents m_documents;
    FileMenus m_files;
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
