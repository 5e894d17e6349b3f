#pragma once

#include "ui/state/Scene.h"

namespace warpline::ui {

/// Which finished runs to show. Only `current` must be set.
struct VisibleRunsPlan {
    RunPtr current;
    RunPtr pinned = {};
    RunPtr serial = {};
    std::optional<Focus> focus = {};
    /// The one among them that holds the current run is shown beside it.
    std::vector<SessionRun> others = {};
    /// These need no second analysis.
    std::vector<ShownPtr> known = {};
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
    std::string problem;
};

/// For a background thread.
VisibleRuns prepareVisibleRuns(const VisibleRunsPlan& plan, const std::stop_token& stop);

} // namespace warpline::ui
