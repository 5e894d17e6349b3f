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

/// These load and analyse runs, so only a job may call them.
VisibleRuns prepareVisibleRuns(const VisibleRunsPlan& plan, const std::stop_token& stop);
VisibleRuns prepareVisibleRuns(const Session& session, const std::stop_token& stop);

} // namespace warpline::ui
