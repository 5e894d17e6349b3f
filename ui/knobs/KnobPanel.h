#pragma once

#include "ui/state/Workbench.h"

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
    explicit KnobPanel(Workbench& workbench);

    /// What the knobs on show need, or 0 for none.
    int contentHeight() const;
    bool showsMore() const;

signals:
    void contentChanged();

private:
    QWidget* makeGroup(KnobGroup group);
    void showExperiment();

    Workbench& m_workbench;
    std::vector<KnobControl*> m_controls;
    /// Each group's heading, which goes when its last knob does.
    std::map<KnobGroup, QLabel*> m_headings;
    QPushButton* m_balance = nullptr;
    QToolButton* m_more;
    QToolButton* m_asScript;
    QWidget* m_content;
    QWidget* m_rare = nullptr;
};

} // namespace warpline::ui
