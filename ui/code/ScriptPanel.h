#pragma once

#include "ui/UserFiles.h"
#include "ui/state/RunController.h"

#include <QFrame>
#include <QTimer>

class QLabel;

namespace warpline::ui {

class CodeEdit;
class TimelineView;

/// The editor of the script workload. The timeline follows the typing, and a mistake shows at its place.
class ScriptPanel : public QFrame {
public:
    ScriptPanel(ExperimentModel& experiment, SceneModel& scene, RunController& runs, History& history,
                UserFiles& files, const TimelineView& timeline);

private:
    QLayout* makeButtons();
    void submit();
    void showExperiment();
    void showResult(const Run& run);
    void showMessage(const QString& text, bool isMistake);

    ExperimentModel& m_experiment;
    RunController& m_runs;
    History& m_history;
    UserFiles& m_files;
    CodeEdit* m_editor;
    QLabel* m_message;
    QTimer m_typingPause;
    /// The text that the script knob has.
    std::string m_submitted;
};

} // namespace warpline::ui
