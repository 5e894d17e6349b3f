#pragma once

#include "engine/base/Progress.h"
#include "engine/run/Execution.h"
#include "engine/run/HostTraffic.h"
#include "engine/run/Run.h"

namespace warpline::lessons {

/// What the results of an answer may differ by, where another order of arithmetic is allowed.
struct Tolerance {
    /// A share of each value, or of 1 for a smaller one. 0 asks for the same bits.
    double relative = 0;
    /// The results are doubles and not floats.
    bool isOfDoubles = false;
};

/// What a challenge holds when its answer is a CUDA program.
struct Assignment {
    /// The starting program. Its path is only a name, such as "chunk.cu".
    SourceFile program;
    /// Every run of it, and of an answer, gets these.
    std::vector<std::string> arguments = {};
    /// Names the starting program's host arrays whose last contents an answer must download too. Without any,
    /// it must download all that the starting program does.
    std::vector<std::string> results = {};
    Tolerance tolerance = {};
    /// An answer may upload other bytes than the starting program, such as another layout of its data.
    bool hasFreeInputs = false;
    /// An answer that passes, for testing the lesson.
    std::optional<SourceFile> solution = {};
};

/// A program to grade. The first file is compiled and the others are its headers. Their paths are only names.
struct ProgramJob {
    std::vector<SourceFile> files;
    std::vector<std::string> arguments;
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
