#pragma once

#include "engine/reports/TraceExport.h"
#include "ui/state/Models.h"

#include <QMenu>

namespace warpline::ui {

class FigureDialog;
class MainWindow;

/// Pictures, code and traces of what is on screen.
class ExportMenu final : public QMenu {
public:
    ExportMenu(MainWindow& window, Models& models);

    void askForFigure();

private:
    bool hasPicture() const;
    /// The command does nothing before the first run, and shows any Error.
    void addCommand(const QString& text, const QKeySequence& shortcut, const std::function<void()>& command);
    void askForTrace(const FileQuestion& question, TraceFormat format);

    MainWindow& m_window;
    Models& m_models;
    FigureDialog* m_dialog = nullptr;
    JobRunner m_exports;
};

} // namespace warpline::ui
