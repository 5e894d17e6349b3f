#pragma once

#include "engine/files/import/Import.h"
#include "engine/files/session/Session.h"

namespace warpline {

constexpr std::string_view sessionSuffix = ".warpline";

/// Replaces the file in one step, or not at all.
void saveSession(const Session& session, const std::filesystem::path& path, const std::stop_token& stop = {});

struct OpenedFile {
    /// A trace gives a session of that one run.
    Session session;
    bool isSession = false;
};

/// A session or any supported trace, told by its content. Throws an Error that names the file and the cause.
OpenedFile openFile(const std::filesystem::path& path, const std::stop_token& stop = {},
                    const ProgressCallback& progress = ignoreProgress, const NsysExporter& exporter = {});

/// Reads only the list of runs and the settings, so each run is an outline that has no rows. Its Errors leave
/// naming the file to the caller.
Session readSessionOutline(Input input);

bool beginsSession(std::string_view start);
/// By its first bytes, or by its extension where those are damaged.
bool isSessionFile(const std::filesystem::path& path);

/// What follows the first line of a session of format 1, once it is decompressed.
Session readFormat1(Input& body, const std::stop_token& stop = {});

} // namespace warpline
