#pragma once

#include "engine/program/codegen/CudaSource.h"
#include "ui/Page.h"

namespace warpline::ui {

class CodeEdit;
class TimelinePanel;

/// The CUDA C++ of the run on screen. A selected bar marks its line, and the cursor's line lights its bars.
class CodePanel : public Page {
public:
    CodePanel(SceneModel& scene, JobPool& jobs, TimelinePanel& timeline);

private:
    void refresh() override;
    void showSource(CudaSource source);
    void markSelection();
    void highlightBars();

    TimelinePanel& m_timeline;
    CodeEdit* m_code;
    RunPtr m_run;
    CudaSource m_source;
    JobRunner m_runner;
};

} // namespace warpline::ui
