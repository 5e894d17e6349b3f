#pragma once

#include "engine/lessons/grading/ProgramRunner.h"

/// The first process in a sandbox, which compiles and runs one program, and what it shares with the grader.
namespace warpline::sandbox {

/// "warpline run-sandboxed-job" is that process.
constexpr std::string_view commandName = "run-sandboxed-job";

/// The sandbox sees these two files, and cannot change them.
constexpr std::string_view jobPath = "/job";
constexpr std::string_view layerPath = "/warpline/layer.o";

/// It writes these to its standard output. The first says that its limits hold, and the second that the
/// program has compiled. A Recording follows the third, and nothing follows that.
constexpr std::string_view confinedMark = "[confined]\n";
constexpr std::string_view compiledMark = "[compiled]\n";
constexpr std::string_view recordingMark = "[recording]\n";

/// The contents of the file at `jobPath`. A job with no files only tries the sandbox.
std::string encodeJob(const lessons::ProgramJob& job);

/// Returns the process's exit status. Where that is not 0, it has printed why.
int serveJob();

} // namespace warpline::sandbox
