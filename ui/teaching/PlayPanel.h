#pragma once

#include "engine/analysis/Journeys.h"
#include "ui/Page.h"

#include <QTimer>

class QSlider;

namespace warpline::ui {

class Canvas;
class TimelineView;

/// Plays the run on screen: each operation's way through the queues, with a cursor on the timeline.
class PlayPanel : public Page {
public:
    PlayPanel(SceneModel& scene, JobPool& jobs, TimelineView& timeline,
              const std::function<void()>& onPlayClicked);

    /// The window gives these their place. Only the Play button shows while the queues are hidden.
    QWidget* controls() const { return m_controls; }
    void togglePlaying();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void refresh() override;
    void setPlaying(bool playing);
    /// The position counts moments. A fraction lies between two of them.
    void moveTo(double position);

    TimelineView& m_timeline;
    QPushButton* m_play;
    QWidget* m_controls;
    QWidget* m_stepping;
    QSlider* m_slider;
    QLabel* m_time;
    Canvas* m_picture;
    RunPtr m_run;
    std::shared_ptr<const Journeys> m_journeys;
    double m_position = 0;
    QTimer m_frames;
    JobRunner m_runner;
};

} // namespace warpline::ui
