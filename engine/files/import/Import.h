#pragma once

#include "engine/run/Run.h"
#include "engine/base/Input.h"

namespace warpline {

/// Tells the format by the content, and reads it. `input` is the file at `path`, not yet read. Errors give a
/// cause, and leave naming the file to the caller.
RunPtr importTrace(Input input, const std::filesystem::path& path, const std::stop_token& stop,
                   const ProgressCallback& progress);

bool isNsysReport(std::string_view start);

} // namespace warpline
