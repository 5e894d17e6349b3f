#pragma once

#include "ui/state/Workbench.h"

#include <QMenu>

namespace warpline::ui {

class FigureDialog;
class MainWindow;

/// Pictures and code of what is on screen.
class ExportMenu : public QMenu {
public:
    ExportMenu(MainWindow& window, Workbench& workbench);

    void addCopyCommands();

private:
    /// It does nothing before the first run, and shows any Error.
    void addCommand(const QString& text, const QKeySequence& shortcut, std::function<void()> act);
    void askForFigure();

    MainWindow& m_window;
    Workbench& m_workbench;
    FigureDialog* m_dialog = nullptr;
};

} // namespace warpline::ui
