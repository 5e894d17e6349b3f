#pragma once

#include "engine/base/Progress.h"
#include "engine/run/Execution.h"
#include "engine/run/HostTraffic.h"
#include "engine/run/Run.h"

namespace warpline::lessons {

/// A program to grade. The first file is compiled and the others are its headers. Their paths are only names.
struct ProgramJob {
    std::vector<SourceFile> files = {};
    std::vector<std::string> arguments = {};
    DeviceProfile device;
};

struct ObservedRun {
    /// However the program ended, its Execution says so.
    RunPtr run;
    HostTraffic traffic;
};

/// Compiles a program, runs all its blocks on the CPU and simulates it. Throws an Error where the fault is
/// not the program's. Only `native` can make one, with a sandbox or without.
using ProgramRunner = std::function<ObservedRun(const ProgramJob&, const std::stop_token&)>;

} // namespace warpline::lessons
