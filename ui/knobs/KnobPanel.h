#pragma once

#include "ui/state/RunController.h"

#include <QFrame>

class QLabel;
class QPushButton;
class QToolButton;

namespace warpline::ui {

class KnobControl;

/// A control for every knob of every workload. Those of the other workloads are hidden, and in a lesson all
/// but its own.
class KnobPanel : public QFrame {
    Q_OBJECT
public:
    KnobPanel(ExperimentModel& experiment, RunController& runs, Notifier& notifier);

    /// Returns 0 where no knob is shown.
    int contentHeight() const;
    bool showsMore() const;

signals:
    void contentChanged();

private:
    QWidget* makeGroup(KnobGroup group, Notifier& notifier);
    void showExperiment();

    ExperimentModel& m_experiment;
    std::vector<KnobControl*> m_controls;
    /// Each group's heading, which goes when its last knob does.
    std::map<KnobGroup, QLabel*> m_headings;
    QPushButton* m_balance;
    QToolButton* m_more;
    QToolButton* m_asScript;
    QWidget* m_content;
    QWidget* m_rare = nullptr;
};

} // namespace warpline::ui
