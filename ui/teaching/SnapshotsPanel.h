#pragma once

#include "ui/Page.h"

namespace warpline::ui {

class Canvas;

/// The snapshots of `heat` as pictures: those that a real GPU delivered, or else a replay of the simulated
/// order.
class SnapshotsPanel : public Page {
public:
    SnapshotsPanel(SceneModel& scene, JobPool& jobs);

private:
    void refresh() override;
    void showSnapshots(const std::vector<Snapshot>& snapshots, const std::vector<Snapshot>& expected);

    QLabel* m_caption;
    Canvas* m_picture;
    RunPtr m_run;
    JobRunner m_runner;
};

} // namespace warpline::ui
