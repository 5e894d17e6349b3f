#pragma once

#include "engine/run/Backend.h"
#include "engine/run/Execution.h"

namespace warpline {

/// A request to run a person's program, with all that another machine needs to compile it.
struct SentSource {
    /// The paths of its files and of its own include folders are absolute.
    Request request;
    /// Each has its absolute path on the sender's machine, and its bytes as they are.
    std::vector<SourceFile> files;
};

/// Reads the program's files, and the person's headers that their #include lines name. It needs no compiler.
/// Throws an Error where a file cannot be read, or they are too many or too large.
SentSource packSource(const Request& request);

/// Writes the files into a temporary folder, each below its own path, and runs them from there. The Run names
/// the sender's paths. Throws an Error for a path that would leave the folder.
RunPtr runSentSource(const SentSource& sent, Backend& backend, const std::stop_token& stop,
                     const ProgressCallback& progress);

} // namespace warpline
