#pragma once

class QWidget;

namespace warpline::ui {

class Documents;
class RunController;
class SceneModel;
class TimelinePanel;
class UserFiles;

/// Stands in the knobs' place for a capture: which part is looked at, where its time goes, and lists of its
/// idle time, steps, ranges, operators and changes from a baseline.
QWidget* makeCapturePane(SceneModel& scene, RunController& runs, Documents& documents, UserFiles& files,
                         TimelinePanel& timeline);

} // namespace warpline::ui
