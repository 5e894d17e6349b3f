#pragma once

#include "engine/reports/CommandText.h"
#include "ui/state/SourceModel.h"
#include "ui/state/TypedScript.h"

namespace warpline::ui {

using Continuation = std::function<void()>;

/// Gives work to the back ends: runs of the knobs, long tasks, and the search for GPUs.
class RunController : public QObject {
    Q_OBJECT

public:
    RunController(ExperimentModel& experiment, SceneModel& scene, SourceModel& source, JobPool& jobs,
                  Notifier& notifier, const NativeTools& tools);

    /// Shows an instructive simulated run at once, and looks for a GPU meanwhile.
    void start();
    /// Connects in the background, and then chooses that machine's first GPU.
    void addRemote(const RemoteHost& remote);

    /// While live, every change of a knob, of the device or of the open program starts a run.
    void setLive(bool live);
    bool isLive() const { return m_isLive; }
    /// On a real GPU, shows the simulator's prediction above each run.
    void setPredicting(bool predicting);
    /// Runs the serial baseline where the mode needs it.
    void chooseBaseline(BaselineMode mode);
    /// Whether the picture is of other knobs or another device than those that are set.
    bool isOutdated() const;

    /// Runs the knobs, and leaves any program that is open.
    void run();
    /// Runs the open program, or else the knobs.
    void runAndKeep();
    /// The person has asked for this program. `files` are shown until it has been compiled.
    void runProgram(const SourceProgram& program, std::vector<SourceFile> files);
    /// Proceeds at once, unless a program is open that the person has yet to agree to run.
    void whenAllowed(const Continuation& proceed);
    /// Sets the knobs and any device of an experiment from elsewhere, and runs it.
    void runCommand(const CommandText& command);
    /// The same for a command that the person has opened. It first asks about a typed script.
    void openCommand(const CommandText& command);
    void editAsScript();
    TypedScript& typedScript() { return m_typedScript; }
    /// Shows a sweep's result, and sets the knobs to match.
    void open(const ResultPtr& result);
    /// The same, once the run is unpacked and analysed.
    void open(const StoredRun& run);

    /// A task is long work beside the live runs. It cancels the task before it.
    void startTask(std::function<void(CalibratedBackend&, const JobContext&)> task);
    void balance();
    void calibrate();

signals:
    void liveChanged();
    /// The script in the editor has a mistake. All other errors go to the Notifier.
    void scriptFailed(const QString& message, warpline::SourceLocation location);
    /// The listener says what would run, and calls `proceed` if the person agrees.
    void consentWanted(const warpline::ui::Continuation& proceed);

private:
    void cancelSourceTask();
    void rerunIfLive();
    /// Runs the knobs, or takes `ready` as their result, and adds the runs that go above it.
    void submitRun(const ResultPtr& ready = nullptr, bool keeps = false);

    ExperimentModel& m_experiment;
    DeviceCatalog& m_devices;
    SceneModel& m_scene;
    SourceModel& m_source;
    Notifier& m_notifier;
    const NativeTools& m_tools;
    TypedScript m_typedScript{m_experiment};
    bool m_isLive = true;
    bool m_isPredicting = false;
    bool m_serialIsReusable = false;
    JobRunner m_tasks;
    /// The task was started with a person's program active.
    bool m_taskRunsSource = false;
    JobRunner m_gpuSearch;
    JobRunner m_connections;
};

} // namespace warpline::ui
