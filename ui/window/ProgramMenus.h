#pragma once

#include "ui/state/Models.h"

class QMenu;

namespace warpline::ui {

/// The commands that open a person's own program or an example, and the question before a stored one runs.
class ProgramMenus : public QObject {
public:
    ProgramMenus(QWidget& window, Models& models);

    void addOpenCommands(QMenu& menu);
    void fillExamplesMenu(QMenu& menu, const QString& prefix = {});
    void askForProgram();

private:
    void askForKernel();
    /// Saves a copy for the person to edit, unless they have one, and opens that.
    void openExample(const QString& name);
    void askForConsent(const Continuation& proceed);

    QWidget& m_window;
    Models& m_models;
};

} // namespace warpline::ui
