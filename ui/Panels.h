#pragma once

#include <functional>

class QStatusBar;
class QWidget;

/// The panels that the window only has to make and place. Each class is private to its source file.
namespace warpline::ui {

class DeviceCatalog;
class ExperimentModel;
class History;
class JobPool;
struct NativeTools;
class Notifier;
class RunController;
class SceneModel;
class SourceModel;
class TimelinePanel;
class TimelineView;
class UserFiles;

/// A kernel of the person's own: its figures, its counts by line, and the lab's pictures for one line.
QWidget* makeKernelsPage(SceneModel& scene, SourceModel& source, const TimelineView& timeline);

/// The current run's findings and its critical path, with links that highlight them or try a remedy.
QWidget* makeFindingsPanel(SceneModel& scene, ExperimentModel& experiment, SourceModel& source,
                           RunController& runs, TimelinePanel& timeline);
/// The current run's operations. Its selection and the timeline's follow each other.
QWidget* makeOperationsTable(SceneModel& scene, TimelineView& timeline);
/// The CUDA C++ of the run on screen. A selected bar marks its line, and the cursor's line lights its bars.
QWidget* makeCodePanel(SceneModel& scene, JobPool& jobs, TimelinePanel& timeline);
/// The snapshots of `heat` as pictures: those that a real GPU delivered, or else a replay of the simulated
/// order.
QWidget* makeSnapshotsPanel(SceneModel& scene, JobPool& jobs);
/// Totals by kernel, copy kind, API call and range, with the baseline's beside them, or else every operation.
/// A row lights its bars.
QWidget* makeTablesPanel(SceneModel& scene, TimelinePanel& timeline);
/// The choice of baseline; the kept runs, to go back to, compare, rename and remove; and the session's notes.
QWidget* makeHistoryPanel(SceneModel& scene, History& history, const SourceModel& source,
                          RunController& runs);
/// What the person's program printed, and how it ended.
QWidget* makeOutputPanel(const SceneModel& scene, const SourceModel& source);
/// The chosen device's figures with their sources. Changing one makes a what-if device. With a capture
/// on screen, it lists what the file says about its GPUs instead.
QWidget* makeDevicePanel(SceneModel& scene, DeviceCatalog& devices, RunController& runs, Notifier& notifier,
                         UserFiles& files);

/// The editor of the script workload. The timeline follows the typing, and a mistake shows at its place.
QWidget* makeScriptPanel(ExperimentModel& experiment, SceneModel& scene, RunController& runs,
                         History& history, UserFiles& files, Notifier& notifier,
                         const TimelineView& timeline);
/// The person's own code, with messages at its lines. A bar and its line select each other.
QWidget* makeSourcePanel(SceneModel& scene, SourceModel& source, RunController& runs, UserFiles& files,
                         TimelinePanel& timeline);
/// The -D values, arguments, include folders and time budget of the open program.
QWidget* makeProgramOptions(ExperimentModel& experiment, SourceModel& source, Notifier& notifier);

/// The last error. It stays until it is dismissed or, unless it is a warning, the next run succeeds, and
/// never covers the result.
QWidget* makeErrorBanner(const Notifier& notifier, const SceneModel& scene);
/// Stands above every view while the person's program has failed, or was sampled. It can install nvcc.
QWidget* makeProgramNotice(const SceneModel& scene, SourceModel& source, Notifier& notifier,
                           const NativeTools& tools);
/// Shows progress with a Cancel button, or the latest note, and the device memory in use.
QStatusBar* makeStatusLine(JobPool& jobs, const Notifier& notifier, const ExperimentModel& experiment,
                           const SceneModel& scene, const RunController& runs);

} // namespace warpline::ui
