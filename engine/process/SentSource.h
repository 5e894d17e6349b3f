#pragma once

#include "engine/run/Backend.h"
#include "engine/run/Execution.h"

#include <map>

namespace warpline {

/// A request to run a person's program, with all that another machine needs to compile it.
struct SentSource {
    /// The paths of its files and of its own include folders are absolute.
    Request request;
    /// Each has its absolute path on the sender's machine, and its bytes as they are.
    std::vector<SourceFile> files;
    /// What the sender calls each of those paths, which differs on Windows. This is not sent.
    std::map<std::string, std::string> ownPaths = {};
};

/// Reads the program's files, and the person's headers that their #include lines name. It needs no compiler.
/// Throws an Error where a file cannot be read, or they are too many or too large.
SentSource packSource(const Request& request);
/// Makes the Run that came back name its files as this machine does.
void restoreOwnPaths(const SentSource& sent, Run& run);

/// Writes the files into a temporary folder, each below its own path, and runs them from there. The Run names
/// the sender's paths. Throws an Error for a path that would leave the folder.
RunPtr runSentSource(const SentSource& sent, Backend& backend, const std::stop_token& stop,
                     const ProgressCallback& progress);

} // namespace warpline
