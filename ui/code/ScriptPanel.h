#pragma once

#include "ui/state/Workbench.h"

#include <QFrame>
#include <QTimer>

class QLabel;

namespace warpline::ui {

class CodeEdit;
class TimelineView;

/// The editor of the script workload. The timeline follows the typing, and a mistake shows at its place.
class ScriptPanel : public QFrame {
public:
    ScriptPanel(Workbench& workbench, const TimelineView& timeline);

private:
    QLayout* makeButtons();
    void submit();
    void showExperiment();
    void showResult();
    void showMistake(const QString& message, SourceLocation location);
    void say(const QString& text, bool isMistake);

    Workbench& m_workbench;
    CodeEdit* m_editor;
    QLabel* m_message;
    QTimer m_pause;
    /// As the workbench has it.
    std::string m_submitted;
};

} // namespace warpline::ui
