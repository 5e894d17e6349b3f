#pragma once

#include "engine/base/Input.h"
#include "engine/run/Run.h"

namespace warpline {

/// Turns a report of Nsight Systems into SQLite. That takes a process, so the program hands one in.
using NsysExporter = std::function<void(const std::filesystem::path& report,
                                        const std::filesystem::path& database, const std::stop_token& stop)>;

/// Tells the format by the content, and reads it. `input` is the file at `path`, not yet read. Errors give a
/// cause, and leave naming the file to the caller.
RunPtr importTrace(Input input, const std::filesystem::path& path, const std::stop_token& stop,
                   const ProgressCallback& progress, const NsysExporter& exporter = {});

bool isNsysReport(std::string_view start);

} // namespace warpline
