#pragma once

#include "ui/state/ExperimentModel.h"
#include "ui/state/History.h"
#include "ui/state/JobRunner.h"
#include "ui/state/VisibleRuns.h"

namespace warpline::ui {

/// The runs on screen, with their baseline, focus and view. Showing a finished run sets the knobs to match.
class SceneModel : public QObject {
    Q_OBJECT

public:
    SceneModel(ExperimentModel& experiment, History& history, JobPool& jobs, Notifier& notifier);

    Scene sections() const;
    const VisibleRuns& visible() const { return m_visible; }
    /// These three are null where there is no such run.
    const ShownPtr& current() const { return m_visible.current; }
    ResultPtr result() const { return current() ? current()->result : nullptr; }
    ShownPtr baseline() const;
    BaselineMode baselineMode() const { return m_baselineMode; }
    /// False only while the current run has no knobs.
    bool knobsApply() const { return !current() || current()->run().hasKnobs(); }
    /// Whether the current run came from the history or a file.
    bool isStored() const { return m_isStored; }

    /// Every job that replaces the current run goes here, so that the latest request wins.
    JobRunner& nextRunJobs() { return m_nextRunJobs; }
    /// Shows a run that has just finished. The pinned baseline stays.
    void showNew(VisibleRuns runs, bool keeps);
    void showStored(VisibleRuns runs);
    /// Shows the runs with their pinned baseline, or else with none.
    void present(VisibleRuns runs);
    /// Keeps the pinned baseline, and reuses what has been analysed.
    VisibleRunsPlan planFor(const RunPtr& run) const;
    void visit(const StoredRun& run);
    /// Limits the figures and findings to a part of the current run, or ends that.
    void setFocus(const std::optional<Focus>& focus);
    /// The same, and always zooms to the part.
    void showPart(const std::optional<Focus>& focus);
    /// Leaves out of the current run's lanes the ranges that lack this text.
    void filterRanges(const std::string& text);
    /// The section stands under the current run for as long as `basis` is its Result. Nothing removes it.
    void showWhatIf(std::optional<Section> section, ResultPtr basis);

    void setBaselineMode(BaselineMode mode);
    void pinBaseline();
    void compareWith(const StoredRun& run);
    /// The pinned baseline becomes the current run, and the current run the baseline.
    void swapWithBaseline();
    void hidePrediction();
    /// Puts the current run in the history, where the next live one does not replace it.
    void keep();

    /// The timeline reports its view here, for snapshot().
    void noteView(const SavedView& view) { m_view = view; }
    /// Returns all that a session file holds.
    Session snapshot() const;
    void restore(const Session& session, VisibleRuns runs);

signals:
    void changed();
    /// Comes before changed() where the current run is from the history, a file or a lesson.
    void storedRunShown();
    /// Follows changed() where the timeline must zoom to the new runs.
    void viewWanted(const warpline::SavedView& view);

private:
    void zoomToWork();
    void analyzePart(const std::optional<Focus>& focus, bool zooms);

    ExperimentModel& m_experiment;
    History& m_history;
    Notifier& m_notifier;
    VisibleRuns m_visible;
    std::optional<Section> m_whatIf;
    ResultPtr m_whatIfBasis;
    SavedView m_view;
    BaselineMode m_baselineMode = BaselineMode::Serial;
    bool m_isStored = false;
    JobRunner m_nextRunJobs;
    JobRunner m_analyses;
    JobRunner m_filters;
};

} // namespace warpline::ui
