#pragma once

#include "engine/gpu/Scheduler.h"
#include "ui/Page.h"

#include <QTimer>

class QComboBox;
class QSlider;
class QSpinBox;

namespace warpline::ui {

class Canvas;
class LabCurve;

/// A model of one warp scheduler to step through, beside a real kernel's bandwidth over resident warps.
class LatencyPage : public Page {
public:
    LatencyPage(SceneModel& scene, ExperimentModel& experiment, JobPool& jobs);

private:
    QLayout* makeKnobs();
    QLayout* makePlayer();
    void refresh() override;
    void replay();
    void showCycle();

    ExperimentModel& m_experiment;
    scheduler::Playback m_playback;
    QSpinBox* m_warps;
    QSpinBox* m_latency;
    QComboBox* m_policy;
    QSlider* m_cycle;
    QPushButton* m_play;
    QLabel* m_shares;
    Canvas* m_picture;
    LabCurve* m_curve;
    QTimer m_stepTimer;
};

} // namespace warpline::ui
