#pragma once

#include "engine/run/Execution.h"
#include "ui/state/NativeTools.h"
#include "ui/state/SaveWatcher.h"
#include "ui/state/SceneModel.h"

namespace warpline::ui {

using ExecutionPtr = std::shared_ptr<const Execution>;

/// The person's own program that is open: how to compile and start it, and what the last attempt gave.
///
/// It is native code, so it runs only while it is active, which only open() and activate() make it. A program
/// that comes with a stored run is shown, and nothing else.
class SourceModel : public QObject {
    Q_OBJECT

public:
    SourceModel(ExperimentModel& experiment, SceneModel& scene, JobPool& jobs, Notifier& notifier,
                const NativeTools& tools);

    bool isOpen() const { return m_program.has_value(); }
    /// These two need an open program.
    const SourceProgram& program() const { return m_program.value(); }
    Request request() const;
    /// The program sees this many GPUs, from the chosen one on.
    int gpuCount() const { return m_gpuCount; }
    bool isActive() const { return m_isActive; }
    /// Whether the person has had this very program run before, in this window.
    bool isFamiliar() const;
    bool isRunning() const { return m_isActive && m_scene.nextRunJobs().isBusy(); }
    /// Whether a file, an option or the device has changed since the last run began.
    bool isOutdated() const;
    /// False while a program is open and the scene still shows something else.
    bool hasPicture() const;
    QStringList watchedFiles() const { return m_watcher.files(); }

    /// The source to show, with its messages. It is the current run's, unless a later attempt gave no
    /// picture. It is null while no program is open.
    ExecutionPtr execution() const;
    /// Whether that is the current run's, so that its lines and the bars belong together.
    bool matchesPicture() const { return m_attempt == nullptr; }
    /// Why the last attempt could not be made at all, or empty.
    const QString& error() const { return m_error; }
    bool lacksNvcc() const { return m_lacksNvcc; }

    /// The person has asked for this program. `files` are shown until it has been compiled.
    void open(const SourceProgram& program, std::vector<SourceFile> files);
    /// The person has agreed to run the open program.
    void activate();
    /// Becomes inactive, and takes the program of the run on screen, if that has one.
    void followScene();
    /// Makes way for a run of the knobs, and leaves them as they are.
    void close();
    void setOptions(const SourceProgram& program, int gpuCount);

    /// Does nothing unless the program is active.
    void run(bool keeps, bool predicts);
    /// Adds the prediction to a measured run that is on screen, without running the program again.
    void predict();
    /// Shows a sweep's run, and takes its options.
    void show(const ResultPtr& result);
    /// Asks for a run afterwards.
    void installNvcc();

signals:
    void changed();
    /// A file was saved, or an option has changed.
    void rerunWanted();
    /// A line has been chosen in one view, and the others follow.
    void lineChosen(warpline::SourceLocation location);

private:
    void deactivate();
    void finish(VisibleRuns runs, bool keeps);
    /// Shows the messages of a run that gave no picture, and keeps the last picture.
    void showFailure(const Run& run);
    /// Sets the knobs to those of the program's pipeline, if it is a kernel in one.
    void setProgram(std::optional<SourceProgram> program);
    void watchFilesOf(const Run& run);
    void showError(const Error& error, bool lacksNvcc);

    ExperimentModel& m_experiment;
    DeviceCatalog& m_devices;
    SceneModel& m_scene;
    Notifier& m_notifier;
    const NativeTools& m_tools;
    std::optional<SourceProgram> m_program;
    int m_gpuCount = 1;
    bool m_isActive = false;
    std::vector<SourceProgram> m_familiar;
    /// The last run's request and host. A save forgets the request.
    std::optional<Request> m_lastRequest;
    std::string m_lastHost;
    /// The last run has given no result yet. That stays so if it is cancelled.
    bool m_awaitsResult = false;
    QDateTime m_lastStart;
    ExecutionPtr m_attempt;
    QString m_error;
    bool m_lacksNvcc = false;
    SaveWatcher m_watcher;
    JobRunner m_installs;
};

} // namespace warpline::ui
