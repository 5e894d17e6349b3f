#pragma once

#include "ui/state/RunController.h"

#include <QToolBar>

class QComboBox;

namespace warpline::ui {

/// Run, Cancel and Live, the device chooser, and what goes above the current run.
class RunToolBar : public QToolBar {
    Q_OBJECT

public:
    RunToolBar(ExperimentModel& experiment, SceneModel& scene, const SourceModel& source, RunController& runs,
               JobPool& jobs);

    /// Adds a button whose accessible name is its text.
    QAction* addCommand(const QString& text, const QKeySequence& shortcut, const QString& help);

signals:
    void remoteWanted();

private:
    void showDevices();
    void showBaseline();

    ExperimentModel& m_experiment;
    SceneModel& m_scene;
    QComboBox* m_devices;
    QComboBox* m_baseline;
    QAction* m_predict = nullptr;
};

} // namespace warpline::ui
