#pragma once

#include "ui/state/RunController.h"

#include <QFrame>

class QLabel;
class QTableView;

namespace warpline::ui {

class RangesModel;

/// Stands in the knobs' place for an imported trace: what it holds, and its NVTX ranges to focus on.
class TracePanel : public QFrame {
public:
    TracePanel(SceneModel& scene, RunController& runs);

private:
    void showTrace();

    SceneModel& m_scene;
    QLabel* m_facts;
    QLabel* m_hint;
    QTableView* m_ranges;
    RangesModel* m_model;
};

} // namespace warpline::ui
