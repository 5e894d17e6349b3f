#pragma once

#include "ui/state/RunController.h"

#include <QTextBrowser>

namespace warpline::ui {

class TimelinePanel;

/// The current run's findings and its critical path, with links that highlight them or try a remedy.
class FindingsPanel : public QTextBrowser {
public:
    FindingsPanel(SceneModel& scene, ExperimentModel& experiment, RunController& runs,
                  TimelinePanel& timeline);

protected:
    void changeEvent(QEvent* event) override;

private:
    void showFindings();
    void follow(const QUrl& link);

    SceneModel& m_scene;
    ExperimentModel& m_experiment;
    RunController& m_runs;
    TimelinePanel& m_timeline;
    std::optional<std::size_t> m_highlighted;
};

} // namespace warpline::ui
