#pragma once

#include "ui/state/SceneModel.h"

#include <QFrame>

class QLabel;

namespace warpline::ui {

/// Says what the last turn of a knob did to the total time, and where on the timeline that came from.
class LastChange : public QFrame {
    Q_OBJECT

public:
    LastChange(const ExperimentModel& experiment, const SceneModel& scene);

    /// False until two runs of one workload on one device have followed each other.
    bool hasChange() const { return m_before != nullptr; }

signals:
    void changed();

private:
    void takeResult(const ResultPtr& result, bool isDragging);
    void showChange();

    ResultPtr m_before;
    ResultPtr m_now;
    /// A whole drag is one change.
    bool m_dragHasStart = false;
    QLabel* m_verdict;
    QLabel* m_reason;
};

} // namespace warpline::ui
