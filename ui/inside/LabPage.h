#pragma once

#include "ui/Page.h"
#include "ui/state/RunController.h"

namespace warpline::ui {

class BlocksPicture;
class Canvas;
class CodeEdit;
class LabCurve;

/// A kernel's mechanism, its sweep and its source.
class LabPage : public Page {
public:
    LabPage(SceneModel& scene, ExperimentModel& experiment, RunController& runs, JobPool& jobs);

private:
    void refresh() override;
    void showSource(const Program& program);

    ExperimentModel& m_experiment;
    QLabel* m_title;
    QLabel* m_text;
    QWidget* m_choices;
    Canvas* m_mechanism;
    BlocksPicture* m_blocks;
    LabCurve* m_curve;
    CodeEdit* m_source;
};

} // namespace warpline::ui
