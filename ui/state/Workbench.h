#pragma once

#include "engine/lessons/Lesson.h"
#include "engine/process/RemoteHost.h"
#include "engine/reports/CommandText.h"
#include "engine/sweeps/Sweep.h"
#include "ui/state/DeviceCatalog.h"
#include "ui/state/History.h"
#include "ui/state/JobRunner.h"
#include "ui/state/KnobUndo.h"
#include "ui/state/Scene.h"
#include "ui/state/Settings.h"
#include "ui/state/VisibleRuns.h"

#include <QPointer>

#include <span>

namespace warpline::ui {

enum class LessonStage : std::uint8_t {
    None,
    Prediction, ///< Nothing on screen may give the answer away.
    Explanation,
    Challenge ///< Only the lesson's knobs may be changed.
};

/// The state of a sitting, and everything that can be done to it. It has no widgets.
class Workbench : public QObject {
    Q_OBJECT

public:
    /// `dataFolder` keeps calibrations, settings and unsaved work. The back end must take calls from any
    /// thread.
    explicit Workbench(std::shared_ptr<Backend> backend, const QString& dataFolder = {});

    /// Shows an instructive simulated run at once, and looks for a GPU meanwhile.
    void start();
    /// Shows finished results as they are, and runs nothing. `baseline` may be null.
    void present(const ResultPtr& result, const ResultPtr& baseline);
    void present(VisibleRuns stage);

    DeviceCatalog& devices() { return m_devices; }
    History& history() { return m_history; }
    Settings& settings() { return m_settings; }
    /// For a job of one's own: the machine that has the device, or the chosen one.
    std::shared_ptr<Backend> backendOf(const DeviceEntry& device) const
    {
        return device.remote ? device.remote : m_backend;
    }
    std::shared_ptr<Backend> backend() const { return backendOf(m_devices.current()); }
    const QString& dataFolder() const { return m_dataFolder; }
    const Experiment& experiment() const { return m_experiment; }
    Request request() const;
    Scene scene() const;
    /// Both may be null.
    const ShownPtr& current() const { return m_stage.current; }
    ShownPtr baseline() const;
    BaselineMode baselineMode() const { return m_baselineMode; }
    bool isLive() const { return m_live; }
    bool hasPinned() const { return m_stage.pinned != nullptr; }
    /// Null unless nsys's record of the current run is shown.
    const Correlation* correlation() const { return m_stage.correlation.get(); }
    bool showsImport() const { return current() && current()->run().captureFile() != nullptr; }
    const KnobUndo& undoSteps() const { return m_undo; }
    bool isBusy() const;
    /// Whether the picture is of other knobs or another device than those now set.
    bool isOutdated() const;

    /// Those that an open lesson is about. Empty without one.
    std::span<const std::string> lessonKnobs() const;
    LessonStage lessonStage() const { return m_lessonStage; }
    /// Of a knob's name, or of "device".
    bool isLocked(std::string_view name) const;
    /// Whether a message of failed() names a place in the script that is being edited.
    bool isAboutScript(SourceLocation location) const;

    /// Null goes with LessonStage::None.
    void setLesson(lessons::LessonPtr lesson, LessonStage stage);
    /// Goes back to these, and to the serial baseline.
    void leaveLesson(const DeviceEntry& device, const Experiment& experiment);
    /// Sets the knobs and any device of an experiment from elsewhere, and runs it.
    void take(const CommandText& command);
    void editAsScript();
    /// Connects in the background, and then chooses that machine's first GPU.
    void addRemote(const RemoteHost& remote);
    /// Also keeps the run. Empty text takes the note away.
    void pinNote(const RunPtr& run, const Pin& pin);
    /// Also keeps the run.
    void rename(const RunPtr& run, const std::string& name);
    void remove(const RunPtr& run);
    /// Takes in a script that is being typed.
    void commitEdits() { emit heldEditsWanted(); }

    void setKnob(const Knob& knob, const KnobValue& value);
    void setExperiment(Experiment experiment);
    void setLive(bool live);
    void setDragging(bool dragging);
    void setBaselineMode(BaselineMode mode);
    /// On a real GPU, shows the simulator's prediction above each run.
    void setPredicting(bool predicting);
    void pinBaseline();
    /// Shows a sweep's result, and sets the knobs to match.
    void open(const ResultPtr& result);

    void undo() { goTo(m_undo.undo(m_experiment)); }
    void redo() { goTo(m_undo.redo(m_experiment)); }

    /// Puts the current run in the history, where the next live one does not replace it.
    void keep();
    /// Shows a finished run again, and sets the knobs to match.
    void visit(const RunPtr& run);
    /// Makes a finished run the baseline.
    void compareWith(const RunPtr& run);
    /// Limits the figures and findings to a part of the current run, or ends that.
    void setFocus(const std::optional<Focus>& focus);
    /// What visit() would show, for a job that must do more first.
    VisibleRunsPlan planFor(const RunPtr& run) const;
    /// Shows what such a job made.
    void showStored(VisibleRuns stage);

    /// All that a session file holds.
    Session snapshot() const;
    static VisibleRunsPlan planFor(const Session& session);
    /// `stage` comes from planFor(session).
    void restore(const Session& session, VisibleRuns stage);
    /// The timeline says how it is looked at, for snapshot().
    void noteView(const SavedView& view) { m_view = view; }
    /// Its jobs count as the workbench's until it is destroyed.
    void watch(JobRunner& runner, bool cancellable);

    /// Runs the knobs again, and keeps the result.
    void runAndKeep();
    void run();
    void cancel();
    void balance();
    void calibrate();
    /// Long work that runs beside the live runs, and gives way to the next such work.
    void startTask(std::function<void(Backend&, const JobContext&)> task);
    void report(const QString& error) { emit failed(error); }

signals:
    /// Whoever holds back a change of a knob must make it now.
    void heldEditsWanted();
    void experimentChanged();
    void sceneChanged();
    /// Follows sceneChanged for a run that came from the history or a file.
    void viewWanted(const warpline::SavedView& view);
    void draggingChanged(bool dragging);
    void busyChanged();
    void progressed(double fraction, const QString& stage);
    void failed(const QString& message, warpline::SourceLocation location = {});
    void noted(const QString& message);
    /// Of trouble that no later run mends.
    void warned(const QString& message);

private:
    struct Watched {
        QPointer<JobRunner> runner;
        bool cancellable;
    };

    void goTo(Experiment experiment);
    /// Changes the device or the knobs without the run that Live would start.
    void withoutRerun(const std::function<void()>& change);
    void onDeviceChanged();
    void rerunIfLive();
    /// Sets the device and the knobs to those of a finished run, without running it again.
    void adopt(const Run& run);
    /// Runs the request, or takes `ready` as its result, and adds the runs that go above it.
    void show(const Request& request, const ResultPtr& ready, bool keeps = false);

    std::shared_ptr<Backend> m_backend;
    QString m_dataFolder;
    Settings m_settings;
    DeviceCatalog m_devices;
    History m_history;
    KnobUndo m_undo;
    lessons::LessonPtr m_lesson;
    LessonStage m_lessonStage = LessonStage::None;
    SavedView m_view;
    std::vector<Watched> m_watched;
    Experiment m_experiment;
    /// By workload.
    std::map<std::string, Experiment> m_leftAs;
    VisibleRuns m_stage;
    /// The current run came from the history or a file, so another device does not make it out of date.
    bool m_showsStored = false;
    BaselineMode m_baselineMode = BaselineMode::Serial;
    bool m_serialIsReusable = false;
    bool m_live = true;
    bool m_dragging = false;
    bool m_predicting = false;
    /// Last, so that their threads end before anything that a job uses.
    JobRunner m_runs;
    JobRunner m_tasks;
    JobRunner m_search;
    JobRunner m_focusing;
    JobRunner m_connecting;
};

} // namespace warpline::ui
