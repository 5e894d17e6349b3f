#pragma once

#include "ui/state/SceneModel.h"

#include <QFrame>

class QLabel;

namespace warpline::ui {

class Canvas;
class Curve;
class TimelineView;

/// The occupancy of the kernel in view at a glance, beside the timeline.
class OccupancyPanel : public QFrame {
    Q_OBJECT

public:
    OccupancyPanel(const SceneModel& scene, ExperimentModel& experiment, const TimelineView& timeline);

signals:
    void calculatorWanted();

protected:
    void changeEvent(QEvent* event) override;

private:
    void showKernel(bool evenIfSame);

    const SceneModel& m_scene;
    const TimelineView& m_timeline;
    std::optional<LaunchQuestion> m_shown;
    QLabel* m_summary;
    Canvas* m_slots;
    Curve* m_curve;
};

} // namespace warpline::ui
