#pragma once

#include "engine/base/Progress.h"
#include "engine/files/session/Session.h"
#include "engine/process/Spawn.h"

namespace warpline {

struct ProfileResult {
    SessionRun capture;
    /// Null unless the program was Warpline's own experiment.
    RunPtr run;
    /// The program's own exit status.
    int status = 0;
};

/// Runs the experiment in `warpline`, a copy of this program, under nsys. The warm-up is left out of the
/// capture. The report is kept at `report`.
ProfileResult profileExperiment(const Experiment& experiment, const std::filesystem::path& warpline,
                                const std::filesystem::path& report, const std::stop_token& stop,
                                const ProgressCallback& progress);

/// Captures all of a program. Its output goes to standard error.
ProfileResult profileProgram(Command program, const std::filesystem::path& report,
                             const std::stop_token& stop, const ProgressCallback& progress);

} // namespace warpline
