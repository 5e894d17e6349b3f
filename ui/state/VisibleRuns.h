#pragma once

#include "ui/state/Scene.h"

namespace warpline::ui {

/// Which finished runs to show. Only `current` must be set.
struct VisibleRunsPlan {
    RunPtr current;
    RunPtr pinned = {};
    RunPtr serial = {};
    std::optional<Focus> focus = {};
    /// The one among them that recorded the current run is shown beside it.
    std::vector<SessionRun> captures = {};
    /// These need no second analysis.
    std::vector<ShownPtr> analyzed = {};
    /// Without a `focus`, a capture is then limited to its steady work.
    bool opensOnSteadyWork = false;
};

/// The runs on screen. Any may be null.
struct VisibleRuns {
    ShownPtr current;
    ShownPtr pinned;
    ShownPtr serial;
    ShownPtr prediction;
    ShownPtr nsys;
    std::shared_ptr<const Correlation> correlation;
    /// Why a capture that holds the current run cannot be joined to it.
    std::string loadError;
    /// The .nsys-rep behind `nsys`, where there is one.
    std::filesystem::path nsysReport;
};

/// Whether the part in focus is the capture's steady work.
bool isOnSteadyWork(const Result& result);
/// Returns the index of the step that is in focus.
std::optional<std::size_t> stepInFocus(const Result& result);
/// Limits a capture to the part that corresponds to the current run's: its steady work, the same step or the
/// same range. `baseline` may be null. Only a job may call this.
ShownPtr matchedTo(const ShownPtr& baseline, const Result& current, const std::stop_token& stop);

/// These load and analyse runs, so only a job may call them.
VisibleRuns prepareVisibleRuns(const VisibleRunsPlan& plan, const std::stop_token& stop);
VisibleRuns prepareVisibleRuns(const Session& session, const std::stop_token& stop);

} // namespace warpline::ui
